package estate

import "fmt"

// Pool is a Linux user pool on scale sets with 110 pods a node, unless a trait says otherwise.
// The size is written without "Standard_".
func Pool(name, size string, count int, traits ...Props) Props {
	return Props{"name": name, "vmSize": "Standard_" + size, "count": count, "maxPods": 110}.With(traits...)
}

// MixedPool is a VirtualMachines pool of two Standard_D2s_v5 and one Standard_D4s_v5.
func MixedPool(name string, traits ...Props) Props {
	sizes := []Props{{"size": "Standard_D2s_v5", "count": 2}, {"size": "Standard_D4s_v5", "count": 1}}
	return Props{"name": name, "maxPods": 110, "type": "VirtualMachines", "virtualMachinesProfile": Props{"scale": Props{"manual": sizes}}}.With(traits...)
}

// Traits of pools. Stopped and InState suit a cluster too.
var (
	Zonal           = Props{"availabilityZones": []string{"1", "2", "3"}}
	System          = Props{"mode": "System"}
	AddOnsOnly      = Tainted("CriticalAddonsOnly=true:NoSchedule")
	Stopped         = Props{"powerState": Props{"code": "Stopped"}}
	AzureLinux      = Props{"osSKU": "AzureLinux"}
	Windows         = Props{"osType": "Windows", "maxPods": 30}
	Spot            = Props{"scaleSetPriority": "Spot"}
	AvailabilitySet = Props{"type": "AvailabilitySet"}
)

// Autoscaled switches a pool's autoscaler on.
func Autoscaled(least, most int) Props {
	return Props{"enableAutoScaling": true, "minCount": least, "maxCount": most}
}

// Labelled gives a pool one label.
func Labelled(key, value string) Props { return Props{"nodeLabels": Props{key: value}} }

// Tainted gives a pool its taints.
func Tainted(taints ...string) Props { return Props{"nodeTaints": taints} }

// Ephemeral gives a pool an ephemeral OS disk.
func Ephemeral(gib int) Props { return Props{"osDiskType": "Ephemeral", "osDiskSizeGB": gib} }

// InState sets the provisioning state. A busy one lasts until it is aborted.
func InState(state string) Props { return Props{"provisioningState": state} }

// FailedWith is a pool whose last operation failed.
func FailedWith(code, message string) Props {
	return InState("Failed").With(Props{"status": Props{"provisioningError": Props{"code": code, "message": message}}})
}

// SubnetID is that of a subnet in a network of the default subscription.
func SubnetID(name string) string {
	return fmt.Sprintf("/subscriptions/%s/resourceGroups/rg-network/providers/Microsoft.Network/virtualNetworks/vnet-main/subnets/%s", Subscription, name)
}

// InSubnet puts a pool's nodes in a subnet.
func InSubnet(name string) Props { return Props{"vnetSubnetID": SubnetID(name)} }

// Traits of clusters.
var (
	EntraID      = Props{"aadProfile": Props{"managed": true, "enableAzureRBAC": true}, "disableLocalAccounts": true}
	Private      = Props{"apiServerAccessProfile": Props{"enablePrivateCluster": true}}
	LongTerm     = Props{"supportPlan": "AKSLongTermSupport"}
	TakesWindows = Props{"windowsProfile": Props{"adminUsername": "azureuser"}}
	FlatNetwork  = Network(Props{"networkPluginMode": nil, "podCidr": nil})
	Legacy       = Network(Props{"networkPlugin": "kubenet", "networkPluginMode": nil, "loadBalancerSku": "basic", "loadBalancerProfile": nil}).With(Props{"maxAgentPools": 1})
)

// Network is a cluster's overlay network with changes. A nil value removes a setting.
func Network(changes Props) Props {
	profile := Props{
		"networkPlugin": "azure", "networkPluginMode": "overlay", "podCidr": "10.244.0.0/16", "serviceCidr": "10.0.0.0/16",
		"outboundType": "loadBalancer", "loadBalancerSku": "standard", "loadBalancerProfile": Props{"managedOutboundIPs": Props{"count": 1}},
	}.With(changes)
	for key, value := range changes {
		if value == nil {
			delete(profile, key)
		}
	}
	return Props{"networkProfile": profile}
}
