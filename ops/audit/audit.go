// Package audit finds what should be changed in a cluster before it becomes an incident. It does no I/O.
package audit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Rule is declared once, in Rules.
type Rule struct {
	Name   string // what a silence names, so it never changes
	Checks string // when it reports a finding, in a sentence
	Source string // the address of the page that it rests on
	// Needs are the facts that it may read, besides the cluster itself.
	Needs []facts.AnySource

	judge func(*subject) []Finding
}

// NeedsKubernetes reports whether Azure alone cannot answer the rule.
func (r *Rule) NeedsKubernetes() bool {
	return slices.Contains(r.Needs, facts.AnySource(facts.Kubernetes))
}

// FindRule looks a rule up by its name.
func FindRule(name string) (*Rule, error) {
	if rule, found := seq.Find(Rules, func(r *Rule) bool { return r.Name == name }); found {
		return rule, nil
	}
	names := seq.Map(Rules, func(r *Rule) string { return r.Name })
	return nil, errs.Errorf(errs.Invalid, "there is no audit rule %q", name).WithFix("%s", txt.Suggest(name, names))
}

// subject is the cluster that is being audited.
type subject struct {
	*facts.Set
}

// Run applies rules to the set's cluster.
func Run(set *facts.Set, rules []*Rule, silences []Silence) Report {
	report := Report{Cluster: set.Cluster.ID, At: set.Now}
	for _, rule := range rules {
		for _, f := range rule.judge(&subject{set}) {
			f.Rule, f.Cluster, f.Source = rule.Name, set.Cluster.ID, cmp.Or(f.Source, rule.Source)
			f.Silenced = silencedBy(silences, f, set.Now)
			report.Findings = append(report.Findings, f)
		}
	}
	return report
}

// staleAfter is about the time between two Kubernetes releases.
const staleAfter = 120 * 24 * time.Hour

// Dated says in a sentence when the dates of support and retirement were checked, and whether that is too long ago.
func Dated(now time.Time) (text string, stale bool) {
	text = "The dates of support and retirement were last checked on " + lifecycle.Checked() + "."
	if checked, _ := time.Parse(time.DateOnly, lifecycle.Checked()); now.Sub(checked) > staleAfter {
		return fmt.Sprintf("%s That is %s ago, so later announcements are missing. Update akspool.", text, txt.Plural(int(now.Sub(checked).Hours()/24), "day")), true
	}
	return text, false
}

func (s *subject) offer(kind ops.ChangeKind, p ops.Pool, label string) ops.Offer {
	return ops.Offer{Label: label, Change: ops.Change{Kind: kind, Cluster: s.Cluster.ID, Pool: p.Name}}
}
