package audit

import (
	"fmt"

	"akspool/ops/facts"
)

const (
	learn       = "https://learn.microsoft.com/azure/aks/"
	systemPools = learn + "use-system-pools"
)

func needs(sources ...facts.AnySource) []facts.AnySource { return sources }

// Rules are in the order of the manual.
var Rules = []*Rule{
	{
		Name: "kubernetes-support", judge: kubernetesSupport, Needs: needs(facts.Releases), Source: learn + "supported-kubernetes-versions",
		Checks: fmt.Sprintf("The control plane or a pool runs a Kubernetes version that the cluster's support plan no longer covers, or covers for at most %d more days.", supportWarningDays),
	},
	{
		Name: "version-skew", judge: versionSkew, Source: learn + "upgrade-aks-control-plane",
		Checks: "A pool is two or more minor versions behind the control plane. At three, it blocks the control plane's next upgrade.",
	},
	{
		Name: "node-image", judge: oldImages, Source: learn + "support-policies",
		Checks: "A pool's node image is older than AKS supports, going by the date in its name.",
	},
	{
		Name: "os-retirement", judge: retiringSystems, Source: learn + "upgrade-os-version",
		Checks: "The operating system in a pool's node image is out of support, or will be within a year.",
	},
	{
		Name: "size-retirement", judge: retiringSizes, Needs: needs(facts.Sizes, facts.Quotas),
		Source: "https://learn.microsoft.com/azure/virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions",
		Checks: "A pool has a VM size of a series that Azure has retired, or has announced that it will retire.",
	},
	{
		Name: "system-one-node", judge: singleSystemNode, Source: systemPools,
		Checks: "The System pools have one node in all, or the autoscaler may shrink them to one.",
	},
	{
		Name: "system-burstable", judge: burstableSystemPools, Needs: needs(facts.Sizes, facts.Quotas), Source: systemPools,
		Checks: "A System pool has a VM size of the B series.",
	},
	{
		Name: "one-zone", judge: singleZones, Needs: needs(facts.Sizes), Source: learn + "reliability-availability-zones-configure",
		Checks: "A pool is in one availability zone or none, in a region that has three, and no pool like it is in another zone.",
	},
	{
		Name: "autoscaler-quota", judge: quotaLimits, Joint: true, Needs: needs(facts.Sizes, facts.Quotas), Source: learn + "quotas-skus-regions",
		Checks: "A vCPU quota is too small for a pool's maximum, alone or together with the other autoscaled pools that share the quota.",
	},
	{
		Name: "autoscaler-subnet", judge: subnetLimits, Joint: true, Needs: needs(facts.Networks), Source: learn + "concepts-network-ip-address-planning",
		Checks: "A subnet or the pod range is too small for a pool's maximum, alone or together with the other autoscaled pools in it.",
	},
	{
		Name: "blocking-budget", judge: blockingBudgets, Needs: needs(facts.Kubernetes), Source: learn + "upgrade-options",
		Checks: "A pod disruption budget allows no eviction even when all its pods are healthy, or a pod has more than one budget.",
	},
	{
		Name: "empty-pool", judge: emptyPools, Needs: needs(facts.Kubernetes), Source: learn + "scale-cluster",
		Checks: "A User pool keeps nodes that run only DaemonSet pods, and its autoscaler may not remove them.",
	},
	{
		Name: "unfinished-rotation", judge: unfinishedRotations, Needs: needs(facts.Lease), Source: learn + "resize-node-pool",
		Checks: "A rotation or a deletion that akspool began is unfinished, and nobody is running it.",
	},
	{
		Name: "leftover-pool", judge: leftoverPools, Source: learn + "resize-node-pool",
		Checks: "A pool looks like the temporary pool of an interrupted Terraform rotation, or has rotation tags that belong to no rotation.",
	},
	{
		Name: "leftover-node", judge: leftoverNodes, Needs: needs(facts.Kubernetes), Source: "https://kubernetes.io/docs/tasks/administer-cluster/safely-drain-node/",
		Checks: "A node was left by an interrupted drain, was quarantined by an upgrade, or is healthy and has been cordoned for more than a day.",
	},
}
