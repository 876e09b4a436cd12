package audit

import (
	"path"
	"strings"
	"time"

	"akspool/ops/seq"
)

// Silence turns a rule off for the clusters that match a pattern. Its findings stay in the report, marked with the reason.
type Silence struct {
	Rule    string
	Cluster string // a pattern, as for protected clusters
	Pool    string // a pattern; empty for the whole cluster
	Reason  string // never empty
	Until   string // its last day in UTC, as in 2027-06-30; empty if it does not expire
}

func (s Silence) Expired(now time.Time) bool {
	return s.Until != "" && s.Until < now.UTC().Format(time.DateOnly)
}

func (s Silence) covers(f Finding) bool {
	ofPool, _ := path.Match(strings.ToLower(s.Pool), strings.ToLower(f.Pool)) // the configuration has checked the pattern
	return s.Rule == f.Rule && (s.Pool == "" || f.Pool != "" && ofPool) && f.Cluster.Matches([]string{s.Cluster})
}

// silencedBy is the reason of the first silence that applies, if any.
func silencedBy(silences []Silence, f Finding, now time.Time) string {
	found, _ := seq.Find(silences, func(s Silence) bool { return s.covers(f) && !s.Expired(now) })
	if found.Until != "" {
		return found.Reason + " (until " + found.Until + ")"
	}
	return found.Reason
}
