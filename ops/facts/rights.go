package facts

const (
	clusterAction = "Microsoft.ContainerService/managedClusters/"
	poolAction    = clusterAction + "agentPools/"
)

// Right is an Azure action that akspool uses. The doctor and docs/permissions.md derive from Rights.
type Right struct {
	Action string
	Scope  Scope
	Writes bool   // only a change needs it
	For    string // what is lost without it
}

type Scope string

const (
	OnCluster      Scope = "cluster"
	OnSubscription Scope = "subscription"
	OnNetwork      Scope = "virtual network"
)

// Rights are all the Azure actions that akspool uses: those that it always needs, those of the sources, and the writes.
func Rights() []Right {
	rights := []Right{
		{clusterAction + "read", OnCluster, false, "everything"},
		{poolAction + "read", OnCluster, false, "every plan"},
		{clusterAction + "listClusterUserCredential/action", OnCluster, false, "reaching Kubernetes without --kubeconfig"},
		{"Microsoft.Authorization/permissions/read", OnCluster, false, "the doctor's check of these rights"},
		{"Microsoft.Resources/subscriptions/read", OnSubscription, false, "the subscription's name"},
	}
	for _, source := range Sources {
		rights = append(rights, source.Info().Rights...)
	}
	return append(rights, writeRights...)
}

var writeRights = []Right{
	{poolAction + "write", OnCluster, true, "every change to a pool"},
	{poolAction + "delete", OnCluster, true, "rotating and deleting pools"},
	{poolAction + "deleteMachines/action", OnCluster, true, "removing nodes, and rotating with --surge"},
	{poolAction + "abort/action", OnCluster, true, "aborting an operation"},
	{poolAction + "upgradeNodeImageVersion/action", OnCluster, true, "upgrading a node image"},
	{"Microsoft.ContainerService/locations/operations/read", OnSubscription, true, "Azure's progress text"},
	{"Microsoft.Network/virtualNetworks/subnets/join/action", OnNetwork, true, "changing a pool in your own subnet"},
}
