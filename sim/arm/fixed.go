package arm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// fixedProperties cannot change once a pool exists. For most, the evidence is that the azurerm provider replaces
// the pool: https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster_node_pool
var fixedProperties = []string{
	"availabilityZones", "capacityReservationGroupID", "enableEncryptionAtHost", "enableNodePublicIP",
	"enableUltraSSD", "gatewayProfile", "gpuInstanceProfile", "gpuProfile", "hostGroupID", "kubeletConfig", "kubeletDiskType",
	"linuxOSConfig", "maxPods", "nodePublicIPPrefixID", "osDiskSizeGB", "osDiskType", "osType", "podSubnetID",
	"proximityPlacementGroupID", "scaleSetEvictionPolicy", "scaleSetPriority", "spotMaxPrice", "type", "vmSize",
	"vnetSubnetID", "windowsProfile",
}

func checkFixed(was, sent object) *refusal {
	for _, key := range fixedProperties {
		ofSpot := key == "scaleSetEvictionPolicy" || key == "spotMaxPrice"
		switch value := sent[key]; {
		case value == nil, string(value) == `""`, string(value) == "0", blank(value) && blank(was[key]):
		case was["scaleSetPriority"] == nil && (ofSpot || string(value) == `"Regular"`):
		case canonical(value) != canonical(was[key]):
			return fixedIf(key, true)
		}
	}
	return nil
}

func fixedIf(key string, changed bool) *refusal {
	if !changed {
		return nil
	}
	return badRequest("PropertyChangeNotAllowed", "Changing property 'properties.%s' is not allowed.", key).at("properties." + key)
}

// canonical ignores letter case, the spelling of numbers, and the order of members and of zones.
func canonical(value json.RawMessage) string {
	parsed := gjson.ParseBytes(value)
	if parsed.IsArray() {
		var items []string
		for _, item := range parsed.Array() {
			items = append(items, canonical([]byte(item.Raw)))
		}
		slices.Sort(items)
		return strings.Join(items, ",")
	}
	return strings.ToLower(string(encode(parsed.Value())))
}
