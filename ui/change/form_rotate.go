package change

import (
	"slices"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

func rotateRows(f *form) []*row {
	spec := f.pool.Clone()
	count := fieldRow(props.Count, "{}")
	count.placeholder, count.help = "automatic", "Left empty, the count stays, or rises if smaller nodes need that."
	nodes := inSection("New nodes", f.sizeRow(spec, func() string { return f.pool.Name }), count, fieldRow(props.Zones, spec))
	rare := autoscalerRows(spec)
	rare = append(rare, settable(spec, slices.Concat(nodes, rare), func(*props.Field) bool { return true })...)

	drain := parameterRows(f, seq.Filter(f.op.Parameters, func(p ops.Parameter) bool { return slices.Contains(rowOrder, p.Flag) })...)
	course := inSection("Rotation", append(namingRows(f), drain...)...)
	return f.withMore(slices.Concat(nodes, course), rare)
}

func namingRows(f *form) []*row {
	const rename = "new name"
	naming := choiceRow("Ends with",
		option{name: "same name", meaning: "Pods move twice: to a temporary pool, then to a new " + f.pool.Name + ". Selectors and Terraform keep working."},
		option{name: rename, chosen: f.seed.NewName != "", meaning: "Pods move once, in half the time. Whatever names " + f.pool.Name + " has to be changed."},
		option{name: "temporary pool", chosen: f.seed.KeepTemp, set: func(c *ops.Change) { c.KeepTemp = true },
			meaning: "Pods move once, and the temporary pool is kept in place of " + f.pool.Name + "."})
	temporary := f.valueRow(ops.TempNameFlag, "Temporary name", "automatic", "The name of the pool that holds the pods meanwhile.")
	renamed := f.nameRow(ops.NewNameFlag, "New name", "The name of the pool that replaces "+f.pool.Name+".")
	return []*row{naming, temporary.onlyIf(func() bool { return naming.text != rename }), renamed.onlyIf(naming.is(rename))}
}
