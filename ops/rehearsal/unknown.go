package rehearsal

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/seq"
)

// unknowns say what the result cannot show: first what is particular to this cluster, then what holds for any copy.
func unknowns(s Script, whatIf WhatIf) []string {
	sentences := seq.Map(s.Copy.Gaps, capture.Gap.String)
	unchecked := seq.Filter(s.Plan.Findings, func(f ops.Finding) bool { return f.Severity == ops.Unknown })
	if checks := seq.Distinct(seq.Map(unchecked, func(f ops.Finding) string { return string(f.Check) })); len(checks) > 0 {
		sentences = append(sentences, "The plan could not check: "+strings.Join(checks, ", ")+".")
	}
	sentences = append(sentences, "Azure's operations take typical times on the copy, and Azure always has the VMs.")
	if whatIf.Kind != "" || len(s.Plan.Impact) > 0 || slices.ContainsFunc(s.Plan.Steps, func(s ops.Step) bool { return s.Disrupts }) {
		sentences = append(sentences,
			"No container runs on the copy. A pod is Ready after its workload's observed start-up time, even if it would fail on the new nodes.",
			"Your webhooks, operators, pod autoscalers and CronJobs do not run. The cluster autoscaler works, with its default profile, and node auto-provisioning adds no nodes.")
	}
	switch whatIf.Kind {
	case ZoneLost:
		sentences = append(sentences, "Only the nodes of pools with zones are lost. A pool without zones could be in the lost zone too, and so could anything outside the cluster.")
	case SpotEvicted:
		sentences = append(sentences, "The Spot nodes of pools go without notice, and Azure supplies no new ones. Those of node auto-provisioning stay.")
	case LoadDoubled:
		sentences = append(sentences, "Every Deployment outside kube-system gets twice its replicas, whatever its own autoscaler would do.")
	}
	return sentences
}
