package change

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
)

func scaleRows(f *form) []*row {
	count := fieldRow(props.Count, f.pool.Spec.With(props.Set(props.Count, f.pool.Count))).required()
	count.help = "Type a number, or step with ← and →. A User pool can go down to 0."
	growth := func() int {
		to, err := strconv.Atoi(strings.TrimSpace(count.text))
		if from, _ := strconv.Atoi(count.base); err == nil && count.err == nil {
			return to - from
		}
		return 0
	}
	count.aside = func() string {
		switch by := growth(); {
		case by > 0:
			return "adds " + txt.Plural(by, "node")
		case by < 0:
			return "removes " + txt.Plural(-by, "node")
		}
		return ""
	}
	f.focus, f.outcome = count, f.plannedPool
	rows := []*row{count}
	switch {
	case len(f.pool.Sizes()) > 1:
		rows = []*row{partRow(f.pool.Sizes(), count), count}
	case f.pool.Autoscaler.On:
		rows = append(rows, routeRow(f, count))
	}
	return append(rows, scaleInRows(f, func() bool { return growth() < 0 })...)
}

// scaleInRows drain by default. Without Kubernetes, or without scale sets, there is no choice but to leave it to Azure.
func scaleInRows(f *form, shrinks func() bool) []*row {
	pods := choiceRow(ops.DrainFlag.Row,
		option{name: ops.DrainFlag.Choice, set: func(c *ops.Change) { c.DrainFirst = true },
			meaning: "akspool picks the nodes, names them in the plan, drains them and deletes those machines."},
		option{name: "let Azure choose", meaning: "Azure picks the nodes and drains them itself. The plan cannot say which pods move."})
	pods.onlyIf(func() bool { return shrinks() && !f.unreachable && f.pool.Type != ops.AvailabilitySet })
	return append([]*row{pods}, parameterRows(f, ops.BatchFlag, ops.TimeoutFlag)...)
}

// routeRow asks how to reach a count that the autoscaler would otherwise undo.
func routeRow(f *form, count *row) *row {
	route := func(name string, r ops.ScaleRoute, meaning string) option {
		return option{name: name, chosen: f.seed.Route == r, set: func(c *ops.Change) { c.Route = r },
			meaning: fmt.Sprintf("%s The plan shows the way back to %s.", meaning, f.pool.Autoscaler)}
	}
	r := choiceRow(ops.RaiseMinFlag.Row,
		route(ops.RaiseMinFlag.Choice, ops.RaiseMinimum, "The autoscaler stays on, and keeps at least this many nodes."),
		route(ops.AutoscalerOffFlag.Choice, ops.AutoscalerOff, "The pool stays at exactly this many nodes."))
	choose := r.set
	r.set = func(c *ops.Change, text string) error {
		err, asked := choose(c, text), c.Edits.Spec()
		if c.Route == ops.RaiseMinimum && count.err == nil && asked.Int(props.Count) < f.pool.Count {
			return errs.Errorf(errs.Invalid, "a minimum removes no node").WithFix("To go down to %d, switch the autoscaler off.", asked.Int(props.Count))
		}
		return err
	}
	return r
}

// partRow picks which size of a VirtualMachines pool is scaled.
func partRow(parts []ops.SizeCount, count *row) *row {
	var options []option
	for _, part := range parts {
		options = append(options, option{name: part.Size, meaning: "The pool has machines of several sizes, each with its own count.",
			set: func(c *ops.Change) { c.Edits = append(c.Edits, props.Set(props.VMSize, part.Size)) }})
	}
	r := choiceRow(props.VMSize.Label, options...)
	r.changed = func() {
		count.base = strconv.Itoa(parts[slices.Index(r.choices, r.text)].Count)
		count.text = count.base
	}
	r.changed()
	return r
}

// autoscaleRows start switched on: that is what an operator opens the form for, if it is off.
func autoscaleRows(f *form) []*row {
	f.outcome = f.plannedPool
	rows := autoscalerRows(f.pool.Spec)
	power, low, high := rows[0], rows[1], rows[2]
	if !f.pool.Autoscaler.On {
		power.text, low.text, high.text = on, strconv.Itoa(f.pool.Count), strconv.Itoa(min(max(2*f.pool.Count, 3), props.MaxPoolNodes))
	}
	return rows
}
