package check

import (
	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
)

const (
	checkQuota  ops.Check = "quota"
	checkSubnet ops.Check = "subnet"
)

// azureChecks predict whether Azure will accept the change. Those that count a resource use the peak of the change.
var azureChecks = []check{
	{
		name: checkQuota, needs: sources(facts.Sizes, facts.Quotas), alsoReads: sources(facts.Machines), applies: grows, judge: judgeQuota,
		about:      "The vCPU quotas of the VM family and the region (for a spot pool, the spot quota) are enough for the peak of the change. If not, the plan offers the largest count or `--surge` that fits, and [comparable sizes](sizes.md#comparable-sizes) that have quota. Also warns if the quota is too small for the autoscaler's maximum.",
		figures:    headroom((*Subject).quotas, "vCPUs"),
		cannotKnow: "Whether Azure has the capacity, and how much quota others use in the meantime. A pool that failed during a rotation is counted as if it had all its machines.",
	},
	{
		name: "size", needs: sources(facts.Sizes), applies: func(s *Subject) bool { return len(s.newSizes()) > 0 }, judge: judgeSizes,
		about:      "A new VM size is offered to this subscription in the region, and in each of its zones. The sizes of a VirtualMachines pool have one architecture.",
		figures:    sizeFigures,
		cannotKnow: "Whether AKS forbids the size, and what has changed since the list of sizes was cached.",
	},
	{
		name: checkSubnet, alsoReads: sources(facts.Subnets, facts.Machines), applies: grows, judge: judgeSubnets,
		about:      "The pool's subnets have enough free addresses. Each node needs 1, plus max pods with flat Azure CNI. In a pod subnet, each node needs 16, or enough blocks for max pods with static block allocation.",
		figures:    headroom((*Subject).subnets, "addresses"),
		cannotKnow: "How many addresses a node takes from a pod subnet after its first 16, and how many others use in the meantime.",
	},
	{
		name: "pod-range", alsoReads: sources(facts.Machines), applies: func(s *Subject) bool { return s.hasPodRange() && grows(s) }, judge: judgePodRange,
		about:      "With overlay or kubenet, the pod range (pod CIDR) has a /24 for each node. With overlay, an autoscaled pool is counted at its maximum.",
		figures:    headroom((*Subject).podRange, "blocks of /24"),
		cannotKnow: "IPv6 ranges, and nodes that auto-provisioning adds in the meantime.",
	},
	{
		name: "outbound-ports", alsoReads: sources(facts.Machines), judge: judgePorts,
		applies: func(s *Subject) bool { return s.usesOutboundRules() && (grows(s) || s.raisesSurge()) },
		about:   "If each node gets a fixed number of outbound ports, the load balancer has enough at 64,000 ports per address. As Azure does, the check counts each pool at its autoscaler's maximum, plus its upgrade surge.",
		passed:  "The load balancer has enough outbound ports.", figures: headroom((*Subject).outboundPorts, "outbound ports"),
		cannotKnow: "How many ports the workloads use, and the size of an outbound prefix.",
	},
	{
		name: "limits", alsoReads: sources(facts.Machines), applies: func(s *Subject) bool { return grows(s) || creates(s) }, judge: judgeLimits,
		about:      "The cluster stays within its limits on pools and on nodes. The node limit is 5,000, or 1,000 in the Free tier, or 400 with kubenet. A pool has at most 1,000 nodes, including the surge of an upgrade.",
		figures:    headroom((*Subject).nodeLimits, "nodes"),
		cannotKnow: "Limits that Azure support has raised, and nodes that auto-provisioning adds in the meantime.",
	},
	{
		name: "version", applies: func(s *Subject) bool { return creates(s) || s.changesVersion() }, judge: judgeVersion,
		about:      "The pool is not newer than the control plane, nor more than three minor versions older.",
		figures:    versionFigures,
		cannotKnow: "Whether the control plane is upgraded in the meantime.",
	},
	{
		name: "patch", needs: sources(facts.PoolVersions), applies: createsAtPatch, judge: judgePatch,
		about:      "Azure still creates pools at the exact patch that the new pool asks for. If not, the plan offers the newest patch of that minor version. A removed patch that the control plane runs is only a warning.",
		cannotKnow: "Whether Azure removes the patch before a rotation creates its second pool.",
	},
	{
		name: Upgrade, alsoReads: sources(facts.Upgrades), applies: func(s *Subject) bool { return s.Plan.Has(ops.UpgradeImage) || s.changesVersion() }, judge: judgeUpgrade,
		about:      "Azure offers the version for this pool. Also reports a rotation, a deletion or a replacement whose first write makes Azure go on with an upgrade that failed.",
		cannotKnow: "Whether the workloads use APIs that the new version removes.",
	},
	{
		name: OSVersion, applies: changesImage, judge: judgeOSVersion,
		about:      "The OS SKU exists at the pool's Kubernetes version. Windows2019, for example, ends with 1.32.",
		cannotKnow: "Dates that Microsoft has changed since this release of akspool.",
	},
	{
		name: OSImage, alsoReads: sources(facts.Sizes), applies: func(s *Subject) bool { return changesImage(s) && hasImageOptions(s.newNodes()) }, judge: judgeImage,
		about:      "Azure has a node image with this combination of OS SKU, FIPS, secure boot, vTPM and artifact streaming, for this VM size.",
		cannotKnow: "Whether the workloads run on that image, and whether the nodes' drivers are signed for secure boot.",
	},
	{
		name: "snapshot", alsoReads: sources(facts.PoolSnapshot), applies: usesSnapshot, judge: judgeSnapshot,
		about:      "The pool snapshot exists, and the pool has its VM family, OS type, OS SKU, FIPS setting and Kubernetes version. If not, the plan offers the latest image instead.",
		cannotKnow: "Whether the pool snapshot's image has passed Azure's limit of 90 days.",
	},
	{
		name: "gateway", applies: func(s *Subject) bool { return s.gateway() != nil }, judge: judgeGateway,
		about:      "A Gateway pool has no more nodes than its public IP prefix has addresses. Warns that egress ends if the pool is deleted, stopped or scaled to zero.",
		cannotKnow: "Which StaticGatewayConfigurations name the pool, whether the cluster has Static Egress Gateway switched on, and whether an upgrade's extra nodes need addresses of the prefix.",
	},
	{
		name: "os-disk", needs: sources(facts.Sizes), judge: withSize(judgeDisk),
		applies:    func(s *Subject) bool { return creates(s) && s.created.Spec.Text(props.DiskType) == "Ephemeral" },
		about:      "An ephemeral OS disk fits on the local disk of the VM size. akspool never changes the disk type unless you ask.",
		cannotKnow: "Whether the disk's size was chosen or was the old size's default.",
	},
	{
		name: "architecture", needs: sources(facts.Sizes), applies: creates, judge: withSize(judgeArchitecture),
		about:      "A change between amd64 and Arm64 needs consent.",
		passed:     "The processor architecture stays the same.",
		cannotKnow: "Which architectures the container images support.",
	},
	{
		name: "gpu-profile", needs: sources(facts.Sizes), applies: func(s *Subject) bool { return creates(s) && hasGPUProfile(*s.created) }, judge: withSize(judgeGPU),
		about:      "A pool with a GPU profile has a VM size with GPUs. A pool with a GPU instance profile has a size whose GPUs can be partitioned.",
		cannotKnow: "GPU models newer than the A100, H100, H200 and B200.",
	},
	{
		name: "encryption-at-host", needs: sources(facts.Sizes), judge: withSize(judgeEncryption),
		applies:    func(s *Subject) bool { return creates(s) && s.created.Spec.Bool(props.EncryptionAtHost) },
		about:      "The size supports encryption at host.",
		cannotKnow: "Whether the subscription has the feature registered.",
	},
	{
		name: "system-size", alsoReads: sources(facts.Sizes), judge: judgeSystemSize,
		applies: func(s *Subject) bool {
			return s.To != nil && s.To.System() && (creates(s) || !s.From.System() || s.To.Count < s.From.Count)
		},
		about:      "Warns of a System pool with a B-series size, under 4 vCPUs or 4 GiB, or a single node.",
		passed:     "The System pool meets Azure's requirements for its VM size and its count.",
		cannotKnow: "Which of these Azure enforces.",
	},
}

// Plans refer to these checks.
const (
	Upgrade   ops.Check = "upgrade"
	OSVersion ops.Check = "os-version"
	OSImage   ops.Check = "os-image"
)
