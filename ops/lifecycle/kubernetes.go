package lifecycle

import (
	"strconv"
	"strings"
	"time"

	"akspool/ops/seq"
)

type minor struct {
	Minor, Ends  string
	LongTermEnds string `yaml:"longTermEnds"`
}

// Minors are the versions in the calendar, such as 1.33, oldest first.
func Minors() []string {
	return seq.Map(dates().Kubernetes.Minors, func(m minor) string { return m.Minor })
}

// SupportEnds is the last day on which AKS plans to support a minor version. It is empty if the calendar lacks the version.
func SupportEnds(version string, longTerm bool) string {
	m, _ := seq.Find(dates().Kubernetes.Minors, func(m minor) bool { return m.Minor == version })
	if longTerm {
		return m.LongTermEnds
	}
	return m.Ends
}

// Ended reports whether, by the calendar, a support plan has ended for a minor version.
func Ended(version string, longTerm bool, now time.Time) bool {
	number := func(version string) (int, error) { return strconv.Atoi(strings.TrimPrefix(version, "1.")) }
	n, err := number(version)
	oldest, _ := number(dates().Kubernetes.Minors[0].Minor)
	ends := SupportEnds(version, longTerm)
	return err == nil && n <= oldest || ends != "" && DaysUntil(ends, now) < 0
}

// Unsupported reports whether AKS no longer supports a minor version, such as 1.29, under any support plan.
func Unsupported(version string, now time.Time) bool { return Ended(version, true, now) }

// ForcedUpgrade is the first day on which AKS may upgrade a cluster by itself, if its support ends on the given day.
// An empty day is long past.
func ForcedUpgrade(supportEnds string) string {
	forced := dates().ForcedUpgrades
	return max(forced.From, addDays(supportEnds, forced.GraceDays+1))
}
