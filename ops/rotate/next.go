package rotate

import (
	"cmp"
	"fmt"
	"strings"

	"akspool/ops"
)

// Next returns the one action that is safe now, and has an answer for every observed state. Once the intent is stored,
// the tags decide, and in only names the rotation and its direction.
func Next(in ops.Intent, seen Observed) Decision {
	if d := checkCluster(seen.Cluster); d != nil {
		return *d
	}
	r, found := Find(in, seen.Cluster)
	switch {
	case !found && seen.Phase == Unclaimed:
		return claim(in, seen).storingIntent()
	case !found:
		seen.counted(scope{})
		return *untagged(in, seen)
	}
	switch stripped := cmp.Or(originalLostTags(in, r, seen), newPoolLostTags(r, seen)); {
	case stripped != nil:
		return *stripped
	case seen.Phase == Amending:
		return amend(in, r, seen).storingIntent()
	case r.Direction != in.Direction:
		return *blocked("Check `akspool rotation list` before you continue.", "someone else has changed the direction of this rotation")
	}
	m := newMove(r, seen)
	d := m.next()
	if m.from != nil {
		d.From, d.To = m.from.Name, m.toName
	}
	return *d
}

func checkCluster(c ops.Cluster) *Decision {
	switch {
	case c.Stopped:
		return blocked("Start it with `az aks start`.", "cluster %s is stopped", c.ID.Name)
	case c.State.Busy():
		return awaitAzure("cluster", c.ID.Name, c.State)
	}
	return nil
}

// checkPool waits for a running operation, whoever started it. An upgrade blocks instead, as it replaces the nodes.
func checkPool(p *ops.Pool) *Decision {
	switch {
	case p == nil || !p.State.Busy():
		return nil
	case strings.HasPrefix(string(p.State), "Upgrading"):
		return blocked("Wait for the upgrade to end.", "someone is upgrading pool %s", p.Name)
	}
	return awaitAzure("pool", p.Name, p.State)
}

func awaitAzure(noun, name string, state ops.State) *Decision {
	step := line(ops.AwaitNodes, "busy", name, "Wait for Azure to finish with %s %s (%s)", noun, name, state)
	step.Estimate = ops.EstimateShrink
	return &Decision{
		Verb: Wait, Step: step, Stage: step.Key, Timeout: AzureTimeout,
		Reason: fmt.Sprintf("Azure, where %s %s is %s", noun, name, state), Remedy: "Wait for that operation to end, or stop it with `akspool abort`.",
	}
}

// untagged decides when no pool has the rotation's tags: either it has finished, or someone has removed them.
func untagged(in ops.Intent, seen Observed) *Decision {
	pool, exists := seen.Cluster.Pool(Survivor(in))
	switch {
	case in.Goal == ops.DeleteGoal && !exists:
		return &Decision{Verb: Done}
	case seen.Phase != Finishing:
		return blocked("Either another operator has ended it, or the tags were removed, as a Terraform apply does. `akspool nodes` shows what is still cordoned.",
			"the rotation's tags are no longer on any pool")
	case exists && pool.State.Busy():
		return awaitAzure("pool", pool.Name, pool.State)
	}
	return &Decision{Verb: Done}
}

// Survivor is the name of the pool that the intent ends on, or of the pool that it deletes.
func Survivor(in ops.Intent) string {
	if in.Direction == ops.KeepTemp || in.Direction == ops.Forward && in.Goal == ops.NewName {
		return in.Via
	}
	return in.Pool
}
