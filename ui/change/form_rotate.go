package change

import (
	"slices"
	"time"

	"akspool/ops"
)

func rotateRows(f *form) []*row {
	spec := f.pool.Clone()
	count := fieldRow(ops.Count, "{}")
	count.placeholder, count.help = "automatic", "Left empty, the count stays, or rises if smaller nodes need that."
	nodes := inSection("New nodes", f.sizeRow(spec, func() string { return f.pool.Name }), count, fieldRow(ops.Zones, spec))
	rare := autoscalerRows(spec)
	rare = append(rare, settable(spec, slices.Concat(nodes, rare), func(*ops.Field) bool { return true })...)

	pods, batch, timeout := drainRows(f)
	surge := countRow("Surge", "The most spare nodes at any time, for a subscription without the quota for a whole second pool.",
		"a whole second pool", f.seed.Drain.Surge, func(c *ops.Change) *int { return &c.Drain.Surge })
	soak := durationRow("Soak", "How long the old pool is kept, empty, so that a rollback is quick. Such as 10m.",
		f.inForce(span(f.ctx.Drain.Soak)), f.seed.Drain.Soak, func(c *ops.Change) *ops.Duration { return &c.Drain.Soak })
	course := inSection("Rotation", append(namingRows(f), pods, surge.onlyIf(batch.when), batch, soak, timeout)...)
	return f.withMore(slices.Concat(nodes, course), rare)
}

func namingRows(f *form) []*row {
	const rename = "new name"
	naming := choiceRow("Ends with",
		option{name: "same name", meaning: "Pods move twice: to a temporary pool, then to a new " + f.pool.Name + ". Selectors and Terraform keep working."},
		option{name: rename, chosen: f.seed.NewName != "", meaning: "Pods move once, in half the time. Whatever names " + f.pool.Name + " has to be changed."},
		option{name: "temporary pool", chosen: f.seed.KeepTemp, set: func(c *ops.Change) { c.KeepTemp = true },
			meaning: "Pods move once, and the temporary pool is kept in place of " + f.pool.Name + "."})
	temporary := textRow("Temporary name", "The name of the pool that holds the pods meanwhile.",
		f.seed.TempName, func(c *ops.Change) *string { return &c.TempName })
	temporary.placeholder = "automatic"
	renamed := nameRow("New name", "The name of the pool that replaces "+f.pool.Name+".",
		f.seed.NewName, func(c *ops.Change) *string { return &c.NewName })
	return []*row{naming, temporary.onlyIf(func() bool { return naming.text != rename }), renamed.onlyIf(naming.is(rename))}
}

func deleteRows(f *form) []*row {
	pods, batch, timeout := drainRows(f)
	return []*row{pods, batch, timeout}
}

func drainRows(f *form) (pods, batch, timeout *row) {
	const drain = "drain first"
	seed := f.seed.Drain
	pods = choiceRow("Pods",
		option{name: drain, meaning: "Pods are evicted within their disruption budgets, and must be healthy elsewhere before the next node."},
		option{name: "no drain", chosen: seed.None, set: func(c *ops.Change) { c.Drain.None = true },
			meaning: "Kubernetes is not consulted. Pods die with their nodes, whatever their budgets say."})
	batch = countRow("Batch", "How many nodes are drained together.",
		f.inForce(ops.Plural(f.ctx.Drain.Batch.Nodes, "node")), seed.Batch.Nodes, func(c *ops.Change) *int { return &c.Drain.Batch.Nodes })
	timeout = durationRow("Timeout", "How long to wait for a budget or a workload, such as 30m. Then the run pauses; it never forces.",
		f.inForce(span(f.ctx.Drain.Timeout)), seed.Timeout, func(c *ops.Change) *ops.Duration { return &c.Drain.Timeout })
	return pods, batch.onlyIf(pods.is(drain)), timeout.onlyIf(pods.is(drain))
}

// inForce is the placeholder of a drain option.
func (f *form) inForce(value string) string {
	if f.ctx.Drain == (ops.DrainOptions{}) {
		return "default"
	}
	return value
}

func span(d ops.Duration) string {
	if d == 0 {
		return "none"
	}
	return ops.Brief(time.Duration(d))
}
