package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// idleSelectors checks the workloads that podFit misses because they have no pod to move.
func idleSelectors(s *Subject) []ops.Finding {
	outgoing := s.outgoing()
	after := slices.DeleteFunc(slices.Clone(s.Kube().Nodes), func(n *ops.Node) bool { return slices.Contains(outgoing, n) })
	// A pool that has scaled to zero counts, because its autoscaler can add nodes.
	for _, pool := range s.States[len(s.States)-1] {
		if pool.Count > 0 || pool.Autoscaler.On {
			after = append(after, s.blueprint(pool).Nodes(s.Kube(), s.Cluster, max(1, len(pool.Zones())))...)
		}
	}
	before := outgoing
	inPlace := s.relabels() || s.reimagesLabels()
	if inPlace {
		for _, n := range outgoing {
			after = append(after, s.updated(n))
		}
	}
	if len(before) == 0 {
		before = s.blueprint(*s.From).Nodes(s.Kube(), s.Cluster, max(1, len(s.From.Zones())))
	}
	busy := map[ops.WorkloadID]bool{}
	for _, p := range s.podsToEvict() {
		busy[p.Owner] = true
	}
	if !inPlace {
		for _, w := range s.outgoingDaemons() {
			busy[w.ID] = true // missingDaemons reports these
		}
	}
	var findings []ops.Finding
	for id, w := range s.Kube().Workloads {
		// A DaemonSet that served only a deleted pool has nothing left to serve.
		if busy[id] && id.Kind != "CronJob" || w.Template == nil || id.Kind == "DaemonSet" && s.To == nil {
			continue
		}
		selects := func(n *ops.Node) bool { return fit.Selects(w.Template.PodShape, n) }
		add := func(f ops.Finding) { findings = append(findings, about([]*ops.Pod{w.Template}, f)) }
		switch node := w.Template.Node; {
		case node != "" && !inPlace && slices.Contains(ops.NodeNames(outgoing), node):
			add(warning(remedyFor(fit.Verdict{Cause: pinnedByName}, false), "the template of %s %s sets nodeName to %s, which will be gone", id.Kind, id, node))
			continue
		case s.guessesLabelsFor(w.Template.PodShape) && slices.ContainsFunc(before, selects):
			add(unknown(s.unknownSizeFix(), "whether %s %s would match %s is not known, because that size's architecture and GPUs are unknown", id.Kind, id, s.To.Size))
			continue
		case slices.ContainsFunc(before, selects) && s.guessedLabel(w.Template.PodShape) != "":
			add(s.unknownMatch(w))
			continue
		case slices.ContainsFunc(after, selects) || !slices.ContainsFunc(before, selects):
			continue
		}
		nearest := &ops.Node{}
		if s.To != nil {
			nearest = s.blueprint(*s.To).Nodes(s.Kube(), s.Cluster, 1)[0]
		}
		add(warning(remedyFor(fit.Verdict{Pod: w.Template, Cause: fit.Selector}, false),
			"%s %s selects %s, which no node will match afterwards", id.Kind, id, fit.DescribeSelector(w.Template.PodShape, nearest)))
	}
	slices.SortFunc(findings, func(a, b ops.Finding) int { return cmp.Compare(a.Message, b.Message) })
	if slices.Contains(s.Kube().Unread, "cronjobs") {
		findings = append(findings, unknown("Ask for permission to list cronjobs.", "the selectors of CronJobs were not checked, because they could not be read"))
	}
	return findings
}

func setByHand(s *Subject) []ops.Finding {
	nodes := ops.Running(s.Kube().NodesOf(s.From.Name))
	was, will := s.From.Spec.Pairs(props.Labels), s.To.Spec.Pairs(props.Labels)
	ofPools := slices.Concat(fit.TaintsOf(*s.From), fit.TaintsOf(*s.To))
	labels, taints := map[[2]string][]string{}, map[string][]string{}
	for _, n := range nodes {
		for key, value := range n.Labels {
			_, had := was[key]
			if kept, has := will[key]; !had && (!has || kept != value) && !fit.AutomaticLabel(key) {
				labels[[2]string{key, value}] = append(labels[[2]string{key, value}], n.Name)
			}
		}
		for _, t := range withoutTaints(n.Taints, ofPools) {
			if !automaticTaint(t.Key) {
				taints[t.ToString()] = append(taints[t.ToString()], n.Name)
			}
		}
	}
	lost := func(what, text string, field *props.Field, on []string, edit props.Edit) ops.Finding {
		some := ""
		if len(on) < len(nodes) {
			some = " only"
		}
		f := warning("Add it to the pool with --"+field.Flag+", if all new nodes should have it.",
			"the %s %s is on %d of %s%s, and not on the pool: the new nodes will not have it", what, text, len(on), txt.Plural(len(nodes), "node"), some)
		f.Objects = on
		// Azure allows very few taints on a System pool.
		if _, err := field.Parse(text); err == nil && (field == props.Labels || !s.To.System()) {
			f.Offers = []ops.Offer{s.OfferWith("Give the pool the "+what+" "+text, edit)}
		}
		return f
	}
	var findings []ops.Finding
	clone := s.To.Clone()
	for _, label := range slices.SortedFunc(maps.Keys(labels), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		more := clone.Pairs(props.Labels)
		more[label[0]] = label[1]
		findings = append(findings, lost("label", label[0]+"="+label[1], props.Labels, labels[label], props.Set(props.Labels, more)))
	}
	for _, taint := range slices.Sorted(maps.Keys(taints)) {
		findings = append(findings, lost("taint", taint, props.Taints, taints[taint], props.Set(props.Taints, append(clone.List(props.Taints), taint))))
	}
	return findings
}

// automaticTaint reports whether Kubernetes, AKS, the autoscaler or akspool sets and removes the taint by itself.
func automaticTaint(key string) bool {
	return key == ops.AvoidTaint.Key || strings.HasSuffix(key, "ByClusterAutoscaler") || strings.HasSuffix(key, "OfClusterAutoscaler") ||
		strings.Contains(key, "kubernetes.io/") || strings.Contains(key, "kubernetes.azure.com/") || strings.HasPrefix(key, "node.cilium.io/")
}
