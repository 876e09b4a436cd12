package azure

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/txt"
)

func init() { provide(facts.MachineState, (*Client).machineState) }

// machineID keeps a node's provider ID, which its kubelet sets, from leading to any other kind of resource.
var machineID = regexp.MustCompile(`(?i)^/subscriptions/[\w-]+/resourceGroups/[^/]*[^/.]/providers/Microsoft\.Compute/(virtualMachineScaleSets/\w[\w.-]*/)?virtualMachines/\w[\w.-]*$`)

// https://learn.microsoft.com/rest/api/compute/virtual-machine-scale-set-vms/get-instance-view
func (c *Client) machineState(ctx context.Context, r facts.Request) (ops.MachineState, error) {
	id := strings.TrimPrefix(r.Key, "azure://")
	if !machineID.MatchString(id) {
		return ops.MachineState{}, errs.Errorf(errs.Remote, "the node's provider ID, %q, names no Azure VM", r.Key)
	}
	view, err := object(c.send(ctx, http.MethodGet, c.address(id+"/instanceView", "2024-07-01", ""), nil))
	if err != nil {
		return ops.MachineState{}, err
	}
	state := ops.MachineState{Power: "unknown", Provisioning: "unknown", Agent: text(view.Get("vmAgent.statuses.0.displayStatus"))}
	noteProblem := func(prefix string, status gjson.Result) {
		if level := status.Get("level").Str; level == "Warning" || level == "Error" {
			state.Problems = append(state.Problems, txt.Readable(prefix+cmp.Or(status.Get("message").Str, status.Get("displayStatus").Str, status.Get("code").Str)))
		}
	}
	for _, status := range view.Get("statuses").Array() {
		switch code := strings.Split(text(status.Get("code"))+"/", "/"); code[0] {
		case "PowerState":
			state.Power = code[1]
		case "ProvisioningState":
			state.Provisioning = code[1]
		}
		noteProblem("", status)
	}
	noteProblem("VM agent: ", view.Get("vmAgent.statuses.0"))
	for _, extension := range view.Get("extensions").Array() {
		noteProblem("extension "+extension.Get("name").Str+": ", extension.Get("statuses.0"))
	}
	if start := text(view.Get("maintenanceRedeployStatus.maintenanceWindowStartTime")); start != "" {
		state.Problems = append(state.Problems, "Azure plans maintenance from "+start)
	}
	return state, nil
}
