package change

import (
	"cmp"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

const drainFirst = "drain first"

func deleteRows(f *form) []*row {
	pods, batch, timeout := drainRows(f)
	return []*row{pods, batch, holdRow(f), timeout}
}

func drainNodeRows(f *form) []*row {
	batch, timeout := paceRows(f)
	return []*row{batch, timeout}
}

func removeNodeRows(f *form) []*row {
	count := choiceRow("Afterwards",
		option{name: "shrink the pool", meaning: "The pool's count falls for good. No new node comes, unless an autoscaler adds one."},
		option{name: "replace", chosen: f.seed.Replace, set: func(c *ops.Change) { c.Replace = true },
			meaning: "New nodes take their place, so the pool ends with the count that it has now."})
	pods, batch, timeout := drainRows(f)
	if len(f.seed.Nodes) == 1 {
		return []*row{count, pods, timeout}
	}
	return []*row{count, pods, batch, timeout}
}

func drainRows(f *form) (pods, batch, timeout *row) {
	pods = choiceRow("Pods",
		option{name: drainFirst, meaning: "Pods are evicted within their disruption budgets, and must be healthy elsewhere before the next node."},
		option{name: "no drain", chosen: f.seed.Drain.None, set: func(c *ops.Change) { c.Drain.None = true },
			meaning: "Kubernetes is not consulted. Pods die with their nodes, whatever their budgets say."})
	batch, timeout = paceRows(f)
	return pods, batch.onlyIf(pods.is(drainFirst)), timeout.onlyIf(pods.is(drainFirst))
}

func paceRows(f *form) (batch, timeout *row) {
	configured := f.ctx.Drain.Batch.String()
	if nodes := f.ctx.Drain.Batch.Nodes; nodes > 0 {
		configured = txt.Plural(nodes, "node")
	}
	batch = &row{label: "Batch", text: f.seed.Drain.Batch.String(), placeholder: cmp.Or(configured, "1 node"),
		help: "How many nodes are drained together: a number, a share such as 25%, or auto for as many as budgets and room allow.",
		set: func(c *ops.Change, text string) (err error) {
			if text == "" {
				return nil
			}
			if c.Drain.Batch, err = ops.ParseBatch(text); err != nil {
				return errs.Errorf(errs.Invalid, "Batch must be a whole number of nodes, a share such as 25%%, or auto")
			}
			return nil
		}}
	return batch, durationRow("Timeout", "How long to wait for a budget or a workload, such as 30m. Then the run pauses; it never forces.",
		span(cmp.Or(f.ctx.Drain.Timeout, ops.Duration(rotate.DefaultTimeout))), f.seed.Drain.Timeout, func(c *ops.Change) *ops.Duration { return &c.Drain.Timeout })
}

func holdRow(f *form) *row {
	return choiceRow("Once empty",
		option{name: "delete", meaning: "The run deletes " + f.pool.Name + " without asking again."},
		option{name: "hold", chosen: f.seed.Drain.Hold, set: func(c *ops.Change) { c.Drain.Hold = true },
			meaning: "The run pauses with " + f.pool.Name + " empty and still there. Then you resume, or roll back."})
}

func span(d ops.Duration) string {
	if d == 0 {
		return "none"
	}
	return txt.Brief(time.Duration(d))
}
