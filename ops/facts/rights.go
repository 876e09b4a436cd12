package facts

import "akspool/ops"

const (
	clusterAction  = "Microsoft.ContainerService/managedClusters/"
	poolAction     = clusterAction + "agentPools/"
	snapshotAction = "Microsoft.ContainerService/snapshots/"
)

// The actions that some steps take besides their own.
const (
	ReadMachines = poolAction + "machines/read"
	JoinSubnet   = "Microsoft.Network/virtualNetworks/subnets/join/action"
)

// StepActions are the actions of the steps that write to Azure.
var StepActions = map[ops.StepKind]string{
	ops.CreatePool:     poolAction + "write",
	ops.UpdatePool:     poolAction + "write",
	ops.DeletePool:     poolAction + "delete",
	ops.DeleteMachines: poolAction + "deleteMachines/action",
	ops.AbortOperation: poolAction + "abort/action",
	ops.UpgradeImage:   poolAction + "upgradeNodeImageVersion/action",
	ops.PutSnapshot:    snapshotAction + "write",
	ops.PatchSnapshot:  snapshotAction + "write",
	ops.RemoveSnapshot: snapshotAction + "delete",
}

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
	OnGroup        Scope = "resource group"
	OnNetwork      Scope = "virtual network"
)

// Rights are all the Azure actions that akspool uses: those that it always needs, those of the sources, and the writes.
func Rights() []Right {
	rights := []Right{
		{clusterAction + "read", OnCluster, false, "everything"},
		{poolAction + "read", OnCluster, false, "every plan"},
		{clusterAction + "listClusterUserCredential/action", OnCluster, false, "reaching Kubernetes without --kubeconfig"},
		{"Microsoft.Authorization/permissions/read", OnCluster, false, "the check of these rights, in plans and by the doctor"},
		{"Microsoft.Resources/subscriptions/read", OnSubscription, false, "the subscription's name"},
	}
	for _, source := range Sources {
		rights = append(rights, source.Info().Rights...)
	}
	return append(rights, writeRights...)
}

var writeRights = []Right{
	{StepActions[ops.UpdatePool], OnCluster, true, "every change to a pool"},
	{StepActions[ops.DeletePool], OnCluster, true, "rotating and deleting pools"},
	{StepActions[ops.DeleteMachines], OnCluster, true, "removing nodes, and rotating with --surge"},
	{StepActions[ops.AbortOperation], OnCluster, true, "aborting an operation"},
	{StepActions[ops.UpgradeImage], OnCluster, true, "upgrading a node image"},
	{StepActions[ops.PutSnapshot], OnGroup, true, "creating and tagging pool snapshots"},
	{StepActions[ops.RemoveSnapshot], OnGroup, true, "deleting pool snapshots"},
	{"Microsoft.ContainerService/locations/operations/read", OnSubscription, true, "Azure's progress text"},
	{JoinSubnet, OnNetwork, true, "changing a pool in your own subnet"},
}
