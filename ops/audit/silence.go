package audit

import (
	"akspool/ops"
	"akspool/ops/seq"
)

// Silence turns a rule off for the clusters that match a pattern. Its findings stay in the report, marked with the reason.
type Silence struct {
	Rule    string
	Cluster string // a pattern, as for protected clusters
	Reason  string // never empty
}

// silencedBy is the reason of the first silence that applies, if any.
func silencedBy(silences []Silence, rule string, id ops.ClusterID) string {
	found, _ := seq.Find(silences, func(s Silence) bool { return s.Rule == rule && id.Matches([]string{s.Cluster}) })
	return found.Reason
}
