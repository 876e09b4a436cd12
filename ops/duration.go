package ops

import (
	"fmt"
	"strings"
	"time"
)

// Duration is a time.Duration that is stored and printed as text, such as "10m0s".
type Duration time.Duration

func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

func (d Duration) String() string { return time.Duration(d).String() }

// Short leaves out the units that are zero: 10m for 10m0s.
func (d Duration) Short() string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// DurationFrom returns a parser of typed durations that refuses those shorter than least.
func DurationFrom(least time.Duration) func(string) (Duration, error) {
	return func(text string) (Duration, error) {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		switch {
		case err != nil:
			return 0, fmt.Errorf("%.60q is not a duration with its unit, such as 30s or 10m", text)
		case d < least:
			return 0, fmt.Errorf("%s is less than %s", d, least)
		}
		return Duration(d), nil
	}
}
