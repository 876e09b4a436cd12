package check

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func podFit(s *Subject) []ops.Finding {
	var findings []ops.Finding
	// The second move usually has the same problems as the first, so each is reported once.
	said := map[string]bool{}
	for _, r := range s.relocations() {
		for _, o := range r.findings() {
			if key := o.topic + string(o.Severity); !said[key] {
				said[key] = true
				findings = append(findings, o.Finding)
			}
		}
	}
	return append(findings, s.unreadForFit(s.podsToEvict())...)
}

// unreadForFit reports the pods whose placement depends on data that could not be read.
func (s *Subject) unreadForFit(pods []*ops.Pod) []ops.Finding {
	var findings []ops.Finding
	lacking := func(unread bool, fix, what string, such func(*ops.Pod) bool) {
		if !unread {
			return
		}
		if affected := seq.Filter(pods, such); len(affected) > 0 {
			f := about(affected, unknown(fix, ""))
			f.Message = fmt.Sprintf("whether the pods of %s fit is not known, because %s could not be read", txt.Enumerate(seq.Distinct(f.Objects), 3), what)
			findings = append(findings, f)
		}
	}
	lacking(facts.Sizes.Get(s.Facts).Err != nil, s.unknownSizeFix(), "the number of data disks that a node can attach", func(p *ops.Pod) bool {
		return slices.ContainsFunc(p.Claims, func(name string) bool {
			claim := s.Kube().Claims[p.Namespace+"/"+name]
			return claim != nil && claim.AzureDisk
		})
	})
	lacking(slices.Contains(s.Kube().Unread, "namespaces"), "Ask for permission to list namespaces.", "the namespaces' labels", selectsNamespaces)
	return findings
}

