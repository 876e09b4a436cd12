package change

import (
	"slices"

	"akspool/ops"
	"akspool/ops/props"
)

func rotateRows(f *form) []*row {
	spec := f.pool.Clone()
	count := fieldRow(props.Count, "{}")
	count.placeholder, count.help = "automatic", "Left empty, the count stays, or rises if smaller nodes need that."
	nodes := inSection("New nodes", f.sizeRow(spec, func() string { return f.pool.Name }), count, fieldRow(props.Zones, spec))
	rare := autoscalerRows(spec)
	rare = append(rare, settable(spec, slices.Concat(nodes, rare), func(*props.Field) bool { return true })...)

	pods, batch, timeout := drainRows(f)
	surge := countRow("Surge", "The most spare nodes at any time, for a subscription without the quota for a whole second pool.",
		"a whole second pool", f.seed.Drain.Surge, func(c *ops.Change) *int { return &c.Drain.Surge })
	soak := durationRow("Soak", "How long the old pool is kept, empty, so that a rollback is quick. Such as 10m.",
		span(f.ctx.Drain.Soak), f.seed.Drain.Soak, func(c *ops.Change) *ops.Duration { return &c.Drain.Soak })
	course := inSection("Rotation", append(namingRows(f), pods, surge.onlyIf(batch.when), batch, soak, holdRow(f), timeout)...)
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
