package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
)

// Diagnosis says what is wrong with a cluster, a pool or a node.
type Diagnosis struct {
	Cluster ops.ClusterID
	Pool    string // empty for the whole cluster
	Node    string // set if it is about one node
	At      time.Time
	Causes  []Cause // the root cause first
	// Elsewhere are the faults of the rest of the cluster, in a diagnosis of one pool or node.
	Elsewhere []Cause
	Gaps      []Gap
	Pending   []string // sources that have not answered yet
}

// Cause is one reason, with its evidence and its fix.
type Cause struct {
	ID       string      `json:"cause"`
	Pool     string      `json:"pool,omitempty"`
	Nodes    []string    `json:"nodes,omitempty"`
	Pods     []string    `json:"pods,omitempty"` // the Pending pods that it accounts for, as namespace/name
	Severity ops.Level   `json:"severity"`       // Healthy for what is merely in progress
	Brief    string      `json:"brief"`          // a few words, for a table
	Summary  string      `json:"summary"`
	Evidence []Evidence  `json:"evidence"`
	Effects  []string    `json:"effects,omitempty"`
	Fix      string      `json:"fix"`
	Offers   []ops.Offer `json:"offers,omitempty"` // the fixes that akspool can make, the best first
	Source   string      `json:"source,omitempty"` // that could not be read
	Runner   string      `json:"runner,omitempty"` // who holds the Lease of the rotation that this is about

	leads bool // nothing else can be fixed until this is, whether or not pods are Pending
}

type Evidence struct {
	Source string    `json:"source"`
	Text   string    `json:"text"`
	At     time.Time `json:"time"`
}

type Gap struct{ Source, Reason string }

// Unread is the cause that stands for a Gap.
const Unread = "unknown"

// Subject names what was diagnosed.
func (d Diagnosis) Subject() string {
	switch subject := "cluster " + d.Cluster.Short(); {
	case d.Node != "":
		return "node " + d.Node + " of " + subject
	case d.Pool != "":
		return "pool " + d.Pool + " of " + subject
	default:
		return subject
	}
}

// Entry is a cause, or a source that could not be read, with its cluster.
type Entry struct {
	Cluster ops.ClusterID
	Cause
}

// Heading is the summary after the cluster's name. A subscription that could not be listed has no cluster.
func (e Entry) Heading() string {
	if e.Cluster.Name == "" {
		return e.Summary
	}
	return e.Cluster.Short() + ": " + e.Summary
}

// Entries are the causes and then the gaps, so that there are none only if everything was read and nothing is wrong.
func (d Diagnosis) Entries() []Entry {
	unread := seq.Map(d.Gaps, func(g Gap) Cause {
		return Cause{
			ID: Unread, Source: g.Source, Severity: ops.HealthUnknown, Brief: g.Source + " unread",
			Summary:  "Could not read " + g.Source + ", so a cause may be missing",
			Evidence: []Evidence{{Source: g.Source, Text: g.Reason, At: d.At}},
			Fix:      "`akspool doctor` tests the login's rights and the way to each cluster.",
		}
	})
	return seq.Map(slices.Concat(d.Causes, unread), func(c Cause) Entry { return Entry{d.Cluster, c} })
}

// WorstFirst lists the entries of many clusters by severity, and then by cluster.
func WorstFirst(diagnoses []Diagnosis) []Entry {
	entries := slices.Concat(seq.Map(diagnoses, Diagnosis.Entries)...)
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(int(b.Severity-a.Severity), strings.Compare(a.Cluster.Name, b.Cluster.Name), strings.Compare(a.Cluster.String(), b.Cluster.String()))
	})
	return entries
}

// FoldedEvidence leaves out what an earlier source has said, because one error of Azure's turns up in several.
func (c Cause) FoldedEvidence() []Evidence {
	const shortestRepeat = 40
	folded := slices.Clone(c.Evidence)
	for i, e := range c.Evidence {
		for _, earlier := range c.Evidence[:i] {
			if n := sharedEnd(e.Text, earlier.Text); n > shortestRepeat && e.Source != earlier.Source {
				folded[i].Text = e.Text[:len(e.Text)-n] + "the same as in " + earlier.Source
				break
			}
		}
	}
	return folded
}

// sharedEnd is the length of the longest end of text that is all of it or follows a colon, and that other ends with too.
func sharedEnd(text, other string) int {
	for more := true; more && !strings.HasSuffix(other, text); {
		_, text, more = strings.Cut(text, ": ")
	}
	return len(text)
}
