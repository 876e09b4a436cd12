package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Unread is the rule and the severity of an entry that stands for a gap.
const Unread = "unknown"

// Summary is an audit as the command, the screen and the reports show it.
type Summary struct {
	Subject  string // such as "cluster rg/shop" or "12 clusters"
	Omitted  string // a sentence, if some rules were not applied
	At       time.Time
	Findings []Finding // that count
	Gaps     []Finding // of the rule Unread
	Silenced []Finding

	stopped, assumedSubnets int // clusters
}

// Summarize adds up the reports of one cluster or, if that is zero, of the fleet.
func Summarize(reports []Report, cluster ops.ClusterID, at time.Time) Summary {
	s := Summary{Subject: "cluster " + cluster.Short(), At: at, Gaps: seq.Map(Gaps(reports), Gap.entry)}
	if cluster.IsZero() {
		s.Subject = txt.Plural(seq.Count(reports, Report.EndsCluster), "cluster")
	}
	s.stopped = seq.Count(reports, func(r Report) bool { return r.Stopped && r.Last })
	s.assumedSubnets = seq.Count(reports, func(r Report) bool { return r.AssumedSubnet })
	for _, f := range Findings(reports) {
		if f.Silenced == "" {
			s.Findings = append(s.Findings, f)
		} else {
			s.Silenced = append(s.Silenced, f)
		}
	}
	return s
}

// EndsCluster is true of one report of each cluster.
func (r Report) EndsCluster() bool { return r.Last && !r.Cluster.IsZero() }

func (g Gap) entry() Finding {
	missed := "No rule was applied."
	if len(g.Rules) > 0 {
		missed = "Findings of " + strings.Join(g.Rules, ", ") + " may be missing."
	}
	brief, fix := "could not read "+g.Source, "Remove the cause, and audit again. `akspool doctor` checks the login, its rights and the connections."
	if g.Fix != "" {
		brief, fix = "does not know "+g.Source, g.Fix
	}
	return Finding{Rule: Unread, Cluster: g.Cluster, Brief: brief, Fix: fix, Message: "akspool " + brief + ": " + strings.TrimRight(g.Reason, ". ") + ". " + missed}
}

// Entries are the findings, then the gaps, and then on request what is silenced.
func (s Summary) Entries(silenced bool) []Finding {
	if silenced {
		return slices.Concat(s.Findings, s.Gaps, s.Silenced)
	}
	return slices.Concat(s.Findings, s.Gaps)
}

// Count is the number of findings of one severity.
func (s Summary) Count(severity Severity) (n int) {
	for i := range s.Findings {
		if s.Findings[i].Severity == severity {
			n++
		}
	}
	return n
}

// Verdict says in a few sentences what was found, and what was not looked at or is not counted.
func (s Summary) Verdict() string {
	var counts []string
	for severity := High; severity >= Low; severity-- {
		if n := s.Count(severity); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	found := fmt.Sprintf("%s in %s: %s.", txt.Plural(len(s.Findings), "finding"), s.Subject, strings.Join(counts, ", "))
	if len(s.Findings) == 0 && len(s.Gaps) > 0 {
		found = "No finding in what could be read of " + s.Subject + "."
	} else if len(s.Findings) == 0 {
		found = "No finding in " + s.Subject + "."
	}
	return txt.Sentences(found, s.Caveats(), s.Omitted)
}

// Caveats count the gaps, the silenced findings and what was left out, if there are any.
func (s Summary) Caveats() string {
	var unread, silenced string
	if len(s.Gaps) > 0 {
		unread = txt.Plural(len(s.Gaps), "source") + " could not be read, so findings may be missing."
	}
	if len(s.Silenced) > 0 {
		silenced = "The configuration silences " + txt.Plural(len(s.Silenced), "finding") + "."
	}
	return txt.Sentences(unread, s.LeftOut(), silenced)
}

// LeftOut says what akspool did not try to read.
func (s Summary) LeftOut() string {
	var stopped, assumed string
	if s.stopped > 0 {
		stopped = "The pods, nodes and autoscalers of " + txt.Plural(s.stopped, "stopped cluster") + " were not audited."
	}
	if s.assumedSubnets > 0 {
		assumed = fmt.Sprintf("In %s, the subnet that AKS made is assumed to have at least %d addresses. An audit of one cluster, or with all rules, reads it.",
			txt.Plural(s.assumedSubnets, "cluster"), assumedAddresses)
	}
	return txt.Sentences(stopped, assumed)
}

// Grade is the severity's name, or Unread for a gap.
func (f Finding) Grade() string {
	if f.Rule == Unread {
		return Unread
	}
	return f.Severity.String()
}

// Place names the cluster and the pool.
func (f Finding) Place() string {
	switch {
	case f.Cluster.IsZero():
		return "the fleet"
	case f.Pool == "":
		return f.Cluster.Short()
	}
	return f.Cluster.Short() + ", pool " + f.Pool
}

// Due is the deadline and how far away it is, or empty.
func (f Finding) Due(now time.Time) string {
	switch days := lifecycle.DaysUntil(f.Deadline, now); {
	case f.Deadline == "":
		return ""
	case days < 0:
		return f.Deadline + ", " + txt.Plural(-days, "day") + " ago"
	case days > 0:
		return f.Deadline + ", in " + txt.Plural(days, "day")
	}
	return f.Deadline + ", today"
}

// Commands are those that the fix names in backquotes, other than akspool's own.
func (f Finding) Commands() (commands []string) {
	for i, part := range strings.Split(f.Fix, "`") {
		if program, _, _ := strings.Cut(part, " "); i%2 == 1 && (program == "az" || program == "kubectl") {
			commands = append(commands, txt.Clean(part))
		}
	}
	return commands
}

// ByRule keeps the entries of one rule and severity together, in the order of the first of each.
func ByRule(entries []Finding) [][]Finding {
	return seq.Group(entries, func(f Finding) string { return fmt.Sprint(f.Rule, f.Severity, f.Silenced == "") })
}

// Heading names a group of ByRule.
func Heading(group []Finding) string {
	switch first := group[0]; {
	case first.Rule == Unread:
		return txt.Plural(len(group), "source") + " could not be read"
	case first.Silenced != "":
		return first.Rule + ", " + txt.Plural(len(group), "silenced finding")
	default:
		return first.Rule + ", " + txt.Plural(len(group), "finding")
	}
}
