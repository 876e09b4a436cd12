package azure

import (
	"fmt"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

func TestTheEntriesOfOneOperationAreFolded(t *testing.T) {
	entry := func(minute int, category, action, resource, status string) string {
		return fmt.Sprintf(`{"eventTimestamp":"2026-01-01T03:%02d:00.1234567Z","category":{"value":%q},"operationName":{"value":%q},"resourceId":%q,"status":{"value":%q},
"correlationId":"one-deployment","caller":"oncall"}`, minute, category, action, resource, status)
	}
	const admin = "Administrative"
	client, _ := play(t, page("", entry(9, admin, "x/write", "/APPS", "Succeeded"), entry(9, admin, "x/write", "/apps", "Accepted"), entry(1, admin, "x/write", "/apps", "Started"),
		entry(5, admin, "x/write", "/web", "Accepted"), entry(2, "Policy", "policies/audit/action", "/apps", "Succeeded"), entry(3, admin, "x/listClusterUserCredential/action", "/", "Succeeded")))
	found, err := client.operations(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: facts.LogKey("rg", time.Hour)})
	must(t, err)
	same(t, seq.Map(found, func(op ops.LoggedOperation) string {
		return fmt.Sprintln(op.Resource, op.Status, op.Began.Minute(), op.Ended.Minute(), op.Caller)
	}), []string{"/web Accepted 5 0 oncall\n", "/APPS Succeeded 1 9 oncall\n"})
}

func TestAMachinesStateHasItsErrorsAndNeedsTheIDOfAVM(t *testing.T) {
	const vm = "azure:///subscriptions/s/resourceGroups/mc_rg/providers/Microsoft.Compute/virtualMachineScaleSets/aks-apps-1-vmss/virtualMachines/3"
	client, _ := play(t, reply{status: 200, body: `{"statuses":[{"code":"ProvisioningState/failed/VMExtensionProvisioningError","level":"Error","message":"no"},{"code":"PowerState/running"}],
"extensions":[{"name":"vmssCSE","statuses":[{"level":"Error","message":"exit 50"}]}]}`})
	state, err := client.machineState(t.Context(), facts.Request{Key: vm})
	must(t, err)
	same(t, state, ops.MachineState{Power: "running", Provisioning: "failed", Problems: []string{"no", "extension vmssCSE: exit 50"}})
	for _, id := range []string{"", "kind://docker/node", vm + "/../.."} {
		_, err = client.machineState(t.Context(), facts.Request{Key: id})
		wantError(t, err, errs.Remote)
	}
}
