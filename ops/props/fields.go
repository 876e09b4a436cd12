package props

import "regexp"

// Limits on a pool.
// https://learn.microsoft.com/azure/aks/quotas-skus-regions
// https://learn.microsoft.com/azure/azure-resource-manager/management/tag-resources#limitations
const (
	MaxTags      = 50
	MaxTagValue  = 256
	MaxPoolNodes = 1000
	maxDiskGiB   = 2048
)

// Go initialises a variable only after those that it uses, so the table keeps its order only if these come before it.
var (
	sizePattern    = regexp.MustCompile(`^(?i:standard_)?([A-Za-z]+[0-9][\w-]{0,40})$`)
	zonePattern    = regexp.MustCompile(`^[1-9]$`)
	versionPattern = regexp.MustCompile(`^[vV]?(1\.[0-9]{1,3}(?:\.[0-9]{1,3})?)$`)
	pricePattern   = regexp.MustCompile(`^-?[0-9]{0,6}(\.[0-9]{1,5})?$`)
	sharePattern   = regexp.MustCompile(`^([0-9]{1,4}) ?(%?)$`)
	subnetRule     = resourceRule("Microsoft.Network/virtualNetworks/VNET/subnets")
)

// The field table.
var (
	VMSize = declare(Field{Path: "vmSize", Label: "VM size", Flag: "node-vm-size", Terraform: "vm_size",
		Effect: NeedsRotation, Common: true, rule: sizeRule, Help: "the nodes' VM size, such as Standard_D4s_v5"})
	Count = declare(Field{Path: "count", Label: "Node count", Flag: "node-count", Terraform: "node_count",
		Effect: InPlace, Kind: NumberField, Common: true, high: MaxPoolNodes, Help: "the number of nodes"})
	Autoscale = declare(Field{Path: "enableAutoScaling", Label: "Autoscaler", Flag: "enable-cluster-autoscaler", Terraform: "auto_scaling_enabled",
		Effect: InPlace, Kind: ToggleField, Help: "let the cluster autoscaler set the count; a minimum and a maximum imply it"})
	MinCount = declare(Field{Path: "minCount", Label: "Minimum", Flag: "min-count", Terraform: "min_count",
		Effect: InPlace, Kind: NumberField, Common: true, high: MaxPoolNodes, Help: "the autoscaler's minimum node count"})
	MaxCount = declare(Field{Path: "maxCount", Label: "Maximum", Flag: "max-count", Terraform: "max_count",
		Effect: InPlace, Kind: NumberField, Common: true, high: MaxPoolNodes, Help: "the autoscaler's maximum node count"})
	Mode = declare(Field{Path: "mode", Label: "Mode", Flag: "mode", Terraform: "mode",
		Effect: InPlace, Kind: ChoiceField, Choices: []string{"User", "System", "Gateway"}, Default: "User", Common: true,
		Help: "System pools run the cluster's system pods, and Gateway pools carry egress traffic"})
	OSType = declare(Field{Path: "osType", Label: "OS", Flag: "os-type", Terraform: "os_type",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"Linux", "Windows"}, Default: "Linux", Common: true,
		Help: "the nodes' operating system"})
	OSSKU = declare(Field{Path: "osSKU", Label: "OS SKU", Flag: "os-sku", Terraform: "os_sku",
		Effect: Reimages, Kind: ChoiceField, Help: "the distribution or Windows version",
		Choices: []string{"Ubuntu", "Ubuntu2204", "Ubuntu2404", "AzureLinux", "AzureLinux3", "AzureContainerLinux", "CBLMariner", "Windows2019", "Windows2022", "Windows2025"}})
	Zones = declare(Field{Path: "availabilityZones", Label: "Zones", Flag: "zones", Terraform: "zones",
		Effect: NeedsRotation, Kind: ListField, Common: true, rule: zoneRule, Help: "availability zones, such as 1,2,3"})
	Priority = declare(Field{Path: "scaleSetPriority", Label: "Priority", Flag: "priority", Terraform: "priority",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"Regular", "Spot"}, Default: "Regular", Common: true,
		Help: "Spot nodes cost less, and Azure can evict them at any time"})
	EvictionPolicy = declare(Field{Path: "scaleSetEvictionPolicy", Label: "Spot eviction", Flag: "eviction-policy", Terraform: "eviction_policy",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"Delete", "Deallocate"}, Help: "what happens to a spot node when Azure evicts it"})
	SpotPrice = declare(Field{Path: "spotMaxPrice", Label: "Spot max price", Flag: "spot-max-price", Terraform: "spot_max_price",
		Effect: NeedsRotation, Kind: NumberField, rule: priceRule, Help: "US dollars an hour, or -1 for up to the regular price"})
	Version = declare(Field{Path: "orchestratorVersion", Label: "Kubernetes version", Flag: "kubernetes-version", Terraform: "orchestrator_version",
		Effect: Reimages, rule: versionRule, Help: "such as 1.33 or 1.33.5; never newer than the control plane"})
	MaxPods = declare(Field{Path: "maxPods", Label: "Max pods", Flag: "max-pods", Terraform: "max_pods",
		Effect: NeedsRotation, Kind: NumberField, low: 10, high: 250, Help: "the maximum number of pods per node"})
	DiskSize = declare(Field{Path: "osDiskSizeGB", Label: "OS disk size", Flag: "node-osdisk-size", Terraform: "os_disk_size_gb",
		Effect: NeedsRotation, Kind: NumberField, low: 30, high: maxDiskGiB, Help: "in GiB"})
	DiskType = declare(Field{Path: "osDiskType", Label: "OS disk type", Flag: "node-osdisk-type", Terraform: "os_disk_type",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"Managed", "Ephemeral"}, Help: "an ephemeral disk has to fit the VM size's local disk"})
	Subnet = declare(Field{Path: "vnetSubnetID", Label: "Node subnet", Flag: "vnet-subnet-id", Terraform: "vnet_subnet_id",
		Effect: NeedsRotation, rule: subnetRule, Help: "the resource ID of the nodes' subnet"})
	PodSubnet = declare(Field{Path: "podSubnetID", Label: "Pod subnet", Flag: "pod-subnet-id", Terraform: "pod_subnet_id",
		Effect: NeedsRotation, rule: subnetRule, Help: "the resource ID of the pods' subnet"})
	Labels = declare(Field{Path: "nodeLabels", Label: "Labels", Flag: "labels", Terraform: "node_labels",
		Effect: InPlace, Kind: PairsField, Common: true, Amendable: true, rule: labelRule, exact: true, Help: "node labels as key=value; they replace the existing ones"})
	Taints = declare(Field{Path: "nodeTaints", Label: "Taints", Flag: "node-taints", Terraform: "node_taints",
		Effect: InPlace, Kind: ListField, Common: true, Amendable: true, rule: taintRule, exact: true, Help: "node taints as key=value:Effect; they replace the existing ones"})
	Tags = declare(Field{Path: "tags", Label: "Tags", Flag: "tags", Terraform: "tags",
		Effect: InPlace, Kind: PairsField, Common: true, Amendable: true, rule: tagRule, exact: true, Help: "Azure tags as key=value; they replace the existing ones"})
	Power = declare(Field{Path: "powerState.code", Label: "Power", Effect: InPlace, Default: "Running", Help: "Running or Stopped"})

	MaxSurge = declare(Field{Path: "upgradeSettings.maxSurge", Label: "Max surge", Flag: "max-surge", Terraform: "upgrade_settings.max_surge",
		Effect: InPlace, rule: shareRule, Help: "extra nodes during an upgrade, such as 2 or 33%"})
	MaxUnavailable = declare(Field{Path: "upgradeSettings.maxUnavailable", Label: "Max unavailable", Flag: "max-unavailable", Terraform: "upgrade_settings.max_unavailable",
		Effect: InPlace, rule: shareRule, Help: "nodes that may be unavailable at once during an upgrade, such as 1 or 10%"})
	// The flag differs from az's, because --drain-timeout is the timeout of akspool's own drains.
	UpgradeDrainTimeout = declare(Field{Path: "upgradeSettings.drainTimeoutInMinutes", Label: "Upgrade drain timeout", Flag: "upgrade-drain-timeout", Az: "drain-timeout",
		Terraform: "upgrade_settings.drain_timeout_in_minutes", Effect: InPlace, Kind: NumberField, low: 1, high: 1440, Help: "minutes that an upgrade waits for a node to drain"})
	UpgradeSoak = declare(Field{Path: "upgradeSettings.nodeSoakDurationInMinutes", Label: "Upgrade soak", Flag: "node-soak-duration",
		Terraform: "upgrade_settings.node_soak_duration_in_minutes", Effect: InPlace, Kind: NumberField, high: 30, Help: "minutes that an upgrade waits after each node"})
	Undrainable = declare(Field{Path: "upgradeSettings.undrainableNodeBehavior", Label: "Undrainable nodes", Flag: "undrainable-node-behavior",
		Terraform: "upgrade_settings.undrainable_node_behavior", Effect: InPlace, Kind: ChoiceField, Choices: []string{"Schedule", "Cordon"},
		Help: "what an upgrade does with a node that will not drain"})
	ScaleDownMode = declare(Field{Path: "scaleDownMode", Label: "Scale-down mode", Flag: "scale-down-mode", Terraform: "scale_down_mode",
		Effect: InPlace, Kind: ChoiceField, Choices: []string{"Delete", "Deallocate"}, Default: "Delete", Help: "Deallocate keeps removed nodes' disks, for a faster start"})

	GPUInstance = declare(Field{Path: "gpuInstanceProfile", Label: "GPU instance profile", Flag: "gpu-instance-profile", Terraform: "gpu_instance",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"MIG1g", "MIG2g", "MIG3g", "MIG4g", "MIG7g"}, Help: "splits each GPU into instances"})
	GPUDriver = declare(Field{Path: "gpuProfile.driver", Label: "GPU driver", Flag: "gpu-driver", Terraform: "gpu_driver",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"Install", "None"}, Help: "whether AKS installs the GPU driver"})
	EncryptionAtHost = declare(Field{Path: "enableEncryptionAtHost", Label: "Encryption at host", Flag: "enable-encryption-at-host", Terraform: "host_encryption_enabled",
		Effect: NeedsRotation, Kind: ToggleField, Help: "encrypt local disks and caches on the host"})
	FIPS = declare(Field{Path: "enableFIPS", Label: "FIPS image", Flag: "enable-fips-image", Terraform: "fips_enabled",
		Effect: Reimages, Kind: ToggleField, Help: "use a FIPS-enabled OS image"})
	SecureBoot = declare(Field{Path: "securityProfile.enableSecureBoot", Label: "Secure boot", Flag: "enable-secure-boot",
		Effect: Reimages, Kind: ToggleField, Help: "Trusted Launch: boot only signed components"})
	VTPM = declare(Field{Path: "securityProfile.enableVTPM", Label: "vTPM", Flag: "enable-vtpm",
		Effect: Reimages, Kind: ToggleField, Help: "Trusted Launch: a virtual TPM on each node"})
	UltraSSD = declare(Field{Path: "enableUltraSSD", Label: "Ultra SSD", Flag: "enable-ultra-ssd", Terraform: "ultra_ssd_enabled",
		Effect: NeedsRotation, Kind: ToggleField, Help: "let the nodes attach Ultra Disks"})
	PublicIP = declare(Field{Path: "enableNodePublicIP", Label: "Node public IP", Flag: "enable-node-public-ip", Terraform: "node_public_ip_enabled",
		Effect: NeedsRotation, Kind: ToggleField, Help: "give each node a public address"})
	PublicIPPrefix = declare(Field{Path: "nodePublicIPPrefixID", Label: "Public IP prefix", Flag: "node-public-ip-prefix-id", Terraform: "node_public_ip_prefix_id",
		Effect: NeedsRotation, rule: resourceRule("Microsoft.Network/publicIPPrefixes"), Help: "the resource ID of the prefix that those addresses come from"})
	PodIPMode = declare(Field{Path: "podIPAllocationMode", Label: "Pod IP allocation", Flag: "pod-ip-allocation-mode",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"DynamicIndividual", "StaticBlock"}, Help: "how nodes take addresses from the pod subnet"})
	PlacementGroup = declare(Field{Path: "proximityPlacementGroupID", Label: "Placement group", Flag: "ppg", Terraform: "proximity_placement_group_id",
		Effect: NeedsRotation, rule: resourceRule("Microsoft.Compute/proximityPlacementGroups"), Help: "the resource ID of a proximity placement group"})
	HostGroup = declare(Field{Path: "hostGroupID", Label: "Host group", Flag: "host-group-id", Terraform: "host_group_id",
		Effect: NeedsRotation, rule: resourceRule("Microsoft.Compute/hostGroups"), Help: "the resource ID of a dedicated host group"})
	Reservation = declare(Field{Path: "capacityReservationGroupID", Label: "Capacity reservation", Flag: "crg-id", Terraform: "capacity_reservation_group_id",
		Effect: NeedsRotation, rule: resourceRule("Microsoft.Compute/capacityReservationGroups"), Help: "the resource ID of a capacity reservation group"})
	SourceSnapshot = declare(Field{Path: "creationData.sourceResourceId", Label: "Snapshot", Flag: "snapshot-id", Terraform: "snapshot_id",
		Effect: NeedsRotation, rule: resourceRule("Microsoft.ContainerService/snapshots"), Help: "the resource ID of the pool snapshot whose node image is used"})
	Runtime = declare(Field{Path: "workloadRuntime", Label: "Workload runtime", Flag: "workload-runtime", Terraform: "workload_runtime",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"OCIContainer", "KataVmIsolation", "WasmWasi"}, Default: "OCIContainer", Help: "the kind of workload that the nodes run"})
	KubeletConfig = declare(Field{Path: "kubeletConfig", Label: "Kubelet config", Flag: "kubelet-config", Terraform: "kubelet_config",
		Effect: NeedsRotation, Kind: ObjectField, exact: true, Help: `kubelet settings as a JSON object, such as {"cpuManagerPolicy":"static"}`})
	LinuxConfig = declare(Field{Path: "linuxOSConfig", Label: "Linux OS config", Flag: "linux-os-config", Terraform: "linux_os_config",
		Effect: NeedsRotation, Kind: ObjectField, exact: true, Help: `kernel settings as a JSON object, such as {"sysctls":{"vmMaxMapCount":262144}}`})
	ArtifactStreaming = declare(Field{Path: "artifactStreamingProfile.enabled", Label: "Artifact streaming", Flag: "enable-artifact-streaming",
		Effect: Reimages, Kind: ToggleField, Help: "start containers before their images have been pulled in full"})
	LocalDNSConfig = declare(Field{Path: "localDNSProfile", Label: "LocalDNS config", Flag: "localdns-config",
		Effect: Reimages, Kind: ObjectField, exact: true, Help: `the nodes' DNS cache as a JSON object, such as {"mode":"Required"}`})
	SSHAccess = declare(Field{Path: "securityProfile.sshAccess", Label: "SSH access", Flag: "ssh-access", notInAz: true,
		Effect: InPlace, Kind: ChoiceField, Choices: []string{"LocalUser", "Disabled", "EntraId"}, Default: "LocalUser",
		Help: "how the nodes are reached by SSH; existing nodes follow at their next reimage"})
	HostPorts = declare(Field{Path: "networkProfile.allowedHostPorts", Label: "Allowed host ports", Flag: "allowed-host-ports", Terraform: "node_network_profile.allowed_host_ports",
		Effect: InPlace, Kind: ListField, rule: portsRule, codec: portRanges, Help: "ports that are open on the nodes, such as 443/tcp,4000-5000/udp"})
	SecurityGroups = declare(Field{Path: "networkProfile.applicationSecurityGroups", Label: "Security groups", Flag: "asg-ids", Terraform: "node_network_profile.application_security_group_ids",
		Effect: InPlace, Kind: ListField, rule: resourceRule("Microsoft.Network/applicationSecurityGroups"), Help: "the resource IDs of the nodes' application security groups"})
	PublicIPTags = declare(Field{Path: "networkProfile.nodePublicIPTags", Label: "Public IP tags", Flag: "node-public-ip-tags", Terraform: "node_network_profile.node_public_ip_tags",
		Effect: NeedsRotation, Kind: ListField, rule: ipTagRule, codec: ipTags, Help: "IP tags of the nodes' public addresses, such as RoutingPreference=Internet"})
	NoOutboundNAT = declare(Field{Path: "windowsProfile.disableOutboundNat", Label: "Outbound NAT off", Flag: "disable-windows-outbound-nat",
		Effect: NeedsRotation, Kind: ToggleField, Help: "Windows nodes do not translate pod addresses"})
	Greeting = declare(Field{Path: "messageOfTheDay", Label: "Message of the day", Flag: "message-of-the-day", notInAz: true,
		Effect: NeedsRotation, exact: true, codec: base64Text, Help: "the text of /etc/motd on Linux nodes"})
	Gateway = declare(Field{Path: "gatewayProfile.publicIPPrefixSize", Label: "Gateway prefix size", Flag: "gateway-prefix-size",
		Effect: NeedsRotation, Kind: NumberField, low: 28, high: 31, Help: "the length of a Gateway pool's public IP prefix, from 28 (16 nodes) to 31 (2 nodes)"})
	Backing = declare(Field{Path: "type", Label: "Pool type", Flag: "vm-set-type",
		Effect: NeedsRotation, Kind: ChoiceField, Choices: []string{"VirtualMachineScaleSets", "VirtualMachines"}, Default: "VirtualMachineScaleSets",
		Help: "the kind of Azure resource behind the pool"})
	VMScale = declare(Field{Path: "virtualMachinesProfile.scale.manual", Label: "Sizes and counts", Flag: "vm-sizes", notInAz: true,
		Effect: InPlace, Kind: ListField, Amendable: true, rule: manualProfileRule, codec: manualProfiles,
		Help: "the manual scale profiles of a VirtualMachines pool, such as D2s_v5=3,D4s_v5=1"})
	VMAutoscale = declare(Field{Path: "virtualMachinesProfile.scale.autoscale", Label: "Autoscaled sizes", Flag: "autoscaled-vm-sizes", notInAz: true,
		Effect: InPlace, Kind: ListField, Amendable: true, rule: autoscaleProfileRule, codec: autoscaleProfiles,
		Help: "the autoscale profiles of a VirtualMachines pool, such as D4s_v5=1-5"})

	// Operators see these, and a copy of the pool has them too.
	KubeletDisk = declare(Field{Path: "kubeletDiskType", Label: "Kubelet disk", Terraform: "kubelet_disk_type",
		Effect: NeedsRotation, Default: "OS", Help: "where images and emptyDir volumes are kept"})
	LocalDNS = declare(Field{Path: "localDNSProfile.mode", Label: "LocalDNS", Effect: Reimages, Help: "whether each node runs a DNS cache"})
	DRANET   = declare(Field{Path: "networkProfile.dranet.mode", Label: "DRANET", Effect: NeedsRotation, Default: "Unmanaged", Help: "whether AKS runs the network driver for dynamic resource allocation"})
	Nvidia   = declare(Field{Path: "gpuProfile.nvidia", Label: "NVIDIA settings", Effect: NeedsRotation, Kind: ObjectField, Help: "whether AKS manages the device plugin and the metrics of the GPUs"})

	RunningVersion = declare(Field{Path: "currentOrchestratorVersion", Label: "Running version", Effect: ReadOnly, Help: "the exact Kubernetes version of the nodes"})
	Image          = declare(Field{Path: "nodeImageVersion", Label: "Node image", Effect: ReadOnly, Help: "the version of the nodes' OS image"})
)
