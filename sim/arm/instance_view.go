package arm

import (
	"encoding/json"
	"path"
	"strings"
	"time"

	"akspool/sim/link"
)

func init() {
	const compute = atGroup + "/providers/microsoft.compute"
	serveRoutes(
		route{"GET " + compute + "/virtualmachinescalesets/{set}/virtualmachines/{vm}/instanceview",
			"Microsoft.Compute/virtualMachineScaleSets/virtualMachines/instanceView/read", limit{}, (*Azure).getInstanceView},
		route{"GET " + compute + "/virtualmachines/{vm}/instanceview", "Microsoft.Compute/virtualMachines/instanceView/read", limit{}, (*Azure).getInstanceView},
	)
}

// https://learn.microsoft.com/rest/api/compute/virtual-machine-scale-set-vms/get-instance-view
func (a *Azure) getInstanceView(r *request) (reply, *refusal) {
	id := "azure://" + path.Dir(r.URL.Path)
	for _, c := range a.clusters {
		if !strings.EqualFold(c.spec.NodeResourceGroup, r.PathValue("group")) {
			continue
		}
		c.createMachines()
		for _, p := range c.pools {
			for _, m := range p.machines {
				if strings.EqualFold(m.ProviderID, id) {
					return reply{body: instanceView(m)}, nil
				}
			}
		}
	}
	return reply{}, resourceNotFound("Microsoft.Compute/virtualMachines/"+r.PathValue("vm"), r.PathValue("group"))
}

// instanceView has the states of https://learn.microsoft.com/azure/virtual-machines/states-billing
func instanceView(m link.Machine) json.RawMessage {
	status := func(code, display string) json.RawMessage {
		return object{"code": encode(code), "level": encode("Info"), "displayStatus": encode(display)}.json()
	}
	provisioned, power := status("ProvisioningState/succeeded", "Provisioning succeeded"), status("PowerState/running", "VM running")
	view := object{}
	switch {
	case m.Deallocated:
		power = status("PowerState/deallocated", "VM deallocated")
	case time.Now().Before(m.JoinsAt):
		provisioned, power = status("ProvisioningState/creating", "Creating"), status("PowerState/starting", "VM starting")
	default:
		view["vmAgent"] = object{"statuses": array([]json.RawMessage{status("ProvisioningState/succeeded", "Ready")})}.json()
	}
	view["statuses"] = array([]json.RawMessage{provisioned, power})
	return view.json()
}