func selectsNamespaces(p *ops.Pod) bool {
	var terms []corev1.PodAffinityTerm
	if p.Affinity != nil && p.Affinity.PodAffinity != nil {
		terms = p.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if p.Affinity != nil && p.Affinity.PodAntiAffinity != nil {
		terms = slices.Concat(terms, p.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	return slices.ContainsFunc(terms, func(t corev1.PodAffinityTerm) bool { return t.NamespaceSelector.Size() > 0 })
}

type topicFinding struct {
	ops.Finding
	topic string
}

func (r relocation) findings() []topicFinding {
	var found []topicFinding
	for _, alike := range alikeVerdicts(r.pinned) {
		f := OverridableBlocker(remedyFor(alike[0], false), "%s would have no node %s: %s", podsOfVerdicts(alike), r.describeWhen(), alike[0].Reason)
		found = append(found, topicFinding{aboutVerdicts(alike, f), verdictKey(alike[0])})
	}
	if r.noteUnplaced(r.pinned); len(r.pods) == 0 {
		return found
	}
	result := r.place(r.count)
	if r.sizeIsUnknown() {
		found = append(found, topicFinding{unknown(r.unknownSizeFix(),
			"whether the pods have room on %s is not known, because its vCPUs and memory are unknown", r.incoming.Pool.Size), "size"})
		result.Tight, result.Unplaced = nil, slices.DeleteFunc(result.Unplaced, func(v fit.Verdict) bool { return v.Cause == fit.Room })
	}
	for _, alike := range alikeVerdicts(result.Unknown) {
		found = append(found, topicFinding{aboutVerdicts(alike, unknown("Check for yourself that it can run on the new nodes.",
			"%s may not fit: %s", podsOfVerdicts(alike), alike[0].Reason)), verdictKey(alike[0])})
	}
	if result.Fits() {
		return found
	}
	left := slices.Concat(result.Unplaced, result.Tight)
	enough := r.enough(left)
	if enough > 0 && r.To != nil && r.To.Autoscaler.On && enough <= r.To.Autoscaler.Max {
		f := warning(fmt.Sprintf("Start with --node-count %d, so that the quota and the subnet are checked for them.", enough),
			"the pods need up to %d nodes of %s, not %d: akspool adds them as the drain needs them, within the autoscaler's maximum of %d",
			enough, r.incoming.Pool.Size, r.count, r.To.Autoscaler.Max)
		f.Offers = r.moreNodes(enough)
		return append(found, topicFinding{f, "growth"})
	}
	if r.noteUnplaced(result.Unplaced); len(result.Unplaced) == 0 {
		left = left[:1] // which pod does not fit depends on the order
	}
	for i, alike := range alikeVerdicts(left) {
		v := alike[0]
		f := OverridableBlocker(r.remedy(v, enough), "%s would have no node %s: %s%s", podsOfVerdicts(alike), r.describeWhen(), v.Reason, r.zoneShortfall(v)+r.describeCompetingPods(v))
		topic := verdictKey(v)
		if len(result.Unplaced) == 0 {
			topic = "tight"
			f = warning(f.Fix, "the pods fit %s only if they are scheduled in a certain order; otherwise %s stays Pending: %s%s",
				r.describeWhen(), podsOfVerdicts(alike), v.Reason, r.zoneShortfall(v))
		}
		if i == 0 {
			f.Offers = r.moreNodes(enough)
		}
		found = append(found, topicFinding{aboutVerdicts(alike, f), topic})
	}
	return found
}

func (r relocation) sizeIsUnknown() bool {
	return r.incoming != nil && !r.Change.Replace && r.count > r.live && r.incoming.Size.Name == "" && !strings.EqualFold(r.incoming.Pool.Size, r.Moves[0].From.Size)
}

func verdictKey(v fit.Verdict) string {
	if v.Cause == fit.Volume {
		return v.Pod.String() // each replica has a volume of its own
	}
	return fmt.Sprint(ownerOf(v.Pod), v.Cause)
}

func alikeVerdicts(verdicts []fit.Verdict) [][]fit.Verdict { return seq.Group(verdicts, verdictKey) }

func podsOfVerdicts(verdicts []fit.Verdict) string { return podsOf(judged(verdicts)) }

func aboutVerdicts(verdicts []fit.Verdict, f ops.Finding) ops.Finding {
	return about(judged(verdicts), f)
}

func judged(verdicts []fit.Verdict) []*ops.Pod {
	return seq.Map(verdicts, func(v fit.Verdict) *ops.Pod { return v.Pod })
}

func (r relocation) describeWhen() string {
	switch {
	case r.Change.Replace:
		return "after the replacement of " + txt.Enumerate(r.closed, 2)
	case r.incoming != nil && r.temporary:
		return fmt.Sprintf("on the move to the temporary pool %s (%d x %s)", r.incoming.Pool.Name, r.count, r.incoming.Pool.Size)
	case r.incoming != nil:
		return fmt.Sprintf("on the move to %s (%d x %s)", r.incoming.Pool.Name, r.count, r.incoming.Pool.Size)
	case len(r.Moves) > 0:
		return "without pool " + r.Moves[0].From.Name
	}
	return "without " + txt.Enumerate(r.closed, 2)
}

func (r relocation) zoneShortfall(v fit.Verdict) string {
	if r.incoming == nil || !slices.Contains([]fit.Cause{fit.Volume, fit.Selector, fit.Spread}, v.Cause) || !strings.Contains(v.Reason, "zone") {
		return ""
	}
	if zones := len(r.incoming.Pool.Zones()); r.count < zones {
		return fmt.Sprintf("; %s cannot cover %d zones", txt.Plural(r.count, "node"), zones)
	}
	return ""
}

// describeCompetingPods explains why new nodes that are large enough for the pool's pods still have no room for them.
func (r relocation) describeCompetingPods(v fit.Verdict) string {
	if v.Cause != fit.Room {
		return ""
	}
	if pending := competingPendingPods(r.kubeWith(r.nodes), r.closed, r.added(r.count, 0)); len(pending) > 0 {
		return fmt.Sprintf("; %s would be scheduled first", txt.Plural(len(pending), "Pending pod"))
	}
	return ""
}

func (r relocation) moreNodes(count int) []ops.Offer {
	if count == 0 || !r.Effects.SetsCount {
		return nil
	}
	edits := props.Edits{props.Set(props.Count, count)}
	if r.exceedsMaximum(count) {
		edits = append(edits, props.Set(props.MaxCount, count))
	}
	return []ops.Offer{r.OfferWith(fmt.Sprintf("Use %d nodes", count), edits...)}
}

func (r relocation) exceedsMaximum(count int) bool {
	return r.startsRotation() && r.To != nil && r.To.Autoscaler.On && count > r.To.Autoscaler.Max
}

func (r relocation) remedy(v fit.Verdict, enough int) string {
	if r.exceedsMaximum(enough) {
		return fmt.Sprintf("Use --node-count %d --max-count %[1]d, at which every pod fits.", enough)
	}
	if r.moreNodes(enough) != nil {
		return fmt.Sprintf("Use --node-count %d, at which every pod fits.", enough)
	}
	if r.incoming == nil {
		for _, pool := range r.Cluster.Pools {
			size, _ := r.Size(pool)
			stays := r.Change.NamesNodes() || pool.Name != r.From.Name
			if stays && pool.Autoscaler.On && pool.Count < pool.Autoscaler.Max && fit.WhyNot(r.Kube(), r.Cluster, pool, size, v.Pod) == "" {
				return fmt.Sprintf("Scale %s up first. With consent, the pods stay Pending until its autoscaler adds nodes.", pool.Name)
			}
		}
	}
	return remedyFor(v, r.incoming != nil && !r.Change.Replace)
}

const useOwnLabel = "Select a label of your own instead, such as workload=web, and give it to the pool with `akspool update --labels`."

func remedyFor(v fit.Verdict, newPool bool) string {
	switch {
	case v.Cause == pinnedByName:
		return "Remove nodeName from the template, and select a label instead."
	case v.Cause == fit.Selector && fit.SelectsOn(v.Pod.PodShape, slices.Concat(fit.NameLabels, fit.SizeLabels)...):
		return useOwnLabel
	case v.Cause == fit.Selector:
		return "Provide a pool whose nodes have the label, or change the selector."
	case v.Cause == fit.Taint:
		return "Add a toleration to the workload, or provide a pool without the taint."
	case v.Cause == fit.Volume:
		return "Keep a node in the volume's zone, or move the data to a zone-redundant disk."
	case v.Cause == fit.Spread:
		return "Keep nodes in every domain, or give the constraint nodeTaintsPolicy: Honor, so that cordoned nodes do not count."
	case v.Cause == fit.Affinity || v.Cause == fit.AntiAffinity:
		return "Provide nodes that meet the rule, or make it preferred instead of required."
	case newPool:
		return "Choose a VM size that has enough of that resource, or lower the requests."
	}
	return "First add nodes that it can run on."
}
