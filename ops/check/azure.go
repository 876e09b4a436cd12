package check

import (
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// azureChecks predict whether Azure will accept the change. Those that count a resource use the peak of the change.
var azureChecks = []check{
	{
		name: "quota", needs: sources(facts.Sizes, facts.Quotas), alsoReads: sources(facts.Machines), applies: grows, judge: judgeQuota,
		about:      "The vCPU quotas of the VM family and the region (for a spot pool, the spot quota) are enough for the peak of the change. If not, the plan offers the largest count or `--surge` that fits. Also warns if the quota is too small for the autoscaler's maximum.",
		cannotKnow: "Whether Azure has the capacity, and how much quota others use in the meantime. A pool that failed during a rotation is counted as if it had all its machines.",
	},
	{
		name: "size", needs: sources(facts.Sizes), applies: creates, judge: judgeSize,
		about:      "A new pool's VM size is offered to this subscription in the region, and in each of its zones.",
		cannotKnow: "Whether AKS or an Azure Policy forbids the size, and what has changed since the list of sizes was cached.",
	},
	{
		name: "subnet", alsoReads: sources(facts.Subnets, facts.Machines), applies: grows, judge: judgeSubnets,
		about:      "The pool's subnets have enough free addresses. Each node needs 1, plus max pods with flat Azure CNI. In a pod subnet, each node needs 16, or enough blocks for max pods with static block allocation.",
		cannotKnow: "How many addresses a node takes from a pod subnet after its first 16, and how many others use in the meantime.",
	},
	{
		name: "pod-range", alsoReads: sources(facts.Machines), applies: func(s *Subject) bool { return s.hasPodRange() && grows(s) }, judge: judgePodRange,
		about:      "With overlay or kubenet, the pod range (pod CIDR) has a /24 for each node. With overlay, an autoscaled pool is counted at its maximum.",
		cannotKnow: "IPv6 ranges, and nodes outside the pools.",
	},
	{
		name: "outbound-ports", alsoReads: sources(facts.Machines), applies: func(s *Subject) bool { return s.usesOutboundRules() && grows(s) }, judge: judgePorts,
		about:      "If each node gets a fixed number of outbound ports, the load balancer has enough for every node, at 64,000 ports per address. Warns if there are too few for the extra nodes of an upgrade.",
		cannotKnow: "How many ports the workloads use, and the size of an outbound prefix.",
	},
	{
		name: "limits", alsoReads: sources(facts.Machines), applies: func(s *Subject) bool { return grows(s) || creates(s) }, judge: judgeLimits,
		about:      "The cluster stays within its limits on pools and on nodes. The node limit is 5,000, or 1,000 in the Free tier, or 400 with kubenet.",
		cannotKnow: "Limits that Azure support has raised, and nodes outside the pools.",
	},
	{
		name: "version", judge: judgeVersion,
		applies: func(s *Subject) bool {
			return creates(s) || s.Effects.ReimagesNodes && s.Change.Edits.Has(props.Version)
		},
		about:      "The pool is not newer than the control plane, nor more than three minor versions older.",
		cannotKnow: "Whether Azure still creates pools at a retired patch version.",
	},
	{
		name: "upgrade", alsoReads: sources(facts.Upgrades), applies: func(s *Subject) bool { return s.Effects.ReimagesNodes }, judge: judgeUpgrade,
		about:      "Azure offers the version for this pool.",
		cannotKnow: "Whether the workloads use APIs that the new version removes.",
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
		cannotKnow: "Which of these Azure enforces.",
	},
}

// https://learn.microsoft.com/azure/aks/upgrade-aks-control-plane
func judgeVersion(s *Subject) []ops.Finding {
	const maxSkew = 3
	pool := s.To
	if creates(s) {
		pool = s.created
	}
	version, plane := pool.Spec.Text(props.Version), s.Cluster.Version
	ours, theirs := ops.VersionParts(version), ops.VersionParts(plane)
	switch {
	case version == "":
		return nil // Azure uses the control plane's version
	case len(ours) < 2 || len(theirs) < 2:
		return []ops.Finding{unknown("", "not checked, because %q and the control plane's %q cannot be compared", version, plane)}
	case ops.OlderThan(plane, version):
		return []ops.Finding{Blocker("Upgrade the control plane first, with `az aks upgrade --control-plane-only`.", "version %s is newer than the control plane's %s", version, plane)}
	case theirs[1]-ours[1] > maxSkew:
		f := OverridableBlocker("Give a later --kubernetes-version.", "version %s is %d minor versions behind the control plane's %s, and at most %d are allowed", version, theirs[1]-ours[1], plane, maxSkew)
		return []ops.Finding{s.withOffer(f, "Use "+plane, props.Set(props.Version, plane))}
	}
	return nil
}

func judgeUpgrade(s *Subject) []ops.Finding {
	upgrades := facts.Upgrades.At(s.Facts, s.From.Name)
	version, offered := s.Change.Edits.Spec().Text(props.Version), upgrades.Value.Versions
	matches := func(other string) bool { return !ops.OlderThan(version, other) && !ops.OlderThan(other, version) }
	if !upgrades.Known() || version == "" || matches(s.From.Version) || slices.ContainsFunc(offered, matches) {
		return nil
	}
	fix := "It offers no later version."
	if len(offered) > 0 {
		fix = "It offers " + txt.Enumerate(offered, 8) + "."
	}
	return []ops.Finding{OverridableBlocker(fix, "Azure does not offer %s for pool %s, which runs %s", version, s.From.Name, s.From.Version)}
}
