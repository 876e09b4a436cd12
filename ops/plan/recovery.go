package plan

import (
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

var reconcile = &Operation{
	Kind: ops.Reconcile, Title: "Reconcile",
	Command:    Command{Group: RecoverGroup, Short: "Retry the last change of a Failed or Canceled pool", Examples: []string{"shop-prod-weu apps"}},
	Key:        Key{Key: "F", Help: "Retry a Failed or Canceled pool's last change."},
	Parameters: noWait,
	Needs:      podsAndSizes, Effects: check.Effects{Retries: true}, Checks: []ops.Check{check.Leftover},
	requires: []precondition{notManagedByAKS, notInRotation, poolIdle, clusterIdle}, needless: notBroken, build: (*draft).reconcile,
	reverse: never("Undo the change that it retried: `akspool history` lists the runs.", "a reconcile changes no setting: it only retries an earlier change"),
}

var settle = &Operation{
	Kind: ops.Settle, Title: "Settle",
	Command: Command{Group: RecoverGroup, Short: "Set a Failed or Canceled pool's count to the nodes that it has", Examples: []string{"shop-prod-weu apps"}},
	Key:     Key{Key: "T", Help: "Set a Failed or Canceled pool's count to the nodes that it has."},
	Needs:   podsAndSizes, requires: writable(notAutoscaledByProfile), needless: notBroken, build: (*draft).settle,
	reverse: (*reversal).restore,
}

// abort needs no facts, so that it waits for nothing. It is allowed during a rotation, which may be waiting for it.
var abort = &Operation{
	Kind: ops.Abort, Title: "Abort the operation on",
	Command:    Command{Group: RecoverGroup, Short: "Abort the operation that Azure is running on a pool", Examples: []string{"shop-prod-weu apps"}},
	Key:        Key{Key: "A", Help: "Abort the operation that is running in Azure."},
	Parameters: noWait,
	requires:   []precondition{notManagedByAKS},
	needless: func(p targetPool) string {
		return reason(!p.State.Busy(), "no operation is running on pool %s", p.Name)
	},
	build: (*draft).abort,
	reverse: func(r *reversal) {
		r.offer(ops.Reconcile, "Retry the operation")
		r.noWayBack("If the pool is still Canceled, a reconcile starts the operation again.", "Azure cannot continue an operation that has been aborted")
	},
}

var clearBackoff = &Operation{
	Kind: ops.ClearBackoff, Title: "Clear the backoff of",
	Command: Command{
		Group: RecoverGroup, Short: "Make the autoscaler retry a pool now",
		Detail:   "akspool switches the autoscaler off and on. If it is killed in between, the pool shows as unfinished.",
		Examples: []string{"shop-prod-weu apps"},
	},
	Key:     Key{Key: "C", Help: "Make the autoscaler try again at once."},
	Effects: check.Effects{AlsoRetries: true}, requires: writable(supportsAutoscaler), build: (*draft).clearBackoff,
	reverse: never("The autoscaler backs off again by itself if a scale-up fails.", "clearing a backoff changes no setting, and the backoff cannot be restored"),
	needless: func(p targetPool) string {
		return reason(!p.Autoscaler.On, "the autoscaler of pool %s is off, so it has no backoff", p.Name)
	},
}

func notBroken(p targetPool) string {
	return reason(!p.State.Broken(), "pool %s is neither Failed nor Canceled", p.Name)
}

// countExistingMachines counts a Failed or Canceled pool by its machines, because the missing ones use no quota yet.
func (d *draft) countExistingMachines() {
	if d.CountsMachines = d.From.State.Broken(); !d.CountsMachines {
		return
	}
	if machines := d.Machines(); machines.Known() && len(machines.Value) < d.From.Count {
		d.States[0] = ops.WithPool(d.Cluster.Pools, d.From.Grown(len(machines.Value)-d.From.Count))
	}
}

func (d *draft) reconcile() {
	pool := *d.From
	d.countExistingMachines()
	d.setResultingPool(pool)
	d.step(ops.Step{Kind: ops.UpdatePool, Estimate: ops.EstimateGrow}, "Retry the change that left %s %s, with a target of %s", pool.Name, pool.State, txt.Plural(pool.Count, "node"))
	if pool.Count > 0 && !pool.Stopped {
		d.awaitNodes()
	}
	if err := pool.LastError(); err != nil {
		d.Note("It will fail again unless the cause has been fixed: %s.", err.Summary())
	}
}

// reached counts the machines that work: those with a node or, without Kubernetes, all that Azure lists.
func (d *draft) reached() int {
	machines := d.Machines()
	if d.Kube() == nil {
		return len(machines.Value)
	}
	nodes := ops.Running(d.Kube().NodesOf(d.From.Name))
	if machines.Known() {
		nodes = slices.DeleteFunc(nodes, func(n *ops.Node) bool {
			return !slices.ContainsFunc(machines.Value, func(m ops.Machine) bool { return m.Is(n) })
		})
	}
	return len(nodes)
}

func (d *draft) settle() {
	pool := *d.From
	var reached int
	switch misses := d.Facts.Track(func() { reached = d.reached() }); {
	case misses.Loading():
		d.Plan.Pending = append(d.Plan.Pending, check.State)
		return
	case d.Machines().Err != nil && d.Kube() == nil:
		d.refuse("Scale it to a count of your choice.", "the count that %s reached is unknown, because %s", pool.Name, misses[0])
		return
	case len(pool.Sizes()) > 1:
		d.refuse("Scale the size that failed.", "pool %s has several sizes, so it has no single count to settle at", pool.Name)
		return
	}
	count := min(reached, pool.Count)
	if pool.System() {
		count = max(count, 1)
	}
	d.countExistingMachines()
	edits := props.Edits{pool.Resize("", count)}
	after, scaler := pool.With(edits...), pool.Autoscaler
	if !scaler.On {
		d.step(ops.Step{Kind: ops.UpdatePool, Edits: edits, Estimate: ops.EstimateShrink}, "Settle %s at %s", pool.Name, txt.Plural(count, "node"))
	} else {
		scaler.Min = min(scaler.Min, count)
		after = after.With(scaler.Edits()...)
		// Whether the write that switches the autoscaler off can also set the count is not documented.
		d.step(ops.Step{Kind: ops.UpdatePool, Edits: append(edits, ops.Autoscaler{}.Edits()...), Twice: true, Estimate: ops.EstimateShrink},
			"Settle %s at %s, with the autoscaler off", pool.Name, txt.Plural(count, "node"))
		d.step(ops.Step{Kind: ops.UpdatePool, Edits: scaler.Edits(), Estimate: ops.EstimateUpdate}, "Set the autoscaler of %s to %s", pool.Name, scaler)
	}
	d.setResultingPool(after)
	spare := len(d.Machines().Value) - count
	if d.Kube() != nil {
		spare -= d.Kube().UsageOf(pool.Name).Deallocated
	}
	if spare > 0 {
		d.Plan.Steps[0].Disrupts = true
		d.Note("Azure picks the %s to remove, and may pick one that works. To choose yourself, use `akspool remove-node`.", txt.Plural(spare, "machine"))
	}
}

func (d *draft) abort() {
	pool := d.From
	d.step(ops.Step{Kind: ops.AbortOperation, Estimate: ops.EstimateUpdate}, "Abort the operation that is running on %s: %s", pool.Name, pool.State)
	d.Note("Nothing is rolled back: %s is left Canceled, and you can then reconcile or settle it.", pool.Name)
	d.Note("Azure aborts the pool's latest operation, whoever started it.")
}

func (d *draft) clearBackoff() {
	d.planIntent(d.begin(rotate.Request{Goal: ops.RestartAutoscaler, Pool: *d.From, Count: d.From.Count, Autoscaler: d.From.Autoscaler}))
	d.Note("The backoff will return unless its cause has been fixed.")
	d.Note("If akspool is killed between the two writes, the pool shows as unfinished. Resuming switches the autoscaler on.")
}
