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
	// Joint means that it also looks at the other clusters of the Region, so it has to wait until they are all listed.
	Joint bool

	judge func(*subject) []Finding
}

func (r *Rule) Reads(source facts.AnySource) bool { return slices.Contains(r.Needs, source) }

// NeedsKubernetes reports whether Azure alone cannot answer the rule.
func (r *Rule) NeedsKubernetes() bool { return r.Reads(facts.Kubernetes) }

// FindRule looks a rule up by its name.
func FindRule(name string) (*Rule, error) {
	if rule, found := seq.Find(Rules, func(r *Rule) bool { return r.Name == name }); found {
		return rule, nil
	}
	return nil, errs.Errorf(errs.Invalid, "there is no audit rule %q", name).WithFix("%s", txt.Suggest(name, seq.Map(Rules, nameOf)))
}

// Audit applies rules to the set's cluster, which is in the region. read has to put the wanted facts into the set.
func (r *Region) Audit(set *facts.Set, rules []*Rule, silences []Silence, read func(wanted []facts.ID)) Report {
	report, s := Report{Cluster: set.Cluster.ID, At: set.Now, Stopped: set.Cluster.Stopped}, r.subject(set)
	if set.Cluster.Partial && len(rules) > 0 {
		report.addGap(Gap{Source: "the cluster in Azure", Reason: "Azure's reply leaves out some or all of its pools"}, seq.Map(rules, nameOf)...)
	}
	r.growthOf(&set.Cluster) // while the listing goes on, so that the Joint rules have less to do after it
	for len(rules) > 0 {
		var waiting []*Rule
		for _, rule := range rules {
			findings, gaps, loading := s.apply(rule)
			if loading {
				waiting = append(waiting, rule)
				continue
			}
			for _, f := range findings {
				f.Rule, f.Cluster, f.Source = rule.Name, report.Cluster, cmp.Or(f.Source, rule.Source)
				f.Silenced = silencedBy(silences, f, set.Now)
				report.Findings = append(report.Findings, s.withPossibleOffers(f))
			}
			// What a rule might have found does not count either if the rule is silenced for the whole cluster.
			if len(gaps) > 0 && silencedBy(silences, Finding{Rule: rule.Name, Cluster: report.Cluster}, set.Now) == "" {
				for _, gap := range gaps {
					report.addGap(gap, rule.Name)
				}
			}
		}
		rules = waiting
		read(set.TakeWanted())
	}
	report.AssumedSubnet = s.assumedSubnet
	return report
}

// Wanted are the facts that an audit of the cluster would ask for first.
func Wanted(c *ops.Cluster, rules []*Rule, now time.Time) []facts.ID {
	s := (&Region{Memory: &Memory{}, Clusters: []*ops.Cluster{c}}).subject(&facts.Set{Cluster: *c, Now: now})
	for _, rule := range rules {
		s.apply(rule)
	}
	return s.TakeWanted()
}

// Add joins the report of other rules for the same cluster.
func (r *Report) Add(other Report) {
	r.Findings = append(r.Findings, other.Findings...)
	for _, gap := range other.Gaps {
		r.addGap(Gap{Source: gap.Source, Reason: gap.Reason, Fix: gap.Fix}, gap.Rules...)
	}
}

func nameOf(r *Rule) string { return r.Name }

func (r *Report) addGap(gap Gap, rules ...string) {
	at := slices.IndexFunc(r.Gaps, func(g Gap) bool { return g.Source == gap.Source })
	if at < 0 {
		gap.Cluster = r.Cluster
		at, r.Gaps = len(r.Gaps), append(r.Gaps, gap)
	}
	r.Gaps[at].Rules = slices.Compact(append(r.Gaps[at].Rules, rules...))
}

// staleDays is about the time between two Kubernetes releases.
const staleDays = 120

// Dated says in a sentence when the dates of support and retirement were checked, and whether that is too long ago.
func Dated(now time.Time) (text string, stale bool) {
	text = "The dates of support and retirement were last checked on " + lifecycle.Checked() + "."
	if age := -lifecycle.DaysUntil(lifecycle.Checked(), now); age > staleDays {
		minors := lifecycle.Minors()
		return fmt.Sprintf("%s That is %s ago, so later announcements and the versions after Kubernetes %s are missing. Update akspool.",
			text, txt.Plural(age, "day"), minors[len(minors)-1]), true
	}
	return text, false
}
