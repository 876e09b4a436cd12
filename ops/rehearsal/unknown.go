package rehearsal

import (
	"slices"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/seq"
)

// unknowns say what the result cannot show: first what is particular to this cluster, then what holds for any copy.
func unknowns(s Script, whatIf WhatIf) []string {
	sentences := seq.Map(s.Copy.Gaps, capture.Gap.String)
	for _, f := range s.Plan.Findings {
		if f.Severity == ops.Unknown {
			sentences = append(sentences, "The check "+string(f.Check)+" is unknown: "+f.Message+".")
		}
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
