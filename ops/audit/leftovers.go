package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// settling is how long a new pool may wait for its pods, and a drain may take, before either counts as abandoned.
const settling = time.Hour

func emptyPools(s *subject) []Finding {
	kube := facts.Kubernetes.Get(s.Set)
	if !kube.Known() {
		return nil
	}
	return s.eachPool(func(p ops.Pool) *Finding {
		nodes := ops.Running(kube.Value.NodesOf(p.Name))
		settled := slices.ContainsFunc(nodes, func(n *ops.Node) bool { return n.Ready && s.Now.Sub(n.Created) >= settling })
		if p.System() || p.Gateway() || p.Claimed || p.Stopped || p.State.Busy() || fewestNodes(p) == 0 || !settled || kube.Value.PodsOn(p.Name) > 0 ||
			awaited(kube.Value, p.Name) {
			return nil
		}
		f := &Finding{
			Severity: Low, Brief: txt.Plural(len(nodes), "empty node"), Fix: "If its workloads are gone, scale it to zero or delete it. If they come and go, let the autoscaler start from zero.",
			Message: fmt.Sprintf("Pool %s runs no pod but those of DaemonSets, and you pay for its %s.", p.Name, p.DescribeSizes()),
		}
		if p.Type == ops.ScaleSet {
			if !p.Autoscaler.On {
				f.Offers = append(f.Offers, s.resize(p, ops.SizeCount{}, "Scale "+p.Name+" to zero"))
			}
			fromZero := ops.Autoscaler{On: true, Max: p.MostNodes()}
			f.Offers = append(f.Offers, s.resize(p, ops.SizeCount{Autoscaler: fromZero}, fmt.Sprintf("Autoscale %s from 0 to %d", p.Name, fromZero.Max)))
		}
		f.Offers = append(f.Offers, s.offer(ops.Delete, p, "Delete "+p.Name))
		return f
	})
}

// awaited reports whether a Pending pod may run only in this pool. The pool is then empty because of a fault, which `why` explains.
func awaited(k *ops.Kube, pool string) bool {
	return slices.ContainsFunc(k.Unbound, func(p *ops.Pod) bool {
		admitting := seq.Filter(k.Nodes, func(n *ops.Node) bool { return fit.Admits(n, p.PodShape) })
		return p.Moves() && len(admitting) > 0 && !slices.ContainsFunc(admitting, func(n *ops.Node) bool { return n.Pool != pool })
	})
}

func unfinishedRotations(s *subject) (findings []Finding) {
	for _, r := range s.Cluster.Rotations() {
		pools := seq.Filter([]*ops.Pool{r.OriginalPool, r.TemporaryPool, r.FinalPool}, func(p *ops.Pool) bool { return p != nil })
		var runner ops.Reading[ops.Runner]
		// The tags alone show that it is unfinished, so it is no gap if the Lease is unreadable.
		if r.UsesLease() && !s.Cluster.Stopped && s.Optional(func() { runner = facts.Lease.At(s.Set, r.Pool) }) {
			continue
		}
		age, busy := s.Now.Sub(r.Started), slices.ContainsFunc(pools, func(p *ops.Pool) bool { return p.State.Busy() })
		if runner.Value.Live() || !runner.Known() && busy && age < 24*time.Hour {
			continue
		}
		noun, state := r.Goal.Noun(), "akspool has not seen whether anybody is running it."
		if runner.Known() {
			state = "Nobody is running it: " + strings.TrimRight(runner.Value.Describe(s.Now), ".") + "."
		}
		f := Finding{
			Severity: Medium, Pool: r.Pool, Brief: noun + " unfinished", Fix: "Resume it or roll it back.", Offers: r.Offers(s.Cluster.ID),
			Message: fmt.Sprintf("The %s of pool %s, which %s began %s ago, is unfinished. %s", noun, r.Pool, cmp.Or(r.By, "someone"), txt.Brief(age), state),
		}
		if len(f.Offers) == 1 {
			f.Fix = "Resume it."
		}
		if len(pools) > 1 {
			f.Message += " You pay for the pools " + strings.Join(seq.Map(pools, func(p *ops.Pool) string { return p.Name }), " and ") + " until it ends."
		}
		if p := r.OriginalPool; p != nil && r.Was.Autoscaler.On && !p.Autoscaler.On {
			f.Message += " The autoscaler of " + p.Name + " is off meanwhile."
		}
		findings = append(findings, f)
	}
	return findings
}

