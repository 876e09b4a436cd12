package change

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

type form struct {
	screen.Base
	ctx     *screen.Context
	op      *plan.Operation
	seed    ops.Change
	cluster ops.Cluster
	pool    ops.Pool   // zero for a new pool
	many    *manyPools // nil unless the change is rolled out
	sizes   catalogue
	// unreachable is set once the cluster's Kubernetes has failed to answer.
	unreachable bool

	rows     []*row
	expanded bool
	focus    *row
	input    *widget.Input
	// pristine means that nothing has been typed since the row got the focus, so a digit replaces its number.
	pristine bool

	change  ops.Change
	problem error
	// validated is told of each new change. It may be nil.
	validated func()
	// outcome is the pool as the change would leave it, or nil if that is not known. It is nil in a form that shows no cost.
	outcome func() *ops.Pool

	scroll widget.Scroll
}

var formKeys = screen.Declare("Forms",
	screen.Action[*form]{Name: "open", Keys: []string{"enter"}, Label: "open", Help: "Open the size picker, or show more settings.",
		When: func(f *form) bool { return f.focus.open != nil }, Run: func(f *form) { f.focus.open("") }},
	screen.Action[*form]{Name: "review", Keys: []string{"enter", "ctrl+s"}, Label: "plan", Help: "Show the plan. Nothing is written yet.",
		When: func(f *form) bool { return f.focus.open == nil }, Run: (*form).review},
	screen.Action[*form]{Name: "review-now", Keys: []string{"ctrl+s"}, Label: "plan", Help: "Show the plan, even on a row where enter opens something else.",
		When: func(f *form) bool { return f.focus.open != nil }, Run: (*form).review},
	screen.Action[*form]{Name: "down", Keys: []string{"down"}, Help: "Go to the next row.", Run: func(f *form) { f.move(1, false) }},
	screen.Action[*form]{Name: "up", Keys: []string{"up"}, Help: "Go to the previous row.", Run: func(f *form) { f.move(-1, false) }},
	screen.Action[*form]{Name: "next", Keys: []string{"tab"}, Label: "next", Help: "Go to the next row, or from the last row to the first.",
		When: func(f *form) bool { return len(f.shown()) > 1 }, Run: func(f *form) { f.move(1, true) }},
	screen.Action[*form]{Name: "previous", Keys: []string{"shift+tab"}, Help: "Go to the previous row, or from the first row to the last.",
		Run: func(f *form) { f.move(-1, true) }},
	screen.Action[*form]{Name: "increase", Keys: []string{"right"}, Label: "change", Help: "Select the next choice, or increase the number.",
		When: (*form).steps, Run: func(f *form) { f.step(1) }},
	screen.Action[*form]{Name: "decrease", Keys: []string{"left"}, Help: "Select the previous choice, or decrease the number.",
		When: (*form).steps, Run: func(f *form) { f.step(-1) }},
	screen.Action[*form]{Name: "reset", Keys: []string{"ctrl+r"}, Label: "reset", Help: "Reset the row to its original value.",
		When: func(f *form) bool { return f.focus.edited() }, Run: func(f *form) { f.write(f.focus, f.focus.base) }},
)

func (f *form) Title() string           { return strings.ToLower(strings.Fields(f.verb())[0]) }
func (f *form) Actions() []screen.Bound { return formKeys.Bind(f) }
func (f *form) Cluster() ops.ClusterID  { return f.seed.Cluster }
func (f *form) SpansClusters() bool     { return f.many != nil }
func (f *form) Typing() bool            { return true }
func (f *form) Floats() bool            { return true }

// verb begins the form's title. An operation whose key opens the plan at once has a form only from that plan.
func (f *form) verb() string { return cmp.Or(f.op.Key.Form, f.op.Title) }

// start lays the seed's edits over the rows.
func (f *form) start(rows []*row) {
	f.rows = rows
	edits := slices.Clone(f.seed.Edits)
	for _, a := range f.seed.Amendments {
		edit, _ := a.Edit(f.pool.Spec)
		edits = append(edits, edit)
	}
	for _, r := range rows {
		if r.field != nil && edits.Has(r.field) {
			r.text = format(r.field, edits.Spec())
		}
	}
	if f.focus == nil {
		f.focus = f.shown()[0]
	}
	f.focusOn(f.focus)
	f.validate()
}

// shown are the rows that apply, and that are common, asked for or edited.
func (f *form) shown() []*row {
	return seq.Filter(f.rows, func(r *row) bool {
		return r.applies() && (!r.more || f.expanded || r.edited() || r == f.focus)
	})
}

