package azure

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/props"
)

// decodeCluster reads a managed cluster, and leaves the ID zero if the object is something else. It walks the raw JSON
// once, because a list of clusters is megabytes long and the SDK's models would lose the pools' unknown properties.
func decodeCluster(doc gjson.Result) ops.Cluster {
	cluster := ops.Cluster{ReadAt: time.Now(), Partial: true}
	var properties gjson.Result
	for key, value := range doc.ForEach {
		switch key.Str {
		case "id":
			cluster.ID, _ = ops.ParseClusterID(text(value))
		case "location":
			cluster.Location = text(value)
		case "sku":
			cluster.Tier = text(value.Get("tier"))
			cluster.Automatic = strings.EqualFold(value.Get("name").Str, "Automatic")
		case "tags":
			cluster.Tags = decodeTags(value)
		case "properties":
			properties = value
		}
	}
	for key, value := range properties.ForEach {
		readProperty(&cluster, key.Str, value)
	}
	if cluster.HostedSystem && properties.Get("agentPoolProfiles").Type == gjson.Null { // such a cluster needs no pool
		cluster.Partial = false
	}
	return cluster
}

func readProperty(cluster *ops.Cluster, property string, value gjson.Result) {
	switch property {
	case "provisioningState":
		cluster.State = ops.State(text(value))
	case "powerState":
		cluster.Stopped = value.Get("code").Str == "Stopped"
	case "currentKubernetesVersion":
		cluster.Version = cmp.Or(text(value), cluster.Version)
	case "kubernetesVersion":
		cluster.Version = cmp.Or(cluster.Version, text(value))
	case "supportPlan":
		cluster.LongTerm = strings.EqualFold(value.Str, longTermPlan)
	case "nodeResourceGroup":
		cluster.NodeGroup = text(value)
	case "maxAgentPools":
		cluster.MaxPools = int(value.Int())
	case "apiServerAccessProfile":
		cluster.Private = value.Get("enablePrivateCluster").Bool()
	case "aadProfile":
		cluster.EntraID = value.IsObject()
	case "windowsProfile":
		cluster.WindowsProfile = value.IsObject()
		cluster.HybridBenefit = strings.EqualFold(value.Get("licenseType").Str, "Windows_Server")
	case "nodeProvisioningProfile":
		cluster.AutoProvisioning = strings.EqualFold(value.Get("mode").Str, "Auto")
	case "hostedSystemProfile":
		cluster.HostedSystem = value.Get("enabled").Bool()
	case "autoUpgradeProfile":
		cluster.UpgradeChannel, cluster.NodeOSChannel = text(value.Get("upgradeChannel")), text(value.Get("nodeOSUpgradeChannel"))
	case "addonProfiles":
		cluster.PolicyAddon = value.Get("azurepolicy.enabled").Bool() || value.Get("azurePolicy.enabled").Bool()
	case "networkProfile":
		cluster.Network = decodeNetwork(value)
	case "agentPoolProfiles":
		cluster.Partial = !value.IsArray()
		for _, profile := range value.ForEach {
			if name := profile.Get("name"); name.Str != "" {
				cluster.Pools = append(cluster.Pools, decodePool(cluster.ID, name, profile))
			} else {
				cluster.Partial = true
			}
		}
	}
}

func decodeNetwork(profile gjson.Result) ops.Network {
	balancer := profile.Get("loadBalancerProfile")
	network := ops.Network{
		Plugin:        strings.ToLower(text(profile.Get("networkPlugin"))),
		Overlay:       strings.EqualFold(profile.Get("networkPluginMode").Str, "overlay"),
		PodCIDR:       text(profile.Get("podCidr")),
		BasicBalancer: strings.EqualFold(profile.Get("loadBalancerSku").Str, "basic"),
		OutboundType:  text(profile.Get("outboundType")),
		PortsPerNode:  int(balancer.Get("allocatedOutboundPorts").Int()),
	}
	// A prefix is listed as one effective address, and its length is in another resource.
	if !balancer.Get("outboundIPPrefixes.publicIPPrefixes.0").Exists() {
		network.OutboundIPs = int(cmp.Or(balancer.Get("managedOutboundIPs.count").Int(), balancer.Get("effectiveOutboundIPs.#").Int()))
	}
	return network
}

func decodeTags(object gjson.Result) map[string]string {
	if !object.IsObject() {
		return nil
	}
	tags := map[string]string{}
	for key, value := range object.ForEach {
		tags[text(key)] = text(value)
	}
	return tags
}

func decodePool(id ops.ClusterID, name, properties gjson.Result) ops.Pool {
	return ops.NewPool(id, text(name), props.Spec(strings.Clone(properties.Raw))).Cleaned()
}
