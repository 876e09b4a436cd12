package arm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// https://learn.microsoft.com/azure/aks/quotas-skus-regions
const (
	maxPoolNodes    = 1000
	maxClusterNodes = 5000
)

var (
	poolName      = regexp.MustCompile(`^[a-z][a-z0-9]{0,11}$`)
	taintForm     = regexp.MustCompile(`^[^=:\s]+(=[^=:\s]*)?:(NoSchedule|PreferNoSchedule|NoExecute)$`)
	reservedLabel = regexp.MustCompile(`^([^/]+\.)?(kubernetes\.azure\.com|kubernetes\.io|k8s\.io)/`)
	allowedLabel  = regexp.MustCompile(`^([^/]+\.)?(kubelet|node)\.kubernetes\.io/`)
)

// checkNew holds a new pool to https://learn.microsoft.com/azure/aks/create-node-pools#limitations.
// asked is the request, and s the same with its defaults.
func (c *cluster) checkNew(name string, asked, s poolSpec) *refusal {
	switch {
	case !poolName.MatchString(name) || s.windows() && len(name) > 6:
		return badRequest("InvalidParameter", "Agent pool name %q is not valid: at most 12 lower-case letters and digits, or 6 for Windows, starting with a letter.", name).at("agentPoolProfile.name")
	case len(c.pools) >= c.spec.MaxAgentPools:
		return badRequest("BadRequest", "The cluster can have at most %d agent pools.", c.spec.MaxAgentPools)
	case slices.ContainsFunc(c.pools, func(p *pool) bool { return p.spec.Type == "AvailabilitySet" }):
		return badRequest("BadRequest", "A cluster of availability sets has one agent pool.")
	case strings.EqualFold(c.spec.NetworkProfile.LoadBalancerSKU, "basic"):
		return badRequest("BadRequest", "Basic load balancers are not supported with multiple node pools.")
	case s.windows() && c.spec.WindowsProfile == nil:
		return badRequest("WindowsProfileMissing", "Windows profile definition is missing for the cluster.")
	case s.OSSKU == "Windows2025" && !s.EnableFIPS:
		return invalid("enableFIPS", "Windows2025 needs FIPS.")
	case s.windows() != strings.HasPrefix(s.OSSKU, "Windows"):
		return invalid("osSKU", "OS SKU %s does not go with OS type %s.", s.OSSKU, s.OSType)
	case s.Type == virtualMachinesType && (s.windows() || s.spot() || len(s.AvailabilityZones) > 0):
		return invalid("type", "A VirtualMachines pool cannot be Windows, spot or zonal.")
	case s.MaxPods < 10 || s.MaxPods > 250:
		return invalid("maxPods", "maxPods must be between 10 and 250.")
	case s.EnableAutoScaling && (s.Count < s.MinCount || s.Count > s.MaxCount):
		return invalid("count", "The count %d is not between minCount and maxCount.", s.Count)
	case asked.NodeLabels[spotLabel] != "" && !s.spot():
		return badRequest("BadRequest", "Invalid node label key %s: the prefix is reserved.", spotLabel)
	case s.VnetSubnetID != "" && len(c.pools) > 0 && !matches(networkOf(cmp.Or(c.pools[0].spec.VnetSubnetID, c.ownNetwork()+"/subnets/aks-subnet")), networkOf(s.VnetSubnetID)):
		return invalid("vnetSubnetID", "All agent pools must be in the same virtual network.")
	}
	return cmp.Or(c.checkVersion(s.CurrentOrchestratorVersion), c.checkNotRemoved(s.CurrentOrchestratorVersion), c.checkImage(s))
}

