package check

import (
	"fmt"
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// changeChecks look at the change itself.
var changeChecks = []check{
	{
		name: State, applies: func(s *Subject) bool { return !s.Effects.KubernetesOnly }, judge: judgeState,
		about:      "The pool and the cluster can take this kind of change: not busy, stopped, claimed by a rotation, of a type that cannot do it, or the last System pool. Warns if either is Failed.",
		cannotKnow: "Resource locks, Azure Policy and the login's rights.",
	},
	{
		name:       Autoscaler,
		about:      "An autoscaled pool is scaled only with `--raise-min` or `--autoscaler-off`. Warns of a maximum below the count.",
		cannotKnow: "When the autoscaler removes nodes.", judge: judgeRange,
		optional: true, applies: func(s *Subject) bool { return s.To.Autoscaler != s.From.Autoscaler },
	},
	{
		name: InPlace, optional: true, judge: judgeInPlace,
		about:      "An update changes only what Azure can change in place. Warns of a rotation that an update could replace.",
		cannotKnow: "In-place changes that only preview APIs have.",
	},
	{
		name: Course, applies: func(s *Subject) bool { return s.Intent != nil }, judge: judgeCourse,
		about:      "A rotation or deletion can reach its end: its names are free, its state fits in the pool's 50 tags, and its labels suit a pool of another name.",
		cannotKnow: "How many of a scale set's tags AKS takes for itself.",
	},
	{
		name: Kubernetes, alsoReads: sources(facts.Kubernetes, facts.MissingDrainRights), judge: judgeKubernetes,
		applies: func(s *Subject) bool {
			return s.Effects.RemovesNodes || s.picks() || s.Intent != nil && s.Intent.Goal != ops.RestartAutoscaler
		},
		about:      "A change that drains needs the cluster's Kubernetes API, and the rights to drain. `--no-drain` does without, and the plan then warns that pods may be killed.",
		cannotKnow: "Whether the connection lasts, and whether an admission webhook refuses a cordon or an eviction.",
	},
	{
		name: "occupied", alsoReads: sources(facts.Kubernetes), judge: judgeOccupied,
		applies:    func(s *Subject) bool { return s.Effects.StopsNodes && !s.Change.Drain.None && s.From.Count > 0 },
		about:      "A pool is stopped only once its nodes are drained, or with `--no-drain`.",
		cannotKnow: "Pods that arrive on nodes which are empty but not cordoned.",
	},
	{
		name: ops.CheckSystemRename, applies: replacesSystemPool, judge: judgeRename,
		about:      "A System pool ends under another name only with consent, as Terraform may then replace the whole cluster.",
		cannotKnow: "Whether Terraform manages the cluster.",
	},
	{
		name: "terraform", applies: replacesSystemPool, judge: judgeTerraform,
		about:      "Warns to freeze Terraform applies while a System pool is replaced or deleted.",
		cannotKnow: "Whether the pool is a `default_node_pool`.",
	},
	{
		name: Leftover, optional: true, judge: judgeLeftovers,
		about:      "Warns of a pool that looks like the temporary pool of an interrupted Terraform rotation. akspool never uses or deletes it unasked.",
		cannotKnow: "Terraform marks nothing, so this goes by names with `tmp`, `temp` or `rot` in them.",
	},
}

func judgeState(s *Subject) []ops.Finding {
	var findings []ops.Finding
	if s.Cluster.State.Broken() {
		findings = append(findings, warning("`az aks update` with no options reconciles it.", "cluster %s is %s, so Azure may refuse the change", s.Cluster.ID.Name, s.Cluster.State))
	}
	if s.Effects.AlsoRetries && s.From.State.Broken() {
		f := warning("Remove the cause, or settle the pool first.", "pool %s is %s, and any write makes Azure retry the change that stopped short", s.From.Name, s.From.State)
		f.Offers = []ops.Offer{s.OfferOther(ops.Settle, "Settle at the count that it reached")}
		findings = append(findings, f)
	}
	return findings
}

func judgeRange(s *Subject) []ops.Finding {
	switch scaler := s.To.Autoscaler; {
	case !scaler.On:
		return nil
	case scaler.Max < s.From.Count:
		return []ops.Finding{warning("To shrink the pool now, use `akspool scale --autoscaler-off`.",
			"%s has %s, and a lower maximum of %d does not by itself make the autoscaler remove any", s.From.Name, txt.Plural(s.From.Count, "node"), scaler.Max)}
	case s.Change.Route == ops.RaiseMinimum && scaler.Min < s.From.Count:
		return []ops.Finding{warning("To shrink the pool now, use --autoscaler-off.", "%s has %s, and a minimum of %d removes none", s.From.Name, txt.Plural(s.From.Count, "node"), scaler.Min)}
	}
	return nil
}

func judgeInPlace(s *Subject) []ops.Finding {
	edits := s.Intent.Edits
	needsNewNodes := slices.ContainsFunc(edits, func(e props.Edit) bool { return e.Unsets() || props.FieldAt(e.Path).Effect != props.InPlace })
	if len(edits) == 0 || needsNewNodes || s.To.Name != s.From.Name || s.From.State.Broken() {
		return nil
	}
	f := warning("`akspool update` moves no pod.", "%s can change in place, without a rotation", edits.Labels())
	f.Offers = []ops.Offer{s.OfferOther(ops.Update, "Update in place", edits...)}
	return []ops.Finding{f}
}

func judgeCourse(s *Subject) []ops.Finding {
	if s.Blocked != nil {
		f := Blocker(s.Blocked.Fix, "%s", s.Blocked.Message)
		for _, consent := range s.BlockNeeds {
			check, object := consent.Parts()
			f.Check, f.Objects, f.Overridable = check, append(f.Objects, object), true
		}
		return []ops.Finding{f}
	}
	if r, promised := s.Cluster.RotationOf(s.Intent.Via); s.Intent.Via != "" && promised && r.ID != s.Intent.ID {
		return []ops.Finding{Blocker("Choose another name.", "the unfinished rotation of %s needs the name %s", r.Pool, s.Intent.Via)}
	}
	for _, p := range slices.Concat(s.States[1:]...) {
		if all, own := len(p.Spec.Pairs(props.Tags)), len(p.OwnTags()); p.Claimed && all > props.MaxTags {
			return []ops.Finding{Blocker(fmt.Sprintf("Remove %s for the time being.", txt.Plural(all-props.MaxTags, "tag")),
				"pool %s has %d tags and akspool needs %d for its state, but Azure allows %d", p.Name, own, all-own, props.MaxTags)}
		}
	}
	if !creates(s) {
		return nil
	}
	labels := s.created.Spec.Pairs(props.Labels)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if props.ReservedLabel(key) {
			f := OverridableBlocker("Give --labels without it.", "pool %s has the reserved label %s, which Azure refuses on a new pool", s.From.Name, key)
			delete(labels, key)
			return []ops.Finding{s.withOffer(f, "Drop the label", props.Set(props.Labels, labels))}
		}
	}
	return nil
}

