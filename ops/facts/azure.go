package facts

import (
	"path"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/window"
)

// Machines are the VMs of the pool that is the key.
var Machines = declare(Source[[]ops.Machine]{
	Name: "machines", Phrase: func(pool string) string { return "the machines of " + pool },
	Lost:   "finding machines that never joined, and verifying that a pool is empty before it is deleted",
	Rights: []Right{{Action: poolAction + "machines/read", Scope: OnCluster}},
})

// Upgrades are the versions and the image that Azure offers for the pool that is the key.
var Upgrades = declare(Source[ops.Upgrades]{
	Name: "available upgrades", Lost: "the list of upgrades",
	Rights: []Right{{Action: poolAction + "upgradeProfiles/read", Scope: OnCluster}},
})

// PoolVersions are the Kubernetes versions at which Azure creates pools in the cluster.
var PoolVersions = declare(Source[[]string]{
	Name: "versions for new pools", Lost: "the check that a patch has not been removed",
	Rights: []Right{{Action: clusterAction + "availableAgentPoolVersions/read", Scope: OnCluster}},
})

// PoolSnapshots are those of the cluster's subscription.
var PoolSnapshots = declare(Source[[]ops.PoolSnapshot]{
	Name: "pool snapshots", Lost: "listing, checking and upgrading to pool snapshots",
	Rights: []Right{{Action: snapshotAction + "read", Scope: OnSubscription}},
})

// PoolSnapshot is the one whose ID is the key, in any subscription. It is nil if Azure says that there is none.
var PoolSnapshot = declare(Source[*ops.PoolSnapshot]{Name: "pool snapshot", Phrase: func(id string) string { return "snapshot " + path.Base(id) }})

// Maintenance are the cluster's maintenance configurations.
var Maintenance = declare(Source[[]window.Maintenance]{
	Name: "maintenance windows", Lost: "holding a rollout to the cluster's maintenance window",
	Rights: []Right{{Action: clusterAction + "maintenanceConfigurations/read", Scope: OnCluster}},
})

// Pools are the pool resources themselves. Unlike their copies in the cluster, they say why a pool has failed.
var Pools = declare(Source[[]ops.Pool]{Name: "list of pools"})

// Sizes is the region's catalogue of VM sizes. It is cached because Azure's reply is megabytes long.
var Sizes = declare(Source[ops.Sizes]{
	Name: "VM sizes", Timeout: 2 * DefaultTimeout, Probes: once,
	Lost:   "the size picker, and the checks of sizes, zones and pod fit",
	Rights: []Right{{Action: "Microsoft.Compute/skus/read", Scope: OnSubscription}},
	Cache: &Cache[ops.Sizes]{
		Name:  "sizes",
		Scope: func(r Request) string { return r.Cluster.ID.Subscription + "-" + r.Cluster.Location },
		MaxAge: func(sizes ops.Sizes, r Request) time.Duration {
			wanted := r.Change.Edits.Spec().Text(props.VMSize)
			size, listed := sizes.Find(wanted)
			if len(sizes) == 0 || wanted != "" && (!listed || size.Restricted || len(size.RestrictedZones) > 0) {
				return time.Minute // a restriction may have been lifted
			}
			return 24 * time.Hour
		},
	},
})

// Quotas are the subscription's vCPU limits in the cluster's region.
var Quotas = declare(Source[ops.Quotas]{
	Name: "quota", Lost: "the quota check", Probes: once,
	Rights: []Right{{Action: "Microsoft.Compute/locations/usages/read", Scope: OnSubscription}},
})

// Subnets are the address counts of the subnet whose lower-case ID is the key. The subnet that AKS made has the empty key.
var Subnets = declare(Source[ops.SubnetUsage]{
	Name: "subnets", Lost: "the subnet check",
	Phrase: func(id string) string {
		if id == "" {
			return "the cluster's subnet"
		}
		return "subnet " + path.Base(id)
	},
	Rights: []Right{
		{Action: "Microsoft.Network/virtualNetworks/usages/read", Scope: OnNetwork},
		{Action: "Microsoft.Network/virtualNetworks/read", Scope: OnNetwork, For: "the subnet check on a network that AKS made"},
	},
	Probes: func(c ops.Cluster) []string { return seq.Distinct(seq.Map(c.Pools, NodeSubnet)) },
})

func NodeSubnet(p ops.Pool) string { return strings.ToLower(p.Spec.Text(props.Subnet)) }

// Activity is the recent failures of the cluster and of its node resource group.
var Activity = declare(Source[[]ops.Activity]{
	Name: "activity log", Lost: "the activity log in a diagnosis and in a timeline", Probes: once,
	Rights: []Right{{Action: "Microsoft.Insights/eventtypes/values/read", Scope: OnSubscription}},
})

// Operations are those in the activity log, newest first. The key is a LogKey.
var Operations = declare(Source[[]ops.LoggedOperation]{
	Name: "logged operations", Timeout: 3 * DefaultTimeout,
	Phrase: func(key string) string { return "the activity log of " + path.Dir(key) },
})

// LogKey names a resource group, and how far to look back.
func LogKey(group string, period time.Duration) string { return group + "/" + period.String() }

// MachineState is that of the VM whose resource ID or provider ID is the key.
var MachineState = declare(Source[ops.MachineState]{
	Name: "machine's state", Lost: "the state of a node's VM",
	Rights: []Right{
		{Action: "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/instanceView/read", Scope: OnSubscription},
		{Action: "Microsoft.Compute/virtualMachines/instanceView/read", Scope: OnSubscription, For: "the state of a VM that is in no scale set"},
	},
})

func once(ops.Cluster) []string { return []string{""} }
