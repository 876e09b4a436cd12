package rightsize

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/plan"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// refusal is why a layout that holds the pods is not offered.
type refusal struct {
	scope  scope
	reason string
}

const planRefused = "its plan would be refused: "

// scope is how much else a refusal rules out.
type scope int

const (
	ofCount scope = iota // more nodes may do
	ofSize
	ofPool // every change of the same kind
)

var (
	// sizeChecks have findings that another size may not have.
	sizeChecks = []ops.Check{
		"quota", "subnet", "pod-range", "outbound-ports", "limits", "size", "policy", "snapshot", "os-disk", "architecture", "gpu-profile", "encryption-at-host", check.OSImage,
	}
	// operatorChecks have blockers that say nothing against the layout. They wait for a consent, a right or a lock's removal.
	operatorChecks = []ops.Check{
		ops.CheckBarePod, ops.CheckLocalData, ops.CheckDoNotEvict, ops.CheckBudget, ops.CheckUnjoined, check.Lock, check.Kubernetes, "rights", "admission",
	}
)

// vet makes the option, and has it planned from the same facts as its command would be.
func (s *poolSearch) vet(c *candidate) (Option, *refusal) {
	o, refused := s.option(c)
	if refused != nil {
		return o, refused
	}
	if s.awaitsFacts(o.Offer.Change) {
		return o, nil // for now, so that the facts of the next options are read at the same time
	}
	made, err := s.plan(o.Offer.Change)
	if surge := largestSurge(made); surge > 0 {
		o.Offer.Change.Drain.Surge = surge
		o.note("The quota or the network has no room for a whole second pool, so the rotation adds %s at a time", txt.Plural(surge, "node"))
		made, err = s.plan(o.Offer.Change)
	}
	if err != nil {
		return o, &refusal{ofSize, planRefused + errs.From(err).Error()}
	}
	for _, findings := range seq.Group(made.Findings, func(f ops.Finding) string { return string(f.Check) + string(f.Severity) }) {
		if refused := s.weigh(&o, findings); refused != nil {
			return o, refused
		}
	}
	if made.Change.Kind == ops.Scale && !s.survivesWithout(made.Change.Nodes) {
		return o, &refusal{scope: ofCount}
	}
	o.Binds, o.Command = s.binds(c), o.Offer.Change.Command()
	return o, nil
}

// awaitsFacts asks for what the change's plan will read. A plan without a drain asks Azure the same and places no pods.
func (s *poolSearch) awaitsFacts(change ops.Change) bool {
	if s.asked[change.Command()] {
		return len(s.set.Loading()) > 0
	}
	s.asked[change.Command()] = true
	facts.MissingDrainRights.Ask(s.set)
	if change.DrainFirst {
		facts.Machines.At(s.set, change.Pool)
	} else {
		change.Drain.None = change.Kind == ops.Rotate
		_, _ = s.plan(change) // the real plan has the same error
	}
	return len(s.set.Loading()) > 0
}

func (s *poolSearch) plan(change ops.Change) (ops.Plan, error) {
	if made, known := s.plans[change.Command()]; known {
		return made, nil
	}
	made, err := plan.Make(plan.WithDefaults(change, s.defaults), s.set)
	if err == nil && len(s.set.Loading()) == 0 {
		s.plans[change.Command()] = made
	}
	return made, err
}

// largestSurge is the one with which a blocked rotation stays within every limit, or 0.
func largestSurge(made ops.Plan) int {
	for _, f := range made.Blockers() {
		for _, offer := range f.Offers {
			if surge := offer.Change.Drain.Surge; surge != made.Change.Drain.Surge {
				return surge
			}
		}
	}
	return 0
}

// weigh takes findings of one check and severity. They refuse the option, or become a note on it, or are left to the plan.
func (s *poolSearch) weigh(o *Option, findings []ops.Finding) *refusal {
	f := findings[0]
	message := f.Message
	if len(findings) > 1 {
		message += fmt.Sprintf(" (and %d more)", len(findings)-1)
	}
	reason := planRefused + txt.Sentences(sentence("%s", f.Message), f.Fix)
	switch {
	case f.Check == ops.CheckPodFit && f.Severity != ops.Unknown:
		if o.Offer.Change.Kind == ops.Scale || len(f.Offers) > 0 {
			return &refusal{ofCount, reason}
		}
		return &refusal{ofPool, reason} // the pods fit on the final pool, so it is the way there that fails
	case f.Check == "quota" && facts.Quotas.Get(s.set).Err != nil: // a note on the pool says so
	case f.Severity != ops.Blocker:
		if f.Check == ops.CheckPodFit || slices.Contains(sizeChecks, f.Check) {
			o.note("Its plan warns: %s", message)
		}
	case f.Check == "architecture" && s.request.OtherArchitecture: // the consent only repeats the request
		o.Offer.Change.Accept = o.Offer.Change.Accept.With(f.Accept...)
		o.note("Its command accepts that %s. %s", f.Message, f.Fix)
	case slices.Contains(sizeChecks, f.Check):
		return &refusal{ofSize, reason}
	case !slices.Contains(operatorChecks, f.Check):
		return &refusal{ofPool, reason}
	case f.Overridable:
		o.note("Its plan will ask for your consent: %s", message)
	default:
		o.note("Its plan is blocked for now: %s", message)
	}
	return nil
}

// survivesWithout tests a scale-in on the nodes that really stay, which keep their pods and need not be balanced over the
// zones. In a large pool it loses only the busiest nodes of each zone.
func (s *poolSearch) survivesWithout(going []string) bool {
	const mostInZone = 16
	nodes := fit.WithDiskLimits(s.kube.Nodes, facts.Sizes.Get(s.set).Value)
	after := *s.kube
	after.Nodes = seq.Filter(nodes, func(n *ops.Node) bool { return !slices.Contains(going, n.Name) })
	podsOf := seq.Group(s.load.pods, func(p *ops.Pod) string { return p.Node })
	for _, zone := range seq.Group(after.NodesOf(s.Pool.Name), func(n *ops.Node) string { return n.Zone }) {
		slices.SortStableFunc(zone, func(a, b *ops.Node) int { return cmp.Compare(busyness(b), busyness(a)) })
		if len(s.load.pods) > 200 {
			zone = zone[:1]
		}
		for _, lost := range zone[:min(len(zone), mostInZone)] {
			var moving []*ops.Pod
			for _, pods := range podsOf {
				if node := pods[0].Node; node == "" || node == lost.Name || slices.Contains(going, node) {
					moving = append(moving, pods...)
				}
			}
			emptied := new(*lost)
			emptied.Pods = nil
			without := after
			without.Nodes = slices.Clone(after.Nodes)
			without.Nodes[slices.Index(after.Nodes, lost)] = emptied
			if !fit.Place(&without, moving, []string{lost.Name}, nil).Fits() {
				return false
			}
		}
	}
	return true
}

func busyness(n *ops.Node) float64 {
	cpu, memory := n.Requested.ShareOf(n.Allocatable)
	return max(cpu, memory)
}