// checkChange holds an existing pool to the rules about what it may become.
func (p *pool) checkChange(s poolSpec, renewing, rollback bool) *refusal {
	c, was := p.cluster, p.spec
	switch {
	case was.system() && !s.system() && !c.hasSystemPoolBeside(p):
		return lastSystemPool()
	case s.system() && s.PowerState.Code == stopped: // https://learn.microsoft.com/azure/aks/start-stop-nodepools
		return badRequest("OperationNotAllowed", "A system agent pool cannot be stopped.")
	case (s.Mode == "Gateway") != (was.Mode == "Gateway"):
		return fixedIf("mode", true)
	case newer(was.CurrentOrchestratorVersion, s.CurrentOrchestratorVersion) && !rollback:
		return invalid("orchestratorVersion", "An agent pool cannot be downgraded.")
	case s.EnableAutoScaling && s.MaxCount < s.Count && s.MaxCount != was.MaxCount && c.azure.settings.Readings.LowMaximumRefused:
		return invalid("maxCount", "maxCount cannot be less than the current count, %d.", s.Count)
	case renewing:
		return cmp.Or(checkImageChange(was, s), c.checkVersion(s.CurrentOrchestratorVersion), c.checkImage(s), p.checkSurge(s))
	}
	return checkImageChange(was, s)
}

// hasSystemPoolBeside counts a pool in any state but deletion, so it is no safeguard:
// https://learn.microsoft.com/azure/aks/use-system-pools
func (c *cluster) hasSystemPoolBeside(p *pool) bool {
	return slices.ContainsFunc(c.pools, func(other *pool) bool { return other != p && other.spec.system() && !other.deleting })
}

func lastSystemPool() *refusal {
	return badRequest("OperationNotAllowed", "There has to be at least one system agent pool.")
}

// checkPool holds a pool, new or not, to what is always asked.
func (c *cluster) checkPool(p *pool, s poolSpec) *refusal {
	if refused := cmp.Or(checkCounts(s), checkKind(s), c.checkProfiles(s), checkGateway(s), checkUpgradeSettings(s), checkMetadata(p, s)); refused != nil {
		return refused
	}
	if c.total(p, s, poolSpec.nodes) > maxClusterNodes && s.nodes() > p.spec.nodes() {
		return invalid("count", "A cluster can have at most %d nodes.", maxClusterNodes)
	}
	for _, g := range s.groups() {
		if p.properties == nil || g.Count > p.live(g.Size) {
			if refused := c.checkSize(g.Size, s); refused != nil {
				return refused
			}
		}
	}
	if s.PowerState.Code == stopped {
		return nil
	}
	return c.checkRoom(p, s)
}

func (c *cluster) checkRoom(p *pool, s poolSpec) *refusal {
	if short := c.quotaShortage(p, s); short != nil {
		return short.refusal(c.region)
	}
	return cmp.Or(c.checkAddresses(p, s), c.checkOverlay(p, s), c.checkPorts(p, s))
}

