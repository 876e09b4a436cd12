package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Region is all the clusters of one subscription in one region. They share quotas and networks, so the facts about those must be
// the same in each cluster's set. It is safe for concurrent use.
type Region struct {
	*Memory
	// Clusters are read only by the Joint rules, so the others may run before they are set.
	Clusters []*ops.Cluster
	// Quick saves a large fleet's requests: it assumes the size of a subnet that AKS made, and borrows another subscription's VM sizes.
	Quick bool

	allListed   memo[struct{}, bool]
	growths     memo[reading, []growth]
	quotaClaims memo[struct{}, map[string][]claim]
	quotas      memo[string, limit]
	netClaims   memo[struct{}, map[string][]claim]
	subnets     memo[string, limit]
}

// Memory holds what the regions of one audit have worked out, since most pools of a fleet have the same sizes and images.
type Memory struct {
	catalogues  memo[catalogueID, catalogue]
	series      memo[string, lifecycle.Series]
	images      memo[string, nodeImage]
	systemMoves memo[string, []ops.Offer]
}

// reading is one read of a cluster. A partial one may be followed by another.
type reading struct {
	id      ops.ClusterID
	partial bool
}

// memo works each value out once.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, found := m.values.Load(key)
	if !found {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// subject is the cluster that is being audited.
type subject struct {
	*facts.Set
	region *Region
	pools  []ops.Pool // those that are audited
	doubts []Gap      // of the rule that is being applied

	assumedSubnet bool
}

func (r *Region) subject(set *facts.Set) *subject {
	s := &subject{Set: set, region: r, pools: set.Cluster.Pools}
	if leftOut := func(p ops.Pool) bool { return !audited(&set.Cluster, p) }; slices.ContainsFunc(s.pools, leftOut) {
		s.pools = slices.DeleteFunc(slices.Clone(s.pools), leftOut)
	}
	return s
}

// audited reports whether a pool is the operator's to change.
func audited(c *ops.Cluster, p ops.Pool) bool {
	return !p.ManagedByAKS() && (!c.Automatic || !p.System()) && p.State != ops.Deleting
}

func (s *subject) apply(rule *Rule) (findings []Finding, gaps []Gap, loading bool) {
	s.doubts = nil
	misses := s.Track(func() { findings = rule.judge(s) })
	for _, miss := range misses.Failed() {
		s.doubts = append(s.doubts, Gap{Source: miss.Phrase, Reason: miss.Err.Error()})
	}
	return findings, s.doubts, misses.Loading()
}

// doubt records that the rule could not judge something. A fact that is unreadable is recorded without this.
func (s *subject) doubt(what, fix, format string, args ...any) {
	s.doubts = append(s.doubts, Gap{Source: what, Fix: fix, Reason: fmt.Sprintf(format, args...)})
}

// eachPool collects the findings of a rule that has at most one for a pool.
func (s *subject) eachPool(judge func(ops.Pool) *Finding) (findings []Finding) {
	for _, p := range s.pools {
		if f := judge(p); f != nil {
			f.Pool = p.Name
			findings = append(findings, *f)
		}
	}
	return findings
}

// The days before a deadline from which a finding has each severity.
const highDays, mediumDays = 30, 90

func (s *subject) urgency(deadline string) Severity {
	switch days := lifecycle.DaysUntil(deadline, s.Now); {
	case days <= highDays:
		return High
	case days <= mediumDays:
		return Medium
	}
	return Low
}

func (s *subject) offer(kind ops.ChangeKind, p ops.Pool, label string, edits ...props.Edit) ops.Offer {
	return ops.Offer{Label: label, Change: ops.Change{Kind: kind, Cluster: s.Cluster.ID, Pool: p.Name, Edits: edits}}
}

// resize offers to give one size of a pool another count, or another range if it has one.
func (s *subject) resize(p ops.Pool, part ops.SizeCount, label string) ops.Offer {
	switch a := part.Autoscaler; {
	case p.Type == ops.VirtualMachines:
		field, profile := props.VMScale, fmt.Sprintf("%s=%d", part.Size, part.Count)
		if a.On {
			field, profile = props.VMAutoscale, part.Size+"="+a.String()
		}
		offer := s.offer(ops.ScaleProfiles, p, label)
		offer.Change.Amendments = props.Amendments{{Path: field.Path, Add: []string{profile}}}
		return offer
	case a.On:
		return s.offer(ops.SetAutoscaler, p, label, a.Edits()...)
	}
	return s.offer(ops.Scale, p, label, props.Set(props.Count, part.Count))
}

// withPossibleOffers drops the offers that the state or the kind of the pool rules out. If none is left, the fix says why.
// The other checks need requests, and are left to the plan.
func (s *subject) withPossibleOffers(f Finding) Finding {
	var obstacle string
	f.Offers = seq.Filter(f.Offers, func(o ops.Offer) bool {
		why := plan.OperationOf(o.Change.Kind).WhyNot(s.Cluster, o.Change.Pool)
		if obstacle == "" {
			obstacle = why
		}
		return why == ""
	})
	if len(f.Offers) == 0 && obstacle != "" {
		f.Fix = txt.Sentences(f.Fix, "akspool cannot do that now, because "+s.completeCommands(strings.TrimRight(obstacle, "."))+".")
	}
	return f
}

var shortCommand = regexp.MustCompile("`az aks [a-z]+( -[^`]*)?`")

// completeCommands adds the cluster to the az commands of a refusal, so that they can be copied and run.
func (s *subject) completeCommands(refusal string) string {
	return shortCommand.ReplaceAllStringFunc(refusal, func(short string) string {
		words := strings.Fields(strings.Trim(short, "`"))
		return s.azAKS(words[2], words[3:]...)
	})
}

// command is a command line as it stands in a fix.
func command(words ...string) string { return "`" + shellescape.QuoteCommand(words) + "`" }

// kubectl names the context that "az aks get-credentials" makes, so that the command cannot reach another cluster by mistake.
func (s *subject) kubectl(words ...string) string {
	return command(append([]string{"kubectl", "--context", s.Cluster.ID.Name}, words...)...)
}

// azAKS is the command "az aks VERB" for the cluster.
func (s *subject) azAKS(verb string, flags ...string) string {
	id := s.Cluster.ID
	return command(append([]string{"az", "aks", verb, "--subscription", id.Subscription, "--resource-group", id.Group, "--name", id.Name}, flags...)...)
}