func leftoverPools(s *subject) []Finding {
	return s.eachPool(func(p ops.Pool) *Finding {
		if p.Claimed {
			return s.staleTags(p)
		}
		if p.State.Busy() || !check.NamedAsTemporary(p) {
			return nil
		}
		original, found := seq.Find(s.Cluster.Pools, func(other ops.Pool) bool {
			return slices.ContainsFunc(check.Leftovers(s.Cluster, other.Name), func(left ops.Pool) bool { return left.Name == p.Name })
		})
		if !found || original.State.Busy() {
			return nil
		}
		return &Finding{
			Severity: Low, Brief: "may be left from a rotation", Offers: []ops.Offer{s.offer(ops.Delete, p, "Drain and delete "+p.Name)},
			Source:  "https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster_node_pool",
			Message: fmt.Sprintf("Going by its name, pool %s (%s) may be left from an interrupted Terraform rotation of %s. akspool did not create it.", p.Name, p.DescribeSizes(), original.Name),
			Fix:     "If no apply is running and the pool is not needed, drain and delete it.",
		}
	})
}

func (s *subject) staleTags(p ops.Pool) *Finding {
	in, err := p.Intent()
	if err != nil {
		cause := errs.From(err)
		return &Finding{Severity: Medium, Brief: "unreadable rotation tags", Fix: cause.Fix, Message: "akspool refuses to change this pool, because " + cause.Message + "."}
	}
	if p.Name == in.NameOf(in.Role) {
		return nil // it is part of a rotation
	}
	remove := s.offer(ops.Update, p, "Remove the rotation tags from "+p.Name)
	own := p.OwnTags()
	stale := seq.Filter(slices.Sorted(maps.Keys(p.Spec.Pairs(props.Tags))), func(key string) bool { _, kept := own[key]; return !kept })
	remove.Change.Amendments = props.Amendments{{Path: props.Tags.Path, Remove: stale}}
	return &Finding{
		Severity: Low, Brief: "stale rotation tags", Fix: "Remove the tags.", Offers: []ops.Offer{remove},
		Message: fmt.Sprintf("Pool %s has the %s* tags of a %s of %s, in which it takes no part. They were probably copied with that pool's settings.",
			p.Name, ops.IntentTagPrefix, in.Goal.Noun(), txt.Clean(in.Pool)),
	}
}

// The ways in which a node is left over.
const (
	quarantined = "quarantined"
	halfDrained = "left by a drain"
	cordoned    = "left cordoned"
)

// leftAs is empty for a node that is in use, or that something is working on.
func (s *subject) leftAs(n *ops.Node) string {
	p, _ := s.Cluster.Pool(n.Pool)
	switch mark := n.DrainAnnotation; {
	case p.Claimed || p.State.Busy() || s.Cluster.State.Busy() || n.Deallocated || n.NodePool != "" || n.Pool == ops.HostedPool:
		return ""
	case n.Labels["kubernetes.azure.com/upgrade-status"] == "Quarantined":
		return quarantined
	case mark != nil:
		return halfDrained
	case n.Cordoned && n.Ready && len(n.Faults()) == 0 && slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool {
		return t.Key == corev1.TaintNodeUnschedulable && t.TimeAdded != nil && s.Now.Sub(t.TimeAdded.Time) > 24*time.Hour
	}):
		return cordoned
	}
	return ""
}

func leftoverNodes(s *subject) (findings []Finding) {
	kube := facts.Kubernetes.Get(s.Set)
	if !kube.Known() {
		return nil
	}
	left := seq.Filter(kube.Value.Nodes, func(n *ops.Node) bool { return s.leftAs(n) != "" })
	for _, nodes := range seq.Group(left, func(n *ops.Node) string { return n.Pool + "/" + s.leftAs(n) }) {
		names, how := ops.NodeNames(nodes), s.leftAs(nodes[0])
		which := txt.Enumerate(names, 3)
		offer := func(kind ops.ChangeKind, verb string) []ops.Offer {
			return []ops.Offer{{Label: verb + " " + which, Change: ops.Change{Kind: kind, Cluster: s.Cluster.ID, Pool: nodes[0].Pool, Nodes: names}}}
		}
		f := Finding{Severity: Low, Pool: nodes[0].Pool, Brief: txt.Plural(len(nodes), "node") + " " + how, Offers: offer(ops.Uncordon, "Uncordon")}
		switch how {
		case quarantined:
			f.Severity, f.Source, f.Offers = Medium, learn+"upgrade-options", offer(ops.RemoveNodes, "Drain and remove")
			f.Message = "An upgrade could not drain " + which + ". A quarantined node keeps its old version and takes no new pod, and you pay for it."
			f.Fix = "Relax the budget that blocked the drain, and then remove the nodes."
		case halfDrained:
			if slices.ContainsFunc(nodes, func(n *ops.Node) bool { return s.Now.Sub(n.DrainAnnotation.Began) < settling }) {
				continue // it may still be running
			}
			f.Severity, f.Message = Medium, "akspool began to drain "+which+" and did not finish, so the pool has less room for pods than you pay for."
			f.Fix = "Run the interrupted command again to finish it, or uncordon the nodes."
		default:
			f.Message = "For more than a day, no new pod could start on " + which + ". A node that is healthy and cordoned costs as much as any other."
			f.Fix = "Uncordon the nodes if whoever cordoned them is done, or remove them."
		}
		findings = append(findings, f)
	}
	return findings
}
