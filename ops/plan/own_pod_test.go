package plan_test

import (
	"slices"
	"testing"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/wire"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/wiretest"
)

var hostsAkspool = estate.Of(manifest.Pod("tools/akspool", manifest.OnNode("apps/0"), manifest.Tolerates("known")),
	estate.Pool("other", "D4s_v5", 2), estate.Pool("win", "D4s_v5", 1, estate.Windows), estate.Pool("apps", "D4s_v5", 3))

func (r workloadRig) from(self ops.Self) workloadRig {
	r.engine = wiretest.Engine(r.T, r.world, func(s *wire.Settings) { s.Engine.Self = self })
	return r
}

func endsOwnPod(p ops.Plan) bool {
	return slices.ContainsFunc(p.Blockers(), func(f ops.Finding) bool { return f.Check == check.OwnPod })
}

func TestNoChangeEndsAkspoolsOwnPod(t *testing.T) {
	withWorkloads(t, "by kind of change", hostsAkspool, func(r workloadRig) {
		machines := r.world.Main().Machines("apps")
		own, neighbour := []string{machines[0].Name}, []string{machines[1].Name}
		undrained := ops.DrainOptions{None: true}
		tainting := func(taint string) ops.Change {
			return ops.Change{Kind: ops.Update, Edits: props.Edits{props.Set(props.Taints, []string{taint})}}
		}
		for _, self := range []ops.Self{{Pod: "akspool"}, {Pod: "akspool", Node: own[0]}} {
			r := r.from(self)
			for ends, changes := range map[bool][]ops.Change{
				true: {
					r.rotation("D8s_v5"), r.renaming("D8s_v5"), scaleTo(2), tainting("new=a:NoExecute"),
					{Kind: ops.Delete}, {Kind: ops.Delete, Drain: undrained}, {Kind: ops.Stop}, {Kind: ops.Stop, Drain: undrained}, {Kind: ops.Upgrade, ImageOnly: true},
					{Kind: ops.DrainNodes, Nodes: own}, {Kind: ops.RemoveNodes, Nodes: own}, {Kind: ops.RemoveNodes, Nodes: own, Drain: undrained},
				},
				false: {
					scaleTo(4), tainting("new=a:NoSchedule"), tainting("known=a:NoExecute"),
					{Kind: ops.Cordon, Nodes: own}, {Kind: ops.DrainNodes, Nodes: neighbour}, {Kind: ops.RemoveNodes, Nodes: neighbour, Drain: undrained},
				},
			} {
				for _, change := range changes {
					if p := r.plan(change, check.OwnPod, ops.CheckBarePod); endsOwnPod(p) != ends {
						r.Errorf("%+v, %s: %+v", self, p.Change.Command(), p.Findings)
					}
				}
			}
			r.pool = "other"
			r.passes(r.plan(r.rotation("D8s_v5")), check.OwnPod)
		}
	})
	withWorkloads(t, "by what is known of the pod", hostsAkspool, func(r workloadRig) {
		node := r.world.Main().Machines("apps")[0].Name
		for self, ends := range map[ops.Self]bool{
			{Pod: "akspool", Namespace: "tools"}:     true,
			{Pod: "a-host-name", Node: node}:         true,
			{}:                                       false,
			{Pod: "akspool", Namespace: "elsewhere"}: false,
			{Pod: "akspool", Node: "aks-apps-00000000-vmss000000"}:  false,
			{Pod: "akspool", Node: node, UID: "that-of-a-namesake"}: false,
		} {
			if p := r.from(self).plan(r.rotation("D8s_v5")); endsOwnPod(p) != ends {
				r.Errorf("%+v: %+v", self, p.Findings)
			}
		}
		r.pool = "win" // every cluster has a node of this name
		r.passes(r.from(ops.Self{Pod: "akspool", Node: r.world.Main().Machines("win")[0].Name}).plan(ops.Change{Kind: ops.Delete}), check.OwnPod)
	})
	withWorkloads(t, "planned elsewhere", hostsAkspool, func(r workloadRig) {
		p := r.plan(r.rotation("D8s_v5"), ops.CheckBarePod)
		if _, err := r.from(ops.Self{Pod: "akspool"}).engine.Apply(r.Context(), approval.Of(p, "")); !errs.Is(err, errs.Refused) {
			r.Errorf("got %v", err)
		}
		r.world.AssertNoWrites()
	})
}
