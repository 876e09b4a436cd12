package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
)

// Severity says how soon a finding needs attention. A greater one is worse.
type Severity int

const (
	Low Severity = iota + 1
	Medium
	High
)

var severityNames = []string{"", "low", "medium", "high"}

func (s Severity) String() string { return severityNames[s] }

func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func ParseSeverity(name string) (Severity, error) {
	if at := slices.Index(severityNames, strings.ToLower(name)); at > 0 {
		return Severity(at), nil
	}
	return 0, errs.Errorf(errs.Invalid, "%q is not a severity", name).WithFix("Choose high, medium or low.")
}

// Finding is one thing that should be changed.
type Finding struct {
	Rule     string
	Severity Severity
	Cluster  ops.ClusterID
	Pool     string // empty if it is about the cluster
	Brief    string // a few words, for a table
	Message  string // what is wrong and why it matters, in whole sentences
	Deadline string // a date, as in 2027-06-30, which may have passed; empty if there is none
	Source   string // the address of the page that the finding rests on
	// Fix is in whole sentences. A command for what akspool cannot do itself is in backquotes.
	Fix    string
	Offers []ops.Offer // the fixes that akspool can make, the best first
	// Silenced is the reason that the configuration gives for silencing it. It is empty for a finding that counts.
	Silenced string
}

// Gap is something that could not be read or judged, so that findings may be missing.
type Gap struct {
	Cluster ops.ClusterID // zero if clusters could not be listed
	Source  string        // as it stands in a sentence, such as "the quota" or "Kubernetes"
	Reason  string
	Fix     string   // set if the source was read, and akspool cannot judge from it
	Rules   []string // that could not be applied in full; none means all
}

// Report is the result of some rules for one cluster. A cluster's reports add up: those of the rules that need only Azure come
// first, because Kubernetes may take long to answer.
type Report struct {
	Cluster  ops.ClusterID // zero in a report of what could not be listed
	At       time.Time
	Findings []Finding // with the silenced ones
	Gaps     []Gap
	Last     bool // no other report of this cluster follows

	Stopped       bool // so it has no pods, and cannot grow
	AssumedSubnet bool // the subnet that AKS made was not read
}

// Findings are those of all reports: the worst first, then by deadline and by cluster.
func Findings(reports []Report) []Finding {
	var all []*Finding // the screen sorts thousands as they arrive, and pointers move faster
	for _, r := range reports {
		for i := range r.Findings {
			all = append(all, &r.Findings[i])
		}
	}
	const never = "9999"
	slices.SortStableFunc(all, func(a, b *Finding) int {
		return cmp.Or(int(b.Severity-a.Severity), strings.Compare(cmp.Or(a.Deadline, never), cmp.Or(b.Deadline, never)),
			compareClusters(a.Cluster, b.Cluster), strings.Compare(a.Pool, b.Pool), strings.Compare(a.Rule, b.Rule))
	})
	sorted := make([]Finding, len(all))
	for i, f := range all {
		sorted[i] = *f
	}
	return sorted
}

// Gaps are those of all reports, by cluster.
func Gaps(reports []Report) []Gap {
	var all []Gap
	for _, r := range reports {
		all = append(all, r.Gaps...)
	}
	slices.SortStableFunc(all, func(a, b Gap) int { return compareClusters(a.Cluster, b.Cluster) })
	return all
}

func compareClusters(a, b ops.ClusterID) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Group, b.Group), strings.Compare(a.Subscription, b.Subscription))
}
