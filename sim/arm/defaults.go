package arm

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const (
	spotLabel = "kubernetes.azure.com/scalesetpriority"
	spotTaint = spotLabel + "=spot:NoSchedule"
)

// applyDefaults gives a new pool the defaults that recorded replies to a create show.
func (c *cluster) applyDefaults(o object) (poolSpec, error) {
	dropBlanks(o)
	s, err := readSpec(o)
	if err != nil {
		return s, err
	}
	setDefault(o, "type", scaleSetType)
	setDefault(o, "mode", "User")
	setDefault(o, "osType", "Linux")
	setDefault(o, "kubeletDiskType", "OS")
	setDefault(o, "scaleDownMode", "Delete")
	setDefault(o, "powerState", powerState{running})
	setDefault(o, "maxPods", c.defaultMaxPods(s))
	defaultSecurity(o)
	for _, key := range []string{"enableAutoScaling", "enableNodePublicIP", "enableFIPS", "enableEncryptionAtHost", "enableUltraSSD"} {
		setDefault(o, key, false)
	}
	if s.Type != virtualMachinesType {
		s.VMSize = cmp.Or(s.VMSize, either(s.windows(), "Standard_D8ads_v5", "Standard_DS2_v2"))
		set(o, "vmSize", s.VMSize)
		if o["count"] == nil {
			set(o, "count", s.MinCount)
		}
	}
	s.OSSKU = cmp.Or(s.OSSKU, either(s.windows(), "Windows2022", "Ubuntu"))
	set(o, "osSKU", s.OSSKU)
	setDefault(o, "orchestratorVersion", c.spec.KubernetesVersion)
	s.CurrentOrchestratorVersion = cmp.Or(s.CurrentOrchestratorVersion, c.patchFor(cmp.Or(s.OrchestratorVersion, c.spec.KubernetesVersion)))
	set(o, "currentOrchestratorVersion", s.CurrentOrchestratorVersion)
	setDefault(o, "nodeImageVersion", s.nodeImage(c.azure.images.older))
	defaultDisk(o, s, c.azure.size(s.groups()[0].Size))
	if s.spot() {
		addSpotMarks(o, s)
	} else {
		setDefault(o, "upgradeSettings", json.RawMessage(`{"maxSurge":"10%"}`))
		upgrade, _ := decodeObject(o["upgradeSettings"]) // readSpec has read it
		setDefault(upgrade, "maxUnavailable", "0")
		o["upgradeSettings"] = upgrade.json()
	}
	return readSpec(o)
}

func defaultSecurity(o object) {
	profile := object{}
	_ = json.Unmarshal(o["securityProfile"], &profile) // it may be absent
	if strings.EqualFold(string(profile["sshAccess"]), `"LocalUser"`) {
		delete(profile, "sshAccess")
	}
	setDefault(profile, "sshAccess", "LocalUser")
	setDefault(profile, "enableVTPM", false)
	setDefault(profile, "enableSecureBoot", false)
	o["securityProfile"] = profile.json()
}

// dropBlanks drops what replies leave out, and what clients send although it does not apply.
func dropBlanks(o object) {
	for _, key := range []string{"nodeLabels", "nodeTaints", "tags", "availabilityZones", "virtualMachineNodesStatus"} {
		if blank(o[key]) {
			delete(o, key)
		}
	}
	maps.DeleteFunc(o, func(_ string, value json.RawMessage) bool { return string(value) == `""` })
	if !strings.EqualFold(string(o["scaleSetPriority"]), `"Spot"`) {
		delete(o, "scaleSetPriority")
		delete(o, "scaleSetEvictionPolicy")
		delete(o, "spotMaxPrice")
	}
}

// https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning#maximum-pods-per-node
func (c *cluster) defaultMaxPods(s poolSpec) int {
	switch {
	case s.windows() || c.flatNetwork() && s.PodSubnetID == "":
		return 30
	case c.overlay():
		return 250
	default:
		return 110
	}
}

// defaultDisk prefers an ephemeral disk where it fits: https://learn.microsoft.com/azure/aks/concepts-storage
func defaultDisk(o object, s poolSpec, size Size) {
	const usual = 128
	fits := size.ephemeralGiB() >= cmp.Or(s.OSDiskSizeGB, usual) && s.ScaleDownMode != "Deallocate"
	kind := cmp.Or(s.OSDiskType, either(fits, "Ephemeral", "Managed"))
	set(o, "osDiskType", kind)
	setDefault(o, "osDiskSizeGB", either(kind == "Ephemeral" && size.ephemeralGiB() > 0, size.ephemeralGiB(), usual))
}

// addSpotMarks appends blindly, so that a clone which copied the taint shows it twice.
func addSpotMarks(o object, s poolSpec) {
	labels := map[string]string{spotLabel: "spot"}
	maps.Copy(labels, s.NodeLabels)
	set(o, "nodeLabels", labels)
	if loaded := s.ProvisioningState != ""; !loaded || !slices.Contains(s.NodeTaints, spotTaint) {
		set(o, "nodeTaints", append(s.NodeTaints, spotTaint))
	}
	setDefault(o, "scaleSetEvictionPolicy", "Delete")
	setDefault(o, "spotMaxPrice", -1)
	setDefault(o, "upgradeSettings", object{})
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
