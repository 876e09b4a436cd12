package arm

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"akspool/sim/link"
)

// https://learn.microsoft.com/rest/api/aks/agent-pools/create-or-update
func putPool(c *cluster, r *request) (reply, *refusal) {
	var body struct{ Properties json.RawMessage }
	if err := json.Unmarshal(r.body, &body); err != nil || body.Properties == nil {
		return reply{}, badRequest("InvalidRequestContent", "The request content is not a pool with properties.").byARM()
	}
	name := path.Base(r.spelled)
	existing := c.pool(name)
	conflict, mismatch := c.admit(existing), precondition(existing, r.Header)
	if refused := either(c.azure.settings.Readings.ConflictFirst, cmp.Or(conflict, mismatch), cmp.Or(mismatch, conflict)); refused != nil {
		return reply{}, refused
	}
	if existing != nil && r.olderThan(rollbackAddedIn) {
		body.Properties, _ = sjson.DeleteBytes(body.Properties, "nodeImageVersion") // fails only on a bad path
	}
	op, refused := c.put(name, body.Properties)
	if refused != nil {
		return reply{}, refused
	}
	return op.accepted(r, either(existing == nil, http.StatusCreated, http.StatusOK), r.showPool(op.pool)), nil
}

// precondition follows https://learn.microsoft.com/azure/aks/use-etags
func precondition(p *pool, h http.Header) *refusal {
	match, noneMatch := strings.Trim(h.Get("If-Match"), `"`), h.Get("If-None-Match")
	switch {
	case noneMatch != "" && (noneMatch != "*" || match != ""):
		return badRequest("BadRequest", "If-None-Match takes only *, and cannot be sent with If-Match.")
	case noneMatch != "" && p != nil, match != "" && (p == nil || match != "*" && match != p.eTag):
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "Operation is not allowed: the condition on the entity tag was not met.")
	}
	return nil
}

// admit says why the cluster, or a pool if it is not nil, takes no write now.
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/create-upgrade-delete/operationnotallowed
func (c *cluster) admit(p *pool) *refusal {
	state := c.spec.ProvisioningState
	switch {
	case c.stopped():
		return badRequest("OperationNotAllowed", "Operation is not allowed: the managed cluster %s is in a stopped state.", c.name)
	case busy(state):
		return notAllowed("Operation is not allowed because there's an in progress %s managed cluster operation on %s.", strings.ToLower(state), c.name)
	case state == failed && c.azure.settings.Readings.FailedClusterRefuses:
		return badRequest("OperationNotAllowed", "Operation is not allowed: the managed cluster %s is in a failed state.", c.name)
	case p != nil && p.operation != nil:
		return notAllowed("Operation is not allowed because there's an in progress %s node pool operation (operation ID: %s) on the agent pool %s started on UTC %s.",
			p.operation.work, p.operation.id, p.name, p.operation.began.UTC().Format("2006-01-02T15:04:05Z"))
	case p != nil && busy(p.spec.ProvisioningState):
		return notAllowed("Operation is not allowed: Another agentpool operation (%s) is in progress.", p.spec.ProvisioningState)
	case p != nil && p.deleting:
		return badRequest("OperationNotAllowed", "Operation is not allowed: the agent pool %s is being deleted, and takes only another delete.", p.name)
	}
	if _, err := c.kubernetes(); err != nil {
		return refuse(http.StatusInternalServerError, "InternalOperationError", "%v", err)
	}
	return nil
}

func (c *cluster) put(name string, text json.RawMessage) (*operation, *refusal) {
	sent, err := decodeObject(text)
	var asked poolSpec
	if err == nil {
		asked, err = readSpec(sent)
	}
	if err != nil {
		return nil, badRequest("UnmarshalError", "The properties could not be read: %v.", err)
	}
	image := asked.NodeImageVersion
	for _, key := range []string{"name", "eTag", "provisioningState", "currentOrchestratorVersion", "nodeImageVersion", "status", "virtualMachineNodesStatus"} {
		delete(sent, key)
	}
	if p := c.pool(name); p != nil {
		return p.update(sent, image)
	}
	return c.create(name, sent, image)
}

