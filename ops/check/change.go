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

// changeChecks look at the requested change and at the state of the pool.
var changeChecks = []check{
	{
		name: State, applies: func(s *Subject) bool { return !s.Effects.KubernetesOnly }, judge: judgeState,
		about:      "The pool and the cluster can accept this kind of change. The check fails if either is busy or stopped, or if the pool is part of a rotation, is of an unsupported type, or is the last System pool. Warns if either is Failed.",
		cannotKnow: "Whether someone else starts an operation in the meantime.",
	},
	{
		name: Lock, needs: sources(facts.Locks), applies: writesToAzure, judge: judgeLocks,
		about:      "No resource lock stops a step. A ReadOnly lock on the pool or above it stops every write, and a CanNotDelete lock stops deleting the pool. A lock in the node resource group stops removing machines, as a scale-in or an upgrade does.",
		cannotKnow: "Whether AKS removes machines under a CanNotDelete lock on the subscription, which is a warning.",
	},
	{
		name: "rights", alsoReads: sources(facts.Roles), applies: writesToAzure, judge: judgeRights,
		about:      "The login has the Azure rights for every step, including the right to join the pool's subnets.",
		cannotKnow: "Deny assignments, conditions on a role assignment, and rights on other resources that a pool refers to.",
	},
	{
		name: "policy", alsoReads: sources(facts.PolicyDenials), applies: creates, judge: judgePolicy,
		about:      "No enforced Azure Policy denies a new pool, or the VM size of its scale set.",
		cannotKnow: "Policies on the rest of the scale set, and policies that deny an update or a deletion.",
	},
	{
		name:       Autoscaler,
		about:      "Scaling an autoscaled pool needs `--raise-min` or `--autoscaler-off`. Warns if the new maximum is below the node count, or equal to the minimum.",
		passed:     "The autoscaler's range allows the pool's count.",
		cannotKnow: "When the autoscaler removes nodes.", judge: judgeRange,
		optional: true, applies: func(s *Subject) bool { return s.To.Autoscaler != s.From.Autoscaler },
	},
	{
		name: InPlace, optional: true, judge: judgeInPlace,
		about:      "An update changes only what Azure can change in place. Warns if a rotation is not needed because an update would do.",
		passed:     "An update in place could not make this change.",
		cannotKnow: "In-place changes that only preview APIs have.",
	},
	{
		name: Course, applies: func(s *Subject) bool { return s.Intent != nil }, judge: judgeCourse,
		about:      "A rotation or deletion can be completed: the pool names that it needs are free, its state fits within the limit of 50 tags, and the new pool may have the same labels.",
		cannotKnow: "How many of the scale set's tags AKS uses itself.",
	},
	{
		name: Kubernetes, alsoReads: sources(facts.Kubernetes, facts.MissingDrainRights), judge: judgeKubernetes,
		applies: func(s *Subject) bool {
			return s.Effects.RemovesNodes || s.picks() || s.Intent != nil && s.Intent.Goal != ops.RestartAutoscaler
		},
		about:      "A change that drains nodes needs access to the Kubernetes API and permission to drain. With `--no-drain` it needs neither, and the plan warns that pods may be killed.",
		passed:     "Kubernetes answers, and the login may drain nodes.",
		cannotKnow: "Whether the connection lasts.",
	},
	{
		name: OwnPod, alsoReads: sources(facts.Kubernetes, facts.Machines), applies: mayEndOwnPod, judge: judgeOwnPod,
		about:      "If akspool runs in a pod, the change does not drain, reimage, stop or delete that pod's node, or evict the pod with a taint.",
		passed:     "The change leaves akspool's own pod alone.",
		cannotKnow: "Where akspool runs, if its environment does not tell, as in a container that a CI runner has started inside its own pod.",
	},
	{
		name: "admission", needs: sources(facts.Kubernetes), alsoReads: sources(facts.Admission), judge: judgeAdmission,
		applies:    func(s *Subject) bool { return s.Cluster.MayRestrictDrains() && s.drains() && !s.Change.Drain.None },
		about:      "On AKS Automatic, and with the Azure Policy add-on, a dry run shows that the cluster allows a cordon and the eviction of a pod of `kube-system`. Warns if Deployment Safeguards denies the label that takes a node out of the load balancer.",
		passed:     "A dry run shows that the cluster allows a cordon and an eviction.",
		cannotKnow: "The admission rules of other clusters, and rules that differ from node to node.",
	},
	{
		name: "bypass-rights", alsoReads: sources(facts.Kubernetes, facts.MayDeletePods), judge: judgeBypassRights,
		applies: func(s *Subject) bool {
			return s.drains() && !s.Change.Drain.None && s.Change.Accept.Mentions(ops.CheckBypassBudget)
		},
		about:      "The login may delete the pods whose budgets you have agreed to bypass.",
		cannotKnow: "Whether a budget will refuse their eviction. The right is used only then.",
	},
	{
		name: "occupied", alsoReads: sources(facts.Kubernetes), judge: judgeOccupied,
		applies:    func(s *Subject) bool { return s.Effects.StopsNodes && !s.Change.Drain.None && s.From.Count > 0 },
		about:      "A pool can be stopped only after its nodes are drained, or with `--no-drain`.",
		passed:     "The pool runs no pod that a stop would kill.",
		cannotKnow: "Whether pods will be scheduled on nodes that are empty but not cordoned.",
	},
	{
		name: ops.CheckSystemRename, applies: replacesSystemPool, judge: judgeRename,
		about:      "Renaming a System pool needs consent, because Terraform may then replace the whole cluster.",
		passed:     "The System pool keeps its name.",
		cannotKnow: "Whether Terraform manages the cluster.",
	},
	{
		name: "terraform", applies: replacesSystemPool, judge: judgeTerraform,
		about:      "Warns you not to run `terraform apply` while a System pool is being replaced or deleted.",
		cannotKnow: "Whether the pool is a `default_node_pool`.",
	},
	{
		name: Leftover, optional: true, judge: judgeLeftovers,
		about:      "Warns of a pool that looks like the temporary pool of an interrupted Terraform rotation. akspool never uses or deletes it unless you ask.",
		passed:     "No pool seems to be left from an interrupted Terraform rotation.",
		cannotKnow: "Whether Terraform created the pool. Terraform does not mark it, so the check looks for `tmp`, `temp` or `rot` in the name.",
	},
}

