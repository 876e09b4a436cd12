package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
)

func addRows(f *form) []*row {
	name := f.nameRow(ops.PoolName, "pool", "Lower-case letters and digits, starting with a letter: up to 12, or 6 for Windows.")
	like, preset := likeRow(f), presetRow(f)
	size := f.sizeRow("{}", func() string { return f.change.Like })
	common := slices.Concat([]*row{size, fieldRow(props.Count, "{}")}, autoscalerRows("{}"))
	common = append(common, f.settable("{}", common, func(field *props.Field) bool { return field.Common })...)
	rare := f.settable("{}", common, func(*props.Field) bool { return true })

	fields := slices.Concat(common, rare)
	rebase := func() {
		var start ops.Change
		_, _ = like.set(&start, like.text), preset.set(&start, preset.text) // a choice is never wrong
		spec := plan.PoolToAdd(start, f.cluster).Spec
		for _, r := range fields {
			r.rebase(spec)
		}
	}
	like.changed, preset.changed = rebase, rebase
	rebase()
	f.outcome = func() *ops.Pool { return new(plan.PoolToAdd(f.change, f.cluster)) }
	// One value can imply another: an autoscaled pool starts at its minimum, and Windows has no Ubuntu.
	f.validated = func() {
		spec := plan.PoolToAdd(f.change, f.cluster).Spec
		for _, r := range fields {
			if !r.edited() && r != f.focus && r.field != props.MinCount && r.field != props.MaxCount {
				r.rebase(spec)
			}
		}
	}
	return f.withMore(slices.Concat([]*row{name, like, preset}, common), rare)
}

func (f *form) nameRow(p ops.Parameter, thing, help string) *row {
	r := f.valueRow(p, "", help)
	r.set = func(c *ops.Change, text string) error {
		if p.Set(c, text) != nil {
			return missing("Give the " + thing + " a name.")
		}
		return nil
	}
	return r
}

func likeRow(f *form) *row {
	options := []option{{name: "none", meaning: "Start from the defaults, or choose a pool to copy every setting from."}}
	for _, p := range f.cluster.Pools {
		options = append(options, option{name: p.Name, meaning: "Every setting of " + p.Name + " is copied, but for those that you change below.",
			chosen: p.Name == f.seed.Like, set: func(c *ops.Change) { c.Like = p.Name }})
	}
	return choiceRow(ops.LikeFlag.Row, options...)
}

func presetRow(f *form) *row {
	options := []option{{name: "no preset", meaning: "Presets come from the configuration file."}}
	for _, p := range f.ctx.Presets {
		options = append(options, option{name: p.Name, meaning: "The settings of the preset " + p.Name + " are filled in below.",
			set: func(c *ops.Change) { c.Edits = append(c.Edits, p.Edits...) }})
	}
	return choiceRow("Preset", options...).onlyIf(func() bool { return len(f.ctx.Presets) > 0 })
}

func updateRows(f *form) []*row {
	scaling := []*props.Field{props.Count, props.Autoscale, props.MinCount, props.MaxCount}
	rows := f.settable(f.pool.Clone(), nil, func(field *props.Field) bool {
		return field.Effect == props.InPlace && !slices.Contains(scaling, field)
	})
	reimaging := f.settable(f.pool.Clone(), nil, func(field *props.Field) bool { return field.Effect == props.Reimages && field != props.Version })
	return append(rows, inSection("Azure reimages the nodes", reimaging...)...)
}

func profileRows(f *form) []*row {
	f.outcome = f.plannedPool
	return f.settable(f.pool.Spec, nil, func(*props.Field) bool { return true })
}

func snapshotRows(f *form) []*row {
	tags := fieldRow(props.Tags, "{}")
	tags.help = "The snapshot's Azure tags, as key=value."
	suggested := f.pool.Name + "-" + time.Now().UTC().Format("20060102-1504")
	name := f.valueRow(ops.SnapshotFlag, suggested, "Up to 63 letters, digits, '-' or '_'. The snapshot is created in "+f.cluster.ID.Group+".")
	name.set = func(c *ops.Change, text string) error { return ops.SnapshotFlag.Set(c, cmp.Or(text, suggested)) }
	return []*row{name, tags}
}

