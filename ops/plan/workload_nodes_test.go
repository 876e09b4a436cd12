package plan_test

import (
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestSelectorsAreJudgedByTheLabelsOfTheNewNodes(t *testing.T) {
	selecting := func(label, value string, traits ...estate.Props) estate.Cluster {
		return estate.Of(manifest.Deployment("web", 2, manifest.Selects("kubernetes.azure.com/"+label, value)), estate.Pool("apps", "D4s_v5", 2, traits...))
	}
	for _, c := range []struct {
		label, value string
		pool         estate.Props
		size         string
		edits        props.Edits
		fits         bool
	}{
		{label: "sku-cpu", value: "4", size: "D8s_v5"},
		{label: "sku-cpu", value: "4", size: "E4s_v5", fits: true},
		{label: "sku-memory", value: "16384", size: "E4s_v5"},
		{label: "priority", value: "regular", size: "D8s_v5", fits: true},
		{label: "os-sku", value: "Ubuntu", size: "D8s_v5", edits: props.Edits{props.Set(props.OSSKU, "Ubuntu2404")}, fits: true},
		{label: "os-sku-effective", value: "Ubuntu2204", size: "D8s_v5", edits: props.Edits{props.Set(props.OSSKU, "Ubuntu2404")}},
		{label: "os-sku-effective", value: "Ubuntu2204", size: "D8s_v5", edits: props.Edits{props.Set(props.OSSKU, "Ubuntu2204")}, fits: true},
		{label: "os-sku-requested", value: "Ubuntu", size: "D8s_v5", edits: props.Edits{props.Set(props.OSSKU, "Ubuntu2204")}},
		{label: "fips_enabled", value: "true", pool: estate.Props{"enableFIPS": true}, size: "D8s_v5", edits: props.Edits{props.Set(props.FIPS, false)}},
	} {
		withWorkloads(t, c.label, selecting(c.label, c.value, c.pool), func(r workloadRig) {
			change := r.renaming(c.size, c.edits...)
			if c.fits {
				r.passes(r.plan(change), ops.CheckPodFit)
				r.succeeds(r.plan(change))
				return
			}
			r.finds(r.plan(change), ops.CheckPodFit, ops.Blocker, c.label)
			r.strands(change, "web")
		})
	}
	withWorkloads(t, "storageprofile", selecting("storageprofile", "managed", estate.Props{"osDiskType": "Managed"}), func(r workloadRig) {
		r.finds(r.plan(r.renaming("D8s_v5")), ops.CheckPodFit, ops.Unknown, "storageprofile")
	})
}

func TestAutoProvisionedNodesAreRoomForPods(t *testing.T) {
	cluster := func(replicas int) estate.Cluster {
		objects := manifest.Deployment("web", replicas, manifest.Requests("1", "1Gi")) + manifest.AutoProvisionedNode("aks-default-x7k2p", "default")
		return estate.Of(objects, estate.Pool("apps", "D4s_v5", 1)).With(estate.Props{"nodeProvisioningProfile": estate.Props{"mode": "Auto"}})
	}
	withWorkloads(t, "enough", cluster(3), func(r workloadRig) {
		p := r.plan(drainingTo(0))
		if r.passes(p, ops.CheckPodFit); !strings.Contains(strings.Join(p.Notes, " "), "auto-provisioning") {
			r.Errorf("the notes are %q", p.Notes)
		}
		r.succeeds(p)
	})
	withWorkloads(t, "too little", cluster(5), func(r workloadRig) {
		for check, change := range map[ops.Check]ops.Change{ops.CheckPodFit: {Kind: ops.Delete}, "stranded-pods": scaleTo(0)} {
			if f := r.finds(r.plan(change), check, ops.Blocker, "pool default"); !strings.Contains(f.Fix, "Azure may supply a node") {
				r.Errorf("the fix is %q", f.Fix)
			}
		}
	})
}

func TestAReimageThatChangesLabelsIsCheckedForSelectors(t *testing.T) {
	cluster := func(label, value string, pool estate.Props, others ...estate.Props) estate.Cluster {
		selects := manifest.Selects("kubernetes.azure.com/"+label, value)
		return estate.Of(manifest.Deployment("web", 2, selects)+manifest.DaemonSet("agent", selects), append(others, estate.Pool("apps", "D4s_v5", 2, pool))...)
	}
	update := func(edit props.Edit) ops.Change {
		return ops.Change{Kind: ops.Update, Edits: props.Edits{edit}}
	}
	withWorkloads(t, "OS SKU", cluster("os-sku", "Ubuntu", nil), func(r workloadRig) {
		r.names(r.finds(r.plan(update(props.Set(props.OSSKU, "AzureLinux"))), "stranded-pods", ops.Blocker, "os-sku=Ubuntu"), "default/web")
		r.passes(r.plan(update(props.Set(props.OSSKU, "Ubuntu2404"))), "stranded-pods", "idle-selector")
		r.run(r.plan(update(props.Set(props.OSSKU, "AzureLinux")), "stranded-pods"))
		r.leavesPending("web")
	})
	withWorkloads(t, "FIPS", cluster("fips_enabled", "true", estate.Props{"enableFIPS": true}), func(r workloadRig) {
		p := r.plan(update(props.Set(props.FIPS, false)))
		r.finds(p, "stranded-pods", ops.Blocker, "fips_enabled=true")
		r.finds(p, "idle-selector", ops.Warning, "DaemonSet default/agent")
	})
	withWorkloads(t, "another pool takes them", cluster("os-sku", "Ubuntu", nil, estate.Pool("other", "D4s_v5", 1)), func(r workloadRig) {
		r.passes(r.plan(update(props.Set(props.OSSKU, "AzureLinux"))), "stranded-pods")
		r.succeeds(r.plan(update(props.Set(props.OSSKU, "AzureLinux"))))
	})
}

func TestAnUpgradeWithoutSurgeNeedsRoomOnTheOtherNodes(t *testing.T) {
	cluster := func(replicas int) estate.Cluster {
		settings := estate.Props{"orchestratorVersion": "1.32.4", "upgradeSettings": estate.Props{"maxSurge": "0", "maxUnavailable": "1"}}
		return estate.Of(manifest.Deployment("web", replicas, manifest.Requests("1", "1Gi")), estate.Pool("apps", "D4s_v5", 2, settings))
	}
	upgrade := ops.Change{Kind: ops.Upgrade, Edits: props.Edits{props.Set(props.Version, "1.33.5")}}
	withWorkloads(t, "full", cluster(5), func(r workloadRig) {
		r.finds(r.plan(upgrade), "stranded-pods", ops.Warning, "no surge node", "default/web")
	})
	withWorkloads(t, "half empty", cluster(3), func(r workloadRig) { r.passes(r.plan(upgrade), "stranded-pods") })
}
