package timeline

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
)

const noEnd = "no end recorded"

// verbs word the operations, by what follows the resource's type in their names. Any other keeps Azure's name.
var verbs = map[string]string{
	"write": "Create or update", "delete": "Delete", "start/action": "Start", "stop/action": "Stop", "abort/action": "Abort the operation on",
	"upgradenodeimageversion/action": "Upgrade the node image of", "deletemachines/action": "Delete machines of", "delete/action": "Delete VMs of",
	"reimage/action": "Reimage", "restart/action": "Restart", "redeploy/action": "Redeploy", "deallocate/action": "Deallocate",
	"manualupgrade/action": "Apply the latest model to VMs of",
}

// fromAzure separates the operations on the pool and its machines from those on its cluster.
func fromAzure(set *facts.Set, pool string, period time.Duration) (own, ofCluster []Entry) {
	c, machines := set.Cluster, regexp.MustCompile(ops.MachinePattern(pool))
	for _, op := range facts.Operations.At(set, facts.LogKey(c.ID.Group, period)).Value {
		switch {
		case strings.EqualFold(op.Resource, c.ID.PoolID(pool)):
			own = append(own, entryOf(op, "pool "+pool))
		case strings.EqualFold(op.Resource, c.ID.String()):
			ofCluster = append(ofCluster, entryOf(op, "cluster "+c.ID.Name))
		}
	}
	if c.NodeGroup == "" {
		return own, ofCluster
	}
	for _, op := range facts.Operations.At(set, facts.LogKey(c.NodeGroup, period)).Value {
		if _, name, compute := strings.Cut(strings.ToLower(op.Resource), "/providers/microsoft.compute/virtualmachine"); compute && machines.MatchString(name) {
			name = strings.NewReplacer("scalesets/", "scale set ", "/virtualmachines/", ", VM ", "s/", "VM ").Replace(name)
			own = append(own, entryOf(op, name))
		}
	}
	return own, ofCluster
}

func entryOf(op ops.LoggedOperation, subject string) Entry {
	action := path.Base(op.Operation)
	if strings.EqualFold(action, "action") {
		action = path.Base(path.Dir(op.Operation)) + "/action"
	}
	entry := Entry{
		At: op.Began, Ended: op.Ended, Source: Azure, Who: cmp.Or(op.Caller, "unknown"), Result: strings.ToLower(op.Status),
		What:   cmp.Or(verbs[strings.ToLower(action)], "Run "+strings.TrimSuffix(action, "/action")+" on") + " " + subject,
		Failed: strings.EqualFold(op.Status, "Failed"), Operation: op.Operation, Resource: op.Resource, ID: op.Correlation,
	}
	if op.Ended.IsZero() {
		entry.Result = noEnd
	} else if op.Message != "" {
		entry.Detail = strings.TrimPrefix(op.Code+": "+op.Message, ": ")
	}
	return entry
}
