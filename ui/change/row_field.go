package change

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
)

// fieldRow edits a pool property. Left alone, it adds no edit.
func fieldRow(f *props.Field, spec props.Spec) *row {
	r := &row{label: f.Label, help: screen.Sentence(f.Help), field: f, number: f.Kind == props.NumberField && f != props.SpotPrice}
	if r.placeholder = "default"; f.Kind == props.ListField || f.Kind == props.PairsField {
		r.placeholder = "none"
	}
	r.rebase(spec)
	r.set = func(c *ops.Change, text string) error {
		if !r.edited() {
			return nil
		}
		return r.edit(c, text)
	}
	return r
}

// required makes a field's row add its edit even if it is left alone.
func (r *row) required() *row {
	r.placeholder = ""
	r.set = func(c *ops.Change, text string) error {
		if text == "" {
			return missing("Enter the " + strings.ToLower(r.label) + ".")
		}
		return r.edit(c, text)
	}
	return r
}

// missing is the error of a row that has not been filled in yet, which is no mistake.
type missing string

func (m missing) Error() string { return string(m) }

func (r *row) edit(c *ops.Change, text string) error {
	edit, err := r.field.Parse(text)
	if err == nil {
		c.Edits = append(c.Edits.Without(r.field), edit)
	}
	return err
}

// rebase makes the row start from another pool's value, and keeps what the operator has typed.
func (r *row) rebase(spec props.Spec) {
	typed := r.edited()
	r.base = format(r.field, spec)
	if !typed {
		r.text = r.base
	}
	switch r.field.Kind {
	case props.ToggleField:
		r.choices = []string{off, on}
	case props.ChoiceField:
		r.choices = r.field.Choices
		// Azure has values that the table does not know, and a field can be unset: both must stay reachable.
		if !slices.Contains(r.choices, r.base) {
			r.choices = slices.Concat([]string{r.base}, r.choices)
		}
	}
}

func format(f *props.Field, spec props.Spec) string {
	switch {
	case f.Kind != props.ToggleField:
		return txt.Clean(f.Effective(spec))
	case spec.Bool(f):
		return on
	}
	return off
}

// autoscalerRows are the switch and its bounds, which Azure takes only together.
func autoscalerRows(spec props.Spec) []*row {
	power := fieldRow(props.Autoscale, spec)
	low, high := fieldRow(props.MinCount, spec).required(), fieldRow(props.MaxCount, spec).required()
	power.help = "The cluster autoscaler sets the node count, between a minimum and a maximum."
	power.set = func(c *ops.Change, text string) error {
		switch {
		case text == on && (power.edited() || low.edited() || high.edited() || c.Kind == ops.SetAutoscaler):
			return power.edit(c, text)
		case text == off && (power.edited() || c.Kind == ops.SetAutoscaler):
			c.Edits = append(c.Edits.Without(props.Autoscale, props.MinCount, props.MaxCount), ops.Autoscaler{}.Edits()...)
		}
		return nil
	}
	for _, bound := range []*row{low, high} {
		set := bound.onlyIf(power.is(on)).set
		bound.set = func(c *ops.Change, text string) error {
			if !c.Edits.Has(props.Autoscale) {
				return nil
			}
			return set(c, text)
		}
	}
	return []*row{power, low, high}
}

// settable are the rows of all fields that the operation takes and that the form has no row for yet.
func (f *form) settable(spec props.Spec, present []*row, wanted func(*props.Field) bool) []*row {
	var rows []*row
	for _, p := range f.op.Parameters {
		if p.Field != nil && wanted(p.Field) && !slices.ContainsFunc(present, func(r *row) bool { return r.field == p.Field }) {
			r := fieldRow(p.Field, spec)
			if p.Field == props.Mode && f.op.Target != plan.NewPool { // no pool becomes a Gateway pool, or stops being one
				r.choices = seq.Filter(r.choices, func(mode string) bool { return (mode == "Gateway") == f.pool.Gateway() })
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func orNone(text string) string { return cmp.Or(text, "none") }
