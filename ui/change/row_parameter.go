package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
)

func parameterRows(f *form, parameters ...ops.Parameter) []*row {
	place := func(p ops.Parameter) int { return slices.Index(rowOrder, p.Flag) }
	// The progress screen can be left at any time, so there is no row for not waiting.
	parameters = seq.Filter(parameters, func(p ops.Parameter) bool { return p.Flag != ops.NoWaitFlag.Flag })
	parameters = slices.SortedStableFunc(slices.Values(parameters), func(a, b ops.Parameter) int { return place(a) - place(b) })
	return seq.Map(parameters, f.parameterRow)
}

// rowOrder puts each choice above the rows that depend on it. All other rows come first.
var rowOrder = []string{ops.ReplaceFlag.Flag, ops.NoDrainFlag.Flag, ops.IgnoreBudgetsFlag.Flag, ops.SurgeFlag.Flag, ops.BatchFlag.Flag, ops.SoakFlag.Flag, ops.HoldFlag.Flag, ops.TimeoutFlag.Flag}

// parameterRow has its own words for the parameters of a drain, and takes those of any other from its help.
func (f *form) parameterRow(p ops.Parameter) *row {
	drains := func() bool { return f.op.UsesDrainOptions(f.change) }
	inForce := f.ctx.Drain
	if r, begun := f.cluster.RotationOf(f.pool.Name); begun && f.op.Target == plan.UnfinishedRotation {
		inForce = r.Drain
	}
	configured := func(otherwise string) string { return cmp.Or(p.Get(ops.Change{Drain: inForce}), otherwise) }
	switch p.Flag {
	case ops.ReplaceFlag.Flag:
		return f.switchRow(p,
			option{name: "shrink the pool", meaning: "The nodes are not replaced, unless the autoscaler adds some."},
			option{name: p.Choice, meaning: "New nodes take their place, so the pool ends with the count that it has now."})
	case ops.NoDrainFlag.Flag:
		return f.switchRow(p,
			option{name: ops.DrainFlag.Choice, meaning: "Pods are evicted within their disruption budgets, and must be healthy elsewhere before the next node."},
			option{name: p.Choice, meaning: "Kubernetes is not consulted. Pods die with their nodes, whatever their budgets say."})
	case ops.IgnoreBudgetsFlag.Flag:
		return f.switchRow(p,
			option{name: "respect", meaning: "A disruption budget that refuses an eviction holds the deletion up."},
			option{name: p.Choice, meaning: "Pods are deleted even if their disruption budgets refuse an eviction."})
	case ops.HoldFlag.Flag:
		return f.switchRow(p,
			option{name: "delete", meaning: "The run deletes " + f.pool.Name + " without asking again."},
			option{name: p.Choice, meaning: "The run pauses with " + f.pool.Name + " empty and still there. Then you resume, or roll back."})
	case ops.SurgeFlag.Flag:
		r := f.valueRow(p, "a whole second pool", "Limit the number of extra nodes if you lack the quota for a whole second pool.")
		r.number = true
		return r.onlyIf(drains)
	case ops.BatchFlag.Flag:
		r := f.valueRow(p, configured("1 node"), "How many nodes are drained together: a number, a percentage such as 25%, or auto for as many as budgets and capacity allow.")
		if nodes := inForce.Batch.Nodes; nodes > 0 {
			r.placeholder = txt.Plural(nodes, "node")
		}
		return r.onlyIf(func() bool { return drains() && len(f.seed.Nodes) != 1 })
	case ops.SoakFlag.Flag:
		set := p.Set
		p.Set = func(c *ops.Change, text string) error {
			err := set(c, text)
			c.Drain.Soak = max(c.Drain.Soak, ops.Duration(time.Second)) // zero would stand for the configured time
			return err
		}
		return f.valueRow(p, configured("none"), "How long the old pool is kept, empty, so that a rollback is quick. Such as 10m.")
	case ops.TimeoutFlag.Flag:
		return f.valueRow(p, configured(txt.Brief(rotate.DefaultTimeout)),
			"How long to wait for a budget or a workload, such as 30m. Then the run pauses; it never forces.").onlyIf(drains)
	}
	help := screen.Sentence(strings.ReplaceAll(p.Help, "`", ""))
	switch {
	case p.Field != nil:
		return fieldRow(p.Field, f.pool.Clone())
	case p.Switch:
		return f.switchRow(p, option{name: off, meaning: help}, option{name: on, meaning: help})
	}
	return f.valueRow(p, "", help)
}

func (f *form) switchRow(p ops.Parameter, without, with option) *row {
	with.chosen, with.set = f.seed.Has(p), func(c *ops.Change) { _ = p.Set(c, "true") } // every switch takes that
	return choiceRow(p.Row, without, with)
}

// valueRow leaves the parameter out of the change while it is empty.
func (f *form) valueRow(p ops.Parameter, placeholder, help string) *row {
	return &row{label: p.Row, help: help, placeholder: placeholder, text: p.Get(f.seed), set: func(c *ops.Change, text string) error {
		if text == "" {
			return nil
		}
		if err := p.Set(c, text); err != nil {
			return fmt.Errorf("%s: %w", p.Row, err)
		}
		return nil
	}}
}