func checkCounts(s poolSpec) *refusal {
	least := either(s.system(), 1, 0)
	switch {
	case s.nodes() < least || s.nodes() > maxPoolNodes:
		return invalid("count", "The count of a %s pool must be between %d and %d.", s.Mode, least, maxPoolNodes)
	case !s.EnableAutoScaling && (s.MinCount != 0 || s.MaxCount != 0):
		return invalid("minCount", "minCount and maxCount need enableAutoScaling.")
	case s.EnableAutoScaling && s.Type != scaleSetType:
		return invalid("enableAutoScaling", "The autoscaler needs a pool of type %s.", scaleSetType)
	case s.EnableAutoScaling && (s.MinCount < least || s.MinCount > s.MaxCount || s.MaxCount > maxPoolNodes):
		return invalid("minCount", "The bounds %d to %d are not valid for a %s pool.", s.MinCount, s.MaxCount, s.Mode)
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/use-system-pools, https://learn.microsoft.com/azure/aks/spot-node-pool
func checkKind(s poolSpec) *refusal {
	switch {
	case s.system() && (s.spot() || s.windows()):
		return invalid("mode", "A system pool must be Linux, and cannot be spot.")
	case s.spot() && s.UpgradeSettings.MaxSurge != "":
		return invalid("upgradeSettings.maxSurge", "Spot pools cannot set maxSurge.")
	case s.ScaleDownMode == "Deallocate" && s.OSDiskType == "Ephemeral":
		return invalid("scaleDownMode", "Deallocate needs a managed OS disk.")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/configure-static-egress-gateway
func checkGateway(s poolSpec) *refusal {
	switch prefix := cmp.Or(s.GatewayProfile.PublicIPPrefixSize, 31); {
	case s.Mode != "Gateway":
	case s.EnableAutoScaling || s.windows() || s.PodSubnetID != "":
		return invalid("mode", "A gateway pool cannot autoscale, run Windows or have a pod subnet.")
	case prefix < 28 || prefix > 31 || s.nodes() > 1<<(32-prefix):
		return invalid("gatewayProfile", "A /%d prefix is not valid for %d gateway nodes.", prefix, s.nodes())
	}
	return nil
}

func checkMetadata(p *pool, s poolSpec) *refusal {
	for _, taint := range slices.Concat(s.NodeTaints, s.NodeInitializationTaints) {
		switch {
		case !taintForm.MatchString(taint):
			return invalid("nodeTaints", "The taint %q is not of the form key=value:effect.", taint)
		case s.system() && !strings.HasPrefix(taint, "CriticalAddonsOnly") && !strings.HasSuffix(taint, ":PreferNoSchedule"):
			return badRequest("SystemPoolHasRestrictedTaint", "A system pool takes only the CriticalAddonsOnly taint, and taints with the effect PreferNoSchedule.").at("agentPoolProfile.nodeTaints")
		}
	}
	// https://learn.microsoft.com/azure/aks/use-labels#unavailable-labels
	for key, value := range s.NodeLabels {
		_, held := p.spec.NodeLabels[key]
		if !held && key != spotLabel && (reservedLabel.MatchString(key) && !allowedLabel.MatchString(key) || key == "agentpool" && value != p.name) {
			return badRequest("BadRequest", "Invalid node label key %s: it is reserved.", key)
		}
	}
	// https://learn.microsoft.com/azure/azure-resource-manager/management/tag-resources#limitations
	for key, value := range s.Tags {
		if len(s.Tags) > 50 || utf8.RuneCountInString(key) > 512 || utf8.RuneCountInString(value) > 256 || strings.ContainsAny(key, `<>%&\?/`) {
			return badRequest("InvalidTag", "The tag %q, or the number of tags, is past Azure's limits.", key)
		}
	}
	return nil
}

func (c *cluster) checkSize(name string, s poolSpec) *refusal {
	size := c.azure.size(name)
	everywhere, withheld := c.azure.restriction(name, c.region)
	offered := slices.Sorted(slices.Values(slices.DeleteFunc(size.zones(c.region), func(z string) bool { return slices.Contains(withheld, z) })))
	switch {
	case size.Name == "" || everywhere:
		return badRequest("BadRequest", "The VM size of %s is not allowed in your subscription in location '%s'.", name, c.region)
	case slices.ContainsFunc(s.AvailabilityZones, func(z string) bool { return !slices.Contains(offered, z) }):
		return badRequest("AvailabilityZoneNotSupported", "The zones '%s' are not all supported for size %s. The supported zones for location '%s' are '%s'.",
			strings.Join(s.AvailabilityZones, ","), name, c.region, strings.Join(offered, ","))
	case s.OSDiskType == "Ephemeral" && s.OSDiskSizeGB > size.ephemeralGiB(): // https://learn.microsoft.com/azure/aks/concepts-storage
		return badRequest("VMCannotFitEphemeralOSDisk", "The virtual machine size %s has %d GiB of local storage, but the OS disk requires %d GiB.", name, size.ephemeralGiB(), s.OSDiskSizeGB)
	case s.GPUInstanceProfile != "" && !multiInstanceGPU.MatchString(name):
		return invalid("gpuInstanceProfile", "The size %s has no multi-instance GPU.", name)
	case s.EnableEncryptionAtHost && size.NoHostEncryption:
		return invalid("enableEncryptionAtHost", "The size %s does not support encryption at host.", name)
	case size.Arm64 && s.windows(): // https://learn.microsoft.com/azure/aks/use-arm64-vms
		return invalid("vmSize", "Windows pools do not support the Arm64 size %s.", name)
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/gpu-multi-instance
var multiInstanceGPU = regexp.MustCompile(`(?i)A100|H100|H200|ND96asr`)