func judgeState(s *Subject) []ops.Finding {
	var findings []ops.Finding
	if s.Cluster.State.Broken() {
		findings = append(findings, warning("To reconcile it, run `az aks update` with no options.", "cluster %s is %s, so Azure may refuse the change", s.Cluster.ID.Name, s.Cluster.State))
	}
	if s.Effects.AlsoRetries && s.From.State.Broken() {
		f := warning("Remove the cause, or settle the pool first.", "pool %s is %s, and any write makes Azure retry the unfinished change", s.From.Name, s.From.State)
		if s.Plan.Upgrades() { // settling would retry it too
			f.Fix = "Remove the cause first."
		} else {
			f.Offers = []ops.Offer{s.OfferOther(ops.Settle, "Settle at the node count that it reached")}
		}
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
			"%s has %s, and a lower maximum of %d does not by itself make the autoscaler remove nodes", s.From.Name, txt.Plural(s.From.Count, "node"), scaler.Max)}
	case s.Change.Route == ops.RaiseMinimum && scaler.Min < s.From.Count:
		return []ops.Finding{warning("To shrink the pool now, use --autoscaler-off.", "%s has %s, and a minimum of %d removes no nodes", s.From.Name, txt.Plural(s.From.Count, "node"), scaler.Min)}
	case scaler.Min == scaler.Max && (!s.From.Autoscaler.On || s.From.Autoscaler.Min < s.From.Autoscaler.Max):
		return []ops.Finding{s.pinned(scaler)}
	}
	return nil
}

// pinned offers as much room above the minimum as the pool had.
func (s *Subject) pinned(scaler ops.Autoscaler) ops.Finding {
	f := warning("Set a maximum above the minimum.", "the range %s pins %s at %s, so the autoscaler can neither grow nor shrink it", scaler, s.From.Name, txt.Plural(scaler.Min, "node"))
	scaler.Max = min(scaler.Min+s.From.Autoscaler.Max-s.From.Autoscaler.Min, props.MaxPoolNodes)
	wider := [][]ops.Pool{s.States[0], ops.WithPool(s.States[0], s.To.With(scaler.Edits()...))}
	if s.Change.Route == ops.RaiseMinimum && scaler.Max > scaler.Min && s.fits(wider) {
		f.Offers = []ops.Offer{s.OfferOther(ops.SetAutoscaler, "Keep room to grow, with the range "+scaler.String(), scaler.Edits()...)}
	}
	return f
}

func judgeInPlace(s *Subject) []ops.Finding {
	edits := s.Intent.Edits
	needsNewNodes := slices.ContainsFunc(edits, func(e props.Edit) bool { return e.Unsets() || props.FieldAt(e.Path).Effect != props.InPlace })
	if len(edits) == 0 || needsNewNodes || s.To.Name != s.From.Name || s.From.State.Broken() {
		return nil
	}
	f := warning("Use `akspool update`, which moves no pods.", "%s can change in place, without a rotation", edits.Labels())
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
			return []ops.Finding{Blocker(fmt.Sprintf("Remove %s temporarily.", txt.Plural(all-props.MaxTags, "tag")),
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
			"System pool %s would be renamed to %s, and Terraform can replace the whole cluster if it does not find its default_node_pool", s.Intent.Pool, name)}
	}
	return nil
}

func judgeTerraform(s *Subject) []ops.Finding {
	return []ops.Finding{warning("Do not run terraform apply until this is done and the configuration matches (see --export terraform).",
		"if %s is Terraform's default_node_pool, an apply while it is missing can replace the whole cluster", s.Intent.Pool)}
}

func judgeKubernetes(s *Subject) []ops.Finding {
	if s.Change.Drain.None {
		return []ops.Finding{warning("Omit --no-drain to evict the pods first.",
			"the nodes are deleted without a drain, so their pods may be killed, regardless of disruption budgets")}
	}
	var f ops.Finding
	if err := s.KubeReading().Err; err != nil {
		f = Blocker(err.Fix, "this change needs Kubernetes, which could not be read: %s", err.Summary())
	} else if missing := facts.MissingDrainRights.Get(s.Facts).Value; len(missing) > 0 {
		f = ofLogin(Blocker("Ask for the Kubernetes roles in docs/rbac.yaml.", "this change drains nodes, and the login may not %s", txt.Enumerate(missing, 6)))
	} else {
		return nil
	}
	if s.Change.DrainFirst {
		f = s.WithOfferToLetAzurePick(f)
	}
	if s.Effects.RemovesNodes || s.Intent != nil && !s.continuesRotation() {
		f.Fix = txt.Sentences(f.Fix, "With --no-drain the change does not need it, but pods may be killed.")
		offer := s.OfferWith("Continue without draining")
		offer.Change.Drain.None, offer.Change.Drain.Surge, offer.Change.Replace = true, 0, false
		f.Offers = []ops.Offer{offer}
	}
	return []ops.Finding{f}
}
