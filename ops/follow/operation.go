package follow

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// ofOperation goes by the nodes, because Azure reports an operation's progress only to whoever started it.
func ofOperation(set *facts.Set, pool ops.Pool, earlier Progress) Progress {
	p := Progress{Activity: Running, Account: "Azure is running it"}
	p.ID, p.State, p.To = pool.ETag, ops.RunActive, pool.Name // each operation gives the pool a new ETag
	p.Plan = ops.Plan{Title: fmt.Sprintf("Pool %s is %s", pool.Name, pool.State), Change: ops.Change{Cluster: pool.Cluster, Pool: pool.Name}, From: &pool, To: &pool}
	p.findBeginning(set, earlier, func(log []ops.LoggedOperation) (ops.LoggedOperation, bool) {
		if set.Cluster.State.Busy() { // an operation on the cluster works on each pool in turn
			if op, found := running(on(set.Cluster.ID.String(), log)); found {
				return op, true
			}
		}
		return running(on(pool.ID(), log))
	})
	step := ops.StepProgress{Step: ops.Step{Title: "Wait for Azure to finish with " + pool.Name}, State: ops.RunActive, Started: p.Started}
	switch kube := facts.Kubernetes.Get(set); {
	case kube.Err != nil:
		p.Account += ", and its progress is unknown because Kubernetes cannot be read: " + kube.Err.Summary()
	case !kube.Known():
	case kube.Value.Upgrading(pool):
		step.Title = "Upgrade the nodes of " + pool.Name + " to " + pool.TargetVersion()
		step.Detail = p.measureUpgrade(kube.Value, pool)
	default:
		u := kube.Value.UsageOf(pool.Name)
		step.Detail = fmt.Sprintf("%d Ready, %d wanted", u.Ready, pool.Count)
		if pool.State == ops.Deleting {
			step.Detail = txt.Plural(u.Nodes, "node") + " left"
		}
	}
	p.Steps = []ops.StepProgress{step}
	return p
}

// running is the newest operation that Azure did not refuse, if it has not ended.
func running(log []ops.LoggedOperation) (ops.LoggedOperation, bool) {
	op, found := seq.Find(log, func(op ops.LoggedOperation) bool { return op.Status != string(ops.Failed) })
	return op, found && op.Ended.IsZero()
}

func (p *Progress) measureUpgrade(k *ops.Kube, pool ops.Pool) (detail string) {
	if at := k.UpgradeAt(pool.Name); len(at) > 0 && at[0].Stuck {
		p.Obstacle = "the upgrade is held at " + at[0].String()
	} else if len(at) > 0 {
		p.Waiting.For = at[0].String()
	}
	if k.Outdated(pool) == "" { // at its end, or the upgrade changes neither
		return "every node has the pool's version and image"
	}
	p.Plan.Reimage = ops.ReimageRest
	nodes := k.NodesOf(pool.Name)
	surge := pool.SurgeNodes(nodes)
	upgraded := seq.Count(nodes, func(n *ops.Node) bool { return p.Plan.Upgraded(n) && !slices.Contains(surge, n) })
	p.Fraction, p.Measured = min(float64(upgraded)/float64(max(pool.Count, 1)), 1), true
	return fmt.Sprintf("%d of %s upgraded", upgraded, txt.Plural(pool.Count, "node"))
}
