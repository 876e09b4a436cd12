package arm

import (
	"encoding/json"
	"net/http"
	"slices"

	"akspool/sim/link"
)

const abortWork Work = "abort"

func deletePool(c *cluster, r *request) (reply, *refusal) {
	p := c.pool(r.PathValue("pool"))
	if p == nil {
		return reply{status: http.StatusNoContent}, nil
	}
	if refused := precondition(p, r.Header); refused != nil {
		return reply{}, refused
	}
	op, refused := p.delete(r.URL.Query().Get("ignore-pod-disruption-budget") != "true")
	if refused != nil {
		return reply{}, refused
	}
	return op.accepted(r, http.StatusAccepted, nil), nil
}

// delete displaces a running operation:
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/error-codes/aksoperationpreempted-error
func (p *pool) delete(drain bool) (*operation, *refusal) {
	c := p.cluster
	if refused := c.admit(nil); refused != nil {
		return nil, refused
	}
	if p.spec.system() && !c.hasSystemPoolBeside(p) {
		return nil, lastSystemPool()
	}
	if p.operation != nil {
		p.operation.end(canceled, &link.Error{Code: "AKSOperationPreemptedByDelete", Message: "This operation has been preempted by a deleting operation."})
	}
	p.deleting = true
	return p.start(Delete, "Deleting", func(op *operation) *link.Error {
		err := op.clear(deleteTime, drain)
		if err == nil {
			c.pools = slices.DeleteFunc(c.pools, func(other *pool) bool { return other == p })
		}
		return err
	}), nil
}

// deleteMachines neither cordons nor drains: https://learn.microsoft.com/azure/aks/delete-node-pool
func deleteMachines(p *pool, r *request) (reply, *refusal) {
	var body struct{ MachineNames []string }
	if err := json.Unmarshal(r.body, &body); err != nil || len(body.MachineNames) == 0 {
		return reply{}, badRequest("InvalidParameter", "The request names no machines.")
	}
	if refused := p.cluster.admit(p); refused != nil {
		return reply{}, refused
	}
	for _, name := range body.MachineNames {
		if !slices.Contains(p.machineNames(), name) {
			return reply{}, badRequest("InvalidParameter", "Cannot find any valid machines to delete: %s is not in the agent pool %s.", name, p.name)
		}
	}
	if p.spec.system() && len(body.MachineNames) >= len(p.machines) {
		return reply{}, badRequest("OperationNotAllowed", "A system agent pool must keep at least one machine.")
	}
	return p.start(Scale, "DeletingMachines", func(op *operation) *link.Error {
		return op.after(deleteMachinesTime, func() {
			p.remove(body.MachineNames)
			p.recount()
		})
	}).accepted(r, http.StatusAccepted, nil), nil
}

func abort(p *pool, r *request) (reply, *refusal) {
	before := p.json()
	op, refused := p.abort()
	if refused != nil {
		return reply{}, refused
	}
	return op.accepted(r, http.StatusAccepted, before), nil
}

// abort rolls nothing back: https://learn.microsoft.com/azure/aks/manage-abort-operations
func (p *pool) abort() (*operation, *refusal) {
	if state := p.spec.ProvisioningState; !busy(state) || state == "Deleting" || state == "Canceling" {
		return nil, notAllowed("Cancel operation is not allowed when the provisioning state of the agent pool is %s.", state)
	}
	if p.operation != nil {
		p.operation.end(canceled, &link.Error{Code: canceled, Message: "Operation is being canceled by user"})
	}
	if p.spec.ProvisioningState == "Stopping" { // as recorded, the pool then runs as before
		p.edit(func(o object) {
			set(o, "powerState", powerState{running})
			set(o, "count", p.countStopped)
		})
	}
	return p.start(abortWork, "Canceling", func(op *operation) *link.Error { return op.wait(abortTime) }), nil
}