// withMore puts rows behind a button.
func (f *form) withMore(common, rare []*row) []*row {
	button := &row{label: "More settings", help: "Disks, network, GPU, security and every other property of the pool.",
		placeholder: txt.Plural(len(rare), "setting"), when: func() bool { return !f.expanded }}
	button.open = func(string) {
		f.expanded = true
		f.focusOn(rare[slices.IndexFunc(rare, (*row).applies)])
	}
	for _, r := range inSection("More settings", rare...) {
		r.more = true
	}
	return slices.Concat(common, inSection(common[len(common)-1].section, button), rare)
}

func (f *form) focusOn(r *row) {
	f.focus, f.input, f.pristine = r, widget.NewInput(r.text), true
}

func (f *form) move(by int, round bool) {
	rows := f.shown()
	to := slices.Index(rows, f.focus) + by
	if round {
		to = (to + len(rows)) % len(rows)
	}
	f.focusOn(rows[max(min(to, len(rows)-1), 0)])
}

func (f *form) steps() bool { return f.focus.number || len(f.focus.choices) > 0 }

func (f *form) step(by int) {
	f.focus.step(by)
	f.focusOn(f.focus)
	f.validate()
}

func (f *form) write(r *row, text string) {
	r.write(text)
	f.focusOn(r)
	f.validate()
}

func (f *form) Refresh() {
	if now := f.ctx.Snapshot; now.Focus.Is(f.cluster.ID) && (now.Kube.Err != nil) != f.unreachable {
		f.unreachable = !f.unreachable
		f.validate()
	}
	if cluster := f.ctx.Cluster(f.cluster.ID); cluster != nil && !cluster.ReadAt.Equal(f.cluster.ReadAt) {
		f.cluster = *cluster
		f.validate()
	}
}

func (f *form) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		f.enter(msg, strings.TrimSpace(msg.Content))
	case tea.KeyPressMsg:
		f.enter(msg, msg.Text)
	}
}

func (f *form) click(r *row) {
	switch {
	case r != f.focus:
		f.focusOn(r)
	case r.open != nil:
		r.open("")
	case len(r.choices) > 0:
		f.step(1)
	}
}

// enter gives a key or a paste to the row in focus. text is empty for a key that only moves or deletes.
func (f *form) enter(msg tea.Msg, text string) {
	switch r := f.focus; {
	case r.open != nil:
		if text != "" {
			r.open(strings.TrimSpace(text))
		}
	case len(r.choices) > 0 && text == " ":
		r.step(1)
	case len(r.choices) > 0:
		if text != "" {
			r.jump(text)
		}
	default:
		if r.number && f.pristine && text != "" {
			f.input.SetValue("")
		}
		f.pristine = false
		f.input.Update(msg)
		r.write(f.input.Value())
	}
	f.validate()
}

// validate builds the change from the rows, and finds the first thing that is wrong with it.
func (f *form) validate() {
	f.change = ops.Change{Kind: f.seed.Kind, Cluster: f.cluster.ID, Pool: f.pool.Name, Nodes: f.seed.Nodes, Snapshot: f.seed.Snapshot, Accept: f.seed.Accept}
	f.problem = nil
	for _, r := range f.rows {
		if r.err = nil; r.set != nil && r.applies() {
			r.err = r.set(&f.change, strings.TrimSpace(r.text))
		}
		if r.err != nil && (f.problem == nil || isMissing(f.problem) && !isMissing(r.err)) {
			f.problem = r.err
		}
	}
	if f.problem == nil && len(f.op.OneOf) > 0 && !slices.ContainsFunc(f.op.OneOf, f.change.Has) {
		f.problem = missing("Change a value first.")
	}
	if f.problem == nil && f.many != nil {
		f.problem = f.many.asked(f.change).Validate()
	} else if f.problem == nil {
		f.problem = f.ctx.Engine.Validate(f.change, f.cluster)
	}
	if f.validated != nil {
		f.validated()
	}
}

func isMissing(err error) bool {
	_, is := errors.AsType[missing](err)
	return is
}

// review opens the plan, or goes to the row that stands in its way.
func (f *form) review() {
	if f.problem == nil && f.many != nil {
		f.many.preview(f.many.asked(f.change))
		return
	}
	if f.problem == nil {
		Review(f.ctx, f.change)
		return
	}
	if at := slices.IndexFunc(f.rows, func(r *row) bool { return errors.Is(r.err, f.problem) }); at >= 0 {
		f.focusOn(f.rows[at])
	}
	if isMissing(f.problem) {
		f.problem = errors.New(f.problem.Error())
	}
}
