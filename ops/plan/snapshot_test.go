package plan_test

import (
	"fmt"
	"testing"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/facts"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

func onSnapshot(kind ops.ChangeKind, name string, flags ...string) ops.Change {
	return ask(kind, "", append(flags, "name="+name)...)
}

func fromSnapshot(name string) estate.Props {
	return estate.Props{"creationData": estate.Props{"sourceResourceId": mainID.SnapshotID(name)}}
}

func (o operator) snapshots() []ops.PoolSnapshot {
	o.Helper()
	all, err := engine.Read(o.Context(), o.engine, facts.PoolSnapshots, ops.Cluster{ID: mainID}, "").Result()
	if err != nil {
		o.Fatal(err)
	}
	return all
}

func TestASnapshotFromItsCreationToItsDeletion(t *testing.T) {
	tested := estate.Pool("tested", "D4s_v5", 1, estate.AzureLinux, at("1.33.3"))
	story(t, "create, use, tag and delete", ample, pools(tested, estate.Pool("apps", "D8s_v5", 1, estate.AzureLinux, at("1.32.7")), estate.MixedPool("mixed")), func(o operator) {
		create, use := ask(ops.CreateSnapshot, "tested", "name=good", "tags=stage=new"), "snapshot-id="+mainID.SnapshotID("good")
		image := "nodeImageVersion=" + o.cluster.Pool("tested").Get("nodeImageVersion").Str
		o.blocked(ask(ops.Add, "more", use), "snapshot", "there is no snapshot")
		o.do(create)
		o.blocked(create, "state", "already has a snapshot good")
		o.blocked(ask(ops.CreateSnapshot, "mixed", "name=vms"), "state", "scale sets")
		o.invalid(ask(ops.CreateSnapshot, "tested", "name=a/b"), "letters, digits")

		o.do(ask(ops.Add, "more", use))
		o.has("more", image, "osSKU=AzureLinux", "currentOrchestratorVersion=1.33.3")
		o.do(ask(ops.Upgrade, "apps", use))
		o.has("apps", image, "currentOrchestratorVersion=1.33.3")
		o.nothingToDo(ask(ops.Upgrade, "apps", use))
		o.blocked(ask(ops.Upgrade, "system", use), "state", "older than")

		o.do(onSnapshot(ops.TagSnapshot, "GOOD", "tags=stage=approved"))
		if all := o.snapshots(); len(all) != 1 || all[0].Tags["stage"] != "approved" || all[0].SourcePool() != "aks-main/tested" {
			o.Errorf("%+v", all)
		}
		o.blocked(onSnapshot(ops.DeleteSnapshot, "god"), "state", "Did you mean good?")
		p := o.plan(onSnapshot(ops.DeleteSnapshot, "good"))
		o.notes(p, "Pool more was made from it")
		if o.apply(p); len(o.snapshots()) > 0 || p.TypeToConfirm != "good" {
			o.Errorf("%+v is left", o.snapshots())
		}
		o.do(o.offer(o.blocked(ask(ops.Rotate, "more", "max-pods=50"), "snapshot", "there is no snapshot").Offers, "latest image"))
	})
	newer := arm.Snapshot{ID: mainID.SnapshotID("next"), Pool: "/other/managedClusters/other/agentPools/p", Version: "1.33.5", Image: "AKSUbuntu-2204gen2containerd-202601.21.0", OSSKU: "Ubuntu", Size: "Standard_D2s_v5"}
	story(t, "another cluster's", arm.Settings{Versions: arm.Versions{Snapshots: []arm.Snapshot{newer}}}, pools(threeApps), func(o operator) {
		o.invalid(ask(ops.Upgrade, "apps", "snapshot-id="), "needs a value")
		o.world.Inject(sim.Fault{Path: "/upgradeNodeImageVersion", Times: 1, Drop: true, CarriedOut: true})
		o.do(ask(ops.Upgrade, "apps", "snapshot-id="+newer.ID, "node-image-only"))
		o.has("apps", "nodeImageVersion="+newer.Image)
		o.do(ask(ops.Upgrade, "apps"))
		o.blocked(ask(ops.Upgrade, "apps", "snapshot-id="+newer.ID), "snapshot", "older than the pool's")
		o.blocked(onSnapshot(ops.DeleteSnapshot, "next"), "state", "in another cluster")
	})
}

func TestASnapshotIsNotCarriedPastWhatItFixes(t *testing.T) {
	cluster := pools(threeApps.With(at("1.32.7"), fromSnapshot("old")))
	story(t, "a copy", ample, cluster, func(o operator) {
		for i, flag := range []string{"node-vm-size=NC4as_T4_v3", "os-sku=AzureLinux", "enable-fips-image=true", "kubernetes-version=1.33.5"} {
			o.blocked(ask(ops.Rotate, "apps", flag), "snapshot", `--snapshot-id ""`)
			add := ask(ops.Add, fmt.Sprint("copy", i), "like=apps", "node-count=1", flag)
			o.forced(add, "snapshot", "snapshot")
			o.do(o.offer(o.blocked(add, "snapshot").Offers, "latest image"))
		}
		o.do(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"))
		o.has("apps", "creationData.sourceResourceId="+mainID.SnapshotID("old"))
	})
	for name, change := range map[string]ops.Change{"an upgrade": ask(ops.Upgrade, "apps", "kubernetes-version=1.33"), "another OS": ask(ops.Update, "apps", "os-sku=AzureLinux")} {
		story(t, name, ample, cluster, func(o operator) {
			p := o.plan(change)
			o.notes(p, "no longer get the image of snapshot old")
			o.apply(p)
			o.holds(o.sent("apps")[0], "creationData=")
		})
	}
}