func replacesSystemPool(s *Subject) bool {
	return s.Intent != nil && s.From.System() && s.Intent.Goal != ops.RestartAutoscaler && s.Intent.Direction != ops.Back
}

func judgeRename(s *Subject) []ops.Finding {
	if name := rotate.Survivor(*s.Intent); name != s.Intent.Pool {
		return []ops.Finding{OverridableBlocker("Keep the name, or edit default_node_pool before the next apply.",
			"System pool %s would end as %s, and a Terraform apply that misses its default_node_pool can replace the whole cluster", s.Intent.Pool, name)}
	}
	return nil
}

func judgeTerraform(s *Subject) []ops.Finding {
	return []ops.Finding{warning("Freeze Terraform applies until this is done and the configuration matches: see --export terraform.",
		"if %s is Terraform's default_node_pool, an apply while it is missing can replace the whole cluster", s.Intent.Pool)}
}

func judgeKubernetes(s *Subject) []ops.Finding {
	if s.Change.Drain.None {
		return []ops.Finding{warning("Leave --no-drain out to have them evicted first.",
			"the nodes are deleted without a drain, so their pods may be killed, whatever their disruption budgets say")}
	}
	var f ops.Finding
	if err := s.KubeReading().Err; err != nil {
		f = Blocker(err.Fix, "this change needs Kubernetes, which could not be read: %s", err.Summary())
	} else if missing := facts.MissingDrainRights.Get(s.Facts).Value; len(missing) > 0 {
		f = Blocker("Ask for the Kubernetes roles in docs/rbac.yaml.", "this change drains nodes, and the login may not %s", txt.Enumerate(missing, 6))
	} else {
		return nil
	}
	if s.Change.DrainFirst {
		f = s.WithOfferToLetAzurePick(f)
	}
	if s.Effects.RemovesNodes || s.Intent != nil && !s.continuesRotation() {
		f.Fix = txt.Sentences(f.Fix, "--no-drain goes on without it, and pods may then be killed.")
		offer := s.OfferWith("Go on without draining")
		offer.Change.Drain.None, offer.Change.Drain.Surge, offer.Change.Replace = true, 0, false
		f.Offers = []ops.Offer{offer}
	}
	return []ops.Finding{f}
}
