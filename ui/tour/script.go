package tour

// The script is written for the demo with this incident and this clock.
const (
	Scenario = "quota"
	Speed    = 60
)

// What the screens show. No pattern names a key, since the configuration can change those.
const (
	onClusters = `CLUSTER +.*HEALTH`
	onPools    = `POOL +MODE`
	onAllPools = `› all pools`
	onSizes    = `› VM size`
	onRollout  = `› rollout plan`
	blocked    = `▌.*✗ blocked`
	ready      = `✓ Ready`
	running    = `◐ running`
	done       = `✓ done · `
	confirming = `Type .+ to confirm`
)

// selected matches the selected row of a list or a form by its first words.
func selected(name string) string { return `▌ ` + name + ` ` }

var script = []chapter{
	{"Clusters and pools", []step{
		{on: `shop-prod-weu .*Failing`, say: "These clusters are simulated, and a minute in them takes a second.", press: "up", until: selected("shop-prod-weu")},
		{on: selected("shop-prod-weu"), press: "open"},
		{on: onPools, say: "This one has seven pools, with general, memory, GPU and Spot VMs.", press: "down", until: selected("data")},
		{on: selected("data"), press: "details"},
		{on: `Zones +1,2,3`, say: "The pool data is spread over three zones.", press: "back"},
		{on: onPools, press: "down", until: selected("win")},
		{on: `OS +Windows`, say: "The pool win runs Windows."},
	}},
	{"Scale", []step{
		{on: selected("win"), doing: "Scale the pool win from two nodes to three.", press: "scale"},
		{on: selected("Node count"), text: "3"},
		{on: `Scale win`, press: "review"},
		{on: ready, say: "Every change first shows its plan: the checks, the steps and the cost.", press: "apply"},
		{on: `› progress`, doing: "The run ends when the new node is Ready in Kubernetes."},
		{on: done, read: true, press: "back"},
	}},
	{"Autoscaler", []step{
		{on: onPools, doing: "Switch on the autoscaler of the pool data, with up to six nodes.", press: "up", until: selected("data")},
		{on: selected("data"), press: "autoscaler"},
		{on: `Autoscale data`, press: "down", until: selected("Maximum")},
		{on: selected("Maximum"), text: "6"},
		{on: `Autoscale data`, press: "review"},
		{on: ready, say: "The plan has checked the quota and the IP addresses for six nodes.", press: "apply"},
		{on: done, press: "back"},
	}},
	{"New pool", []step{
		{on: onPools, doing: "Add a pool named batch.", press: "new"},
		{on: selected("Name"), text: "batch"},
		{on: `Add batch`, press: "down", until: selected("VM size")},
		{on: selected("VM size"), press: "open"},
		{on: onSizes, say: "Each VM size shows its zones, its price and the quota that is left.", text: "E4s_v5"},
		{on: selected("Standard_E4s_v5"), press: "open"},
		{on: `Add batch`, press: "review"},
		{on: ready, press: "apply"},
		{on: `› progress`, press: "back"},
	}},
	{"Incident", []step{
		{on: onPools, doing: "Meanwhile, the pool apps cannot grow and has Pending pods. Why?", press: "up", until: selected("apps")},
		{on: selected("apps"), read: true, press: "why"},
		{on: `no vCPU quota`, say: "The cause is the vCPU quota. The fix is a pool of another VM family.", press: "open"},
		{on: ready, press: "apply"},
		{on: `› progress`, doing: "The Pending pods start on the new pool."},
		{on: done, read: true, press: "back"},
		{on: `› why apps`, press: "back"},
		{on: `apps .*Healthy`, say: "The pool apps is healthy again."},
	}},
	{"Cheaper size", []step{
		{on: onPools, doing: "Is the pool workers larger than it needs to be?", press: "down", until: selected("workers")},
		{on: selected("workers"), press: "rightsize"},
		{on: `▌.*D4as_v5`, say: "A week of metrics shows that smaller VMs hold its pods for less money.", press: "open"},
	}},
	{"Rotation", []step{
		{on: ready, say: "A new VM size needs a rotation, which moves the pods to new nodes.", press: "rehearse"},
		{on: `REHEARSAL on`, doing: "Rehearse it first, on a simulated copy of the cluster."},
		{on: `REHEARSAL on`, read: true, press: "open", until: `would be done`},
		{on: `would be done`, say: "The copy shows the time, the quota and how far each workload drops.", press: "back"},
		{on: ready, doing: "Now apply the real plan.", press: "apply"},
		{on: confirming, text: "workers"},
		{on: confirming, press: "confirm"},
		{on: running, doing: "The new nodes come first. Then the tour interrupts the drain."},
		{on: `[1-9] of \d nodes drained`, press: "pause"},
		{on: `■ paused`, say: "The state is in the pool's tags, so anyone can resume or roll back.", press: "resume"},
		{on: ready, say: "Resume it. The plan has only the steps that are left.", press: "apply"},
		{on: confirming, text: "workers"},
		{on: confirming, press: "confirm"},
		{on: running + `|` + done, doing: "After each node, akspool waits until the workloads have recovered."},
		{on: `past the point of no return|` + done, doing: "The pods move once more, to a new pool that has the original name."},
		{on: done, say: "The result shows what happened to each workload.", press: "back"},
		{on: `› right-size workers`, press: "back"},
		{on: onPools, press: "back"},
	}},
	{"Rollout", []step{
		{on: onClusters, doing: "Find the pools in all clusters that still use a Dv3 size.", press: "all-pools"},
		{on: onAllPools, press: "filter"},
		{on: onAllPools, text: "size:Dv3"},
		{on: onAllPools, press: "keep-filter"},
		{on: onAllPools, press: "mark-all"},
		{on: `pools marked`, doing: "Rotate them all to the Dsv5 series, with staging as the first wave.", press: "rotate"},
		{on: selected("VM series"), text: "Dsv5"},
		{on: selected("VM series"), press: "down"},
		{on: selected("Waves"), text: "*-staging"},
		{on: selected("Waves"), press: "review"},
		{on: `3 blocked`, say: "Each pool has its own plan. Three are blocked, so leave them out.", press: "top"},
		{on: onRollout, press: "down", until: blocked},
		{on: blocked, press: "leave-out"},
		{on: onRollout, press: "down", until: blocked},
		{on: blocked, press: "leave-out"},
		{on: onRollout, press: "down", until: blocked},
		{on: blocked, press: "leave-out"},
		{on: ready, press: "apply"},
		{on: confirming, text: "3 pools"},
		{on: confirming, press: "confirm"},
		{on: `▌.*shop-staging .*running`, say: "Staging goes first. The others wait until its workloads are healthy.", press: "open"},
		{on: `› progress`, say: "Each pool has an ordinary rotation, which respects disruption budgets."},
		{on: `past the point of no return|` + done, read: true, press: "back"},
		{on: `wave 1`, doing: "The board follows every pool, and checks health between the waves."},
		{on: `✓ wave 1`, doing: "The second wave rotates its clusters side by side."},
		{on: done},
	}},
}