func (c *cluster) create(name string, sent object, image string) (*operation, *refusal) {
	asked, _ := readSpec(sent)
	if sent["count"] == nil && !asked.EnableAutoScaling && asked.Type != virtualMachinesType {
		return nil, invalid("count", "The value of parameter count is invalid.")
	}
	set(sent, "powerState", powerState{running})
	p := c.newPool(name)
	spec, _ := c.applyDefaults(sent)
	given, refused := c.azure.imageFor(spec, true)
	if refused = cmp.Or(c.checkNew(name, asked, spec), refused, c.checkPool(p, spec)); refused != nil {
		return nil, refused
	}
	// https://github.com/hashicorp/terraform-provider-azurerm/issues/30395
	if image != "" && image != given {
		return nil, invalid("nodeImageVersion", "The node image version %q cannot be chosen for a new pool.", image)
	}
	set(sent, "nodeImageVersion", given)
	spec.NodeImageVersion = given
	p.properties, p.spec, c.pools = sent, spec, append(c.pools, p)
	return p.start(Create, "Creating", func(op *operation) *link.Error {
		return op.converge("CreatingAgentPool", either(spec.windows(), createWindowsTime, createTime))
	}), nil
}

// update keeps what the request leaves out, as recorded.
func (p *pool) update(sent object, image string) (*operation, *refusal) {
	c, was := p.cluster, p.spec
	if refused := checkFixed(p.properties, sent); refused != nil {
		return nil, refused
	}
	next := p.merge(sent)
	spec, _ := readSpec(next)
	stopping, starting := spec.PowerState.Code == stopped, was.PowerState.Code == stopped && spec.PowerState.Code != stopped
	switch readings := c.azure.settings.Readings; {
	case was.Type == virtualMachinesType:
		set(next, "virtualMachineNodesStatus", p.present())
	case stopping:
		set(next, "count", 0)
	case starting:
		set(next, "count", cmp.Or(spec.Count, p.countStopped, spec.MinCount, 1))
	case spec.EnableAutoScaling, was.EnableAutoScaling && readings.DisablingIgnoresCount:
		// https://github.com/Azure/AKS/releases/tag/2019-10-28
		set(next, "count", was.Count)
	}
	// The same minor version, spelled as an alias, is no upgrade.
	if v := spec.OrchestratorVersion; !isAlias(v) || !strings.HasPrefix(was.CurrentOrchestratorVersion, v+".") {
		set(next, "currentOrchestratorVersion", c.patchFor(v))
	}
	spec, _ = readSpec(next)
	rollback := p.rollsBack(spec, image)
	renewing := rollback || p.reimages(next, spec)
	var refused *refusal
	switch {
	case rollback:
		refused = p.checkRollback(spec, image)
	case renewing:
		// Without a snapshot in the request, the nodes get the latest image: https://learn.microsoft.com/azure/aks/node-pool-snapshot
		if sent["creationData"] == nil {
			delete(next, "creationData")
			spec.CreationData.SourceResourceID = ""
		}
		image, refused = c.azure.imageFor(spec, true)
	}
	if refused = cmp.Or(p.checkChange(spec, renewing, rollback), refused, c.checkPool(p, spec)); refused != nil {
		return nil, refused
	}
	if renewing {
		p.beginUpgrade(next, image)
	}
	if rollback {
		p.earlier = nil
	}
	spec, _ = readSpec(next)
	p.properties, p.spec = next, spec
	switch {
	case stopping && (was.PowerState.Code != stopped || len(p.machines) > 0):
		p.countStopped = cmp.Or(was.Count, p.countStopped)
		return p.start(Update, "Stopping", func(op *operation) *link.Error { return op.clear(stopTime, true) }), nil
	case stopping:
		return p.start(Update, "Updating", func(op *operation) *link.Error { return op.wait(updateTime) }), nil
	case starting:
		return p.start(Scale, "Starting", func(op *operation) *link.Error { return op.converge("StartingAgentPool", startTime) }), nil
	case renewing || p.outdated():
		return p.start(Upgrade, "Upgrading", (*operation).reimage), nil
	case spec.nodes() != p.live("") || len(p.surplus()) > 0:
		return p.start(Scale, "Scaling", func(op *operation) *link.Error { return op.converge("ScalingAgentPool", addTime) }), nil
	}
	return p.start(Update, "Updating", func(op *operation) *link.Error { return op.wait(updateTime) }), nil
}

func (p *pool) merge(sent object) object {
	next := maps.Clone(p.properties)
	if sent["enableAutoScaling"] != nil || !p.cluster.azure.settings.Readings.OmittedAutoscalerStays {
		set(next, "enableAutoScaling", false)
		delete(next, "minCount")
		delete(next, "maxCount")
	}
	for key, value := range sent {
		if !slices.Contains(fixedProperties, key) && string(value) != `""` {
			next[key] = value
		}
	}
	// Older API versions do not know all of these settings, and cannot mean to remove them.
	for _, key := range []string{"upgradeSettings", "securityProfile"} {
		kept, _ := decodeObject(p.properties[key])
		if given, _ := decodeObject(sent[key]); kept != nil && given != nil {
			maps.Copy(kept, given)
			next[key] = kept.json()
		}
	}
	dropBlanks(next)
	return next
}