func rotateRows(f *form) []*row {
	spec := f.pool.Clone()
	nodes := inSection("New nodes", f.sizeRow(spec, func() string { return f.pool.Name }), rotatedCountRow(f), fieldRow(props.Zones, spec))
	rare := autoscalerRows(spec)
	rare = append(rare, f.settable(spec, slices.Concat(nodes, rare), func(*props.Field) bool { return true })...)

	drain := parameterRows(f, seq.Filter(f.op.Parameters, func(p ops.Parameter) bool { return slices.Contains(rowOrder, p.Flag) })...)
	course := inSection("Rotation", append(namingRows(f), drain...)...)
	return f.withMore(slices.Concat(nodes, course), rare)
}

// rotatedCountRow shows the count that the plan will have while the row is empty, and what it does to the pool's vCPUs.
func rotatedCountRow(f *form) *row {
	r := fieldRow(props.Count, "{}")
	r.help = "Leave this empty to keep the count. It rises only if the pods need more nodes."
	size := func(name string) ops.SizeOption {
		option, _ := seq.Find(f.sizes.Value, func(o ops.SizeOption) bool { return strings.EqualFold(o.Name, name) })
		return option
	}
	chosen := func() ops.SizeOption { return size(cmp.Or(f.change.Edits.Spec().Text(props.VMSize), f.pool.Size)) }
	// planned is not exact if it rests on the nodes that the pods need, and that was worked out for other settings or not yet.
	planned := func() (after ops.Pool, exact bool) {
		exact = f.sizes.complete || len(f.sizes.Value) > 0 || !f.change.Edits.Has(props.VMSize)
		edits := f.change.Edits
		after = plan.Resizing{Pool: f.pool, Edits: edits, Sizes: ops.Sizes{size(f.pool.Size).Size, chosen().Size}, Needed: func(ops.Pool, ops.Size) int {
			exact = f.sizes.complete && !f.change.Drain.None && !edits.HasAny(props.MaxPods, props.Zones, props.Taints, props.Labels)
			return chosen().NodesNeeded
		}}.After()
		return after, exact
	}
	f.outcome = func() *ops.Pool {
		after, _ := planned()
		return &after
	}
	r.fallback = func() string {
		after, exact := planned()
		if !exact {
			return fmt.Sprint("about ", after.Count)
		}
		return strconv.Itoa(after.Count)
	}
	r.aside = func() string {
		if before, after := f.pool.Count*size(f.pool.Size).VCPUs, f.outcome().Count*chosen().VCPUs; before > 0 && after > 0 && before != after {
			return fmt.Sprintf("%d → %d vCPUs in all", before, after)
		}
		return ""
	}
	return r
}

func namingRows(f *form) []*row {
	rename := ops.NewNameFlag.Choice
	naming := choiceRow(ops.NewNameFlag.Row,
		option{name: "same name", meaning: "Pods move twice: to a temporary pool, then to a new " + f.pool.Name + ". Selectors and Terraform keep working."},
		option{name: rename, chosen: f.seed.NewName != "", meaning: "Pods move once, in half the time. Whatever names " + f.pool.Name + " has to be changed."},
		option{name: ops.KeepTempFlag.Choice, chosen: f.seed.KeepTemp, set: func(c *ops.Change) { c.KeepTemp = true },
			meaning: "Pods move once, and the temporary pool is kept in place of " + f.pool.Name + "."})
	temporary := f.valueRow(ops.TempNameFlag, f.cluster.FreeName(f.pool, "tmp"), "The name of the pool that holds the pods meanwhile.")
	renamed := f.nameRow(ops.NewNameFlag, "pool", "The name of the pool that replaces "+f.pool.Name+".")
	renamed.label = "New name"
	return []*row{naming, temporary.onlyIf(func() bool { return naming.text != rename }), renamed.onlyIf(naming.is(rename))}
}
