package rehearse

import (
	"fmt"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/rehearsal"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/impact"
	"akspool/ui/screen"
	"akspool/ui/theme"
)

// Verdict is a result in one sentence, with its mark.
func Verdict(r rehearsal.Result) (theme.Mark, string) {
	took := txt.Brief(r.Took())
	mark, ending := theme.RunMarks[ops.RunDone], "The change would be done in "+took
	switch {
	case r.Outcome == rehearsal.Refused:
		return theme.RunMarks[ops.RunFailed], "The change would be refused."
	case r.Outcome == rehearsal.Paused:
		mark, ending = theme.RunMarks[ops.RunPaused], "The run would pause after "+took
	case r.Outcome == rehearsal.Failed:
		mark, ending = theme.RunMarks[ops.RunFailed], "The run would fail after "+took
	case len(r.Plan.Steps) == 0:
		ending = "The change has nothing to do"
	}
	style, clause := concern(r)
	if clause != "" && r.Outcome == rehearsal.Done {
		mark = theme.Mark{Symbol: theme.Alert, Style: style}
	}
	return mark, ending + clause + "."
}

// concern is the worst that the workloads would meet, as the end of a sentence. It is empty if all is well.
func concern(r rehearsal.Result) (theme.Style, string) {
	short := seq.Count(r.Impact, func(i ops.ObservedImpact) bool { return i.StaysShort })
	switch worse := len(impact.Rehearsed(r.Impact).Worse()); {
	case short > 0:
		return theme.Bad, ", and " + txt.Plural(short, "workload") + " would stay short of pods"
	case worse > 0:
		return theme.Bad, ", and " + txt.Plural(worse, "workload") + " would fare worse than planned"
	case seq.Count(r.Impact, func(i ops.ObservedImpact) bool { return i.Effect.Compare(ops.Down) >= 0 }) > 0:
		return theme.Warn, ", and not every workload would stay up with its data"
	case len(r.Harm) > 0:
		return theme.Warn, ", and it would harm workloads"
	case r.ImpactUnknown:
		return theme.Warn, ", but its effect on the workloads is unknown"
	}
	return theme.Good, ""
}

// Facts calls add with each label and its sentences. It leaves the workloads and the unknowns to lists of their own.
func Facts(r rehearsal.Result, add func(label string, values ...string)) {
	if len(r.MissingRights) > 0 {
		add("Your login", "It could not make this change: "+r.MissingRights[0]+".")
	}
	if r.WhatIf != "" {
		add("What if", fmt.Sprintf("After %s, %s.", txt.Brief(time.Duration(r.WhatIfSeconds)*time.Second), r.WhatIf))
	}
	if at := r.StoppedAt; at != nil {
		add("Stops at", fmt.Sprintf("Step %d of %d: %s", at.Step, at.Steps, at.Title))
	}
	if r.Error != nil {
		add("Because", screen.Sentence(r.Error.Message), r.Error.Fix)
	}
	if r.Nodes == nil {
		return
	}
	add("Nodes", fmt.Sprintf("%d in the cluster at the peak (%d before, %d after)", r.Nodes.Peak, r.Nodes.Before, r.Nodes.After))
	add("Quota", quotaWords(r.Quotas)...)
	add("Workloads", workloadWords(r))
	if len(r.Harm) > 0 || !r.ImpactUnknown {
		add("Harm", harmWords(r.Harm)...)
	}
}

func quotaWords(quotas []rehearsal.QuotaUse) []string {
	changed := seq.Filter(quotas, func(q rehearsal.QuotaUse) bool { return q.Peak != q.Before || q.After != q.Before })
	if len(changed) == 0 {
		return []string{"The use of vCPUs does not change."}
	}
	return seq.Map(changed, func(q rehearsal.QuotaUse) string {
		name := map[string]string{ops.RegionalQuota: "regional", ops.SpotQuota: "Spot"}[strings.ToLower(q.Name)]
		if name == "" {
			name = q.Name
		}
		if q.Limit == nil {
			return fmt.Sprintf("%s: this cluster has %d vCPUs at the peak, and the limit is unknown", name, q.Peak)
		}
		return fmt.Sprintf("%s: %d of %d vCPUs at the peak (%d before, %d after)", name, q.Peak, *q.Limit, q.Before, q.After)
	})
}

func workloadWords(r rehearsal.Result) string {
	if r.ImpactUnknown {
		return "Unknown, because the snapshot could not read all of them."
	}
	if len(r.Impact) == 0 {
		return "None lost a pod."
	}
	return impact.Rehearsed(r.Impact).Tally() + "."
}

var harms = map[string]string{
	"pod-killed":          "Stopped without an eviction",
	"budget-violated":     "Disruption budget violated",
	"bare-pod-lost":       "Lost for want of a controller",
	"emptydir-lost":       "Data in an emptyDir lost",
	"nowhere-to-go":       "Evicted with no room for a replacement",
	"no-capacity":         "No node can run it",
	"no-system-node":      "No System node left",
	"no-ready-pod":        "Last Ready pod stopped",
	"service-unreachable": "Load balancer without a node",
}

func harmWords(all []rehearsal.Harm) []string {
	if len(all) == 0 {
		return []string{"The simulator recorded none."}
	}
	return seq.Map(seq.Group(all, func(h rehearsal.Harm) string { return h.Kind }), func(same []rehearsal.Harm) string {
		return harms[same[0].Kind] + ": " + txt.Enumerate(seq.Distinct(seq.Map(same, func(h rehearsal.Harm) string { return h.Object })), 2)
	})
}

// UnknownTitle heads a result's unknowns.
const UnknownTitle = "What a rehearsal cannot know"
