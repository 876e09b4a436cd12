package change

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/plan"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ui/impact"
	"akspool/ui/progress"
	"akspool/ui/rehearse"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// review is the plan screen: the one place from which the UI writes.
type review struct {
	screen.Base
	ctx    *screen.Context
	change ops.Change
	plan   *ops.Plan // nil until the first arrives
	stop   context.CancelFunc

	checking bool        // the plan is an interim one, or that of the change before
	starting bool        // the engine is comparing it with a fresh one
	stale    bool        // it replaced one that the operator had confirmed
	failure  *errs.Error // why there is no plan
	refused  *errs.Error // why it was not started

	member    *rollout.Member    // nil outside a rollout
	consented func(ops.Consents) // tells the rollout; nil if its plan is fixed

	selected    string // the id of a choice; none at first, so that a stray enter consents to nothing
	showsPassed bool
	scroll      widget.Scroll
}

var reviewKeys = screen.Declare("Plan",
	screen.Action[*review]{Name: "apply", Keys: []string{"y"}, Label: "apply", Writes: true,
		Help: "Apply the plan. If it deletes a pool, or the cluster is protected, you then type a name to confirm.", Refusal: (*review).whyNot, Run: (*review).confirm},
	screen.Action[*review]{Name: "open", Keys: []string{"enter"}, Label: "choose", Help: "Show the plan for the selected alternative, or tick or untick the selected risk.",
		When: func(r *review) bool { _, ok := r.choice(); return ok }, Run: (*review).take},
	screen.Action[*review]{Name: "next", Keys: []string{"tab"}, Label: "select", Help: "Select the next alternative or risk.",
		When: (*review).hasChoices, Run: func(r *review) { r.cycle(1) }},
	screen.Action[*review]{Name: "previous", Keys: []string{"shift+tab"}, Help: "Select the previous alternative or risk.",
		When: (*review).hasChoices, Run: func(r *review) { r.cycle(-1) }},
	screen.Action[*review]{Name: "accept-listed", Keys: []string{"A"}, Label: "accept listed", Help: "Accept every risk that the blockers list, for the named objects only.",
		When: (*review).asksConsent, Run: func(r *review) { r.consent(r.change.Accept.With(r.plan.MissingConsents()...)) }},
	screen.Action[*review]{Name: "rehearse", Keys: []string{"r"}, Label: "rehearse", Help: "Run the change on a simulated copy of the cluster. Nothing real is changed.",
		When: func(r *review) bool { return r.failure == nil && !r.starting }, Run: (*review).rehearse},
	screen.Action[*review]{Name: "other-way", Keys: []string{"w"}, Label: "other way", Help: "Show the plan for the alternative at the bottom, such as a larger batch.",
		When: (*review).hasOffer, Run: func(r *review) { Review(r.ctx, r.plan.Offers[0].Change) }},
	screen.Action[*review]{Name: "impact", Keys: []string{"i"}, Label: "impact", Help: "List every workload that has to move.",
		When: func(r *review) bool { return r.plan != nil && len(r.plan.Impact) > 0 }, Run: func(r *review) { impact.Open(r.ctx, impact.Planned(*r.plan)) }},
	screen.Action[*review]{Name: "passed", Keys: []string{"p"}, Help: "Show or hide what each passed check has verified, with its figures.",
		When: func(r *review) bool { return r.plan != nil && len(r.plan.Passed) > 0 }, Run: (*review).togglePassed},
	screen.Action[*review]{Name: "export-az", Keys: []string{"c"}, Label: "commands", Help: "Show the plan as az and kubectl commands.",
		When: (*review).hasSteps, Run: func(r *review) { openExport(r.ctx, *r.plan, asAz) }},
	screen.Action[*review]{Name: "export-terraform", Keys: []string{"t"}, Label: "terraform", Help: "Show the change that keeps Terraform from undoing the plan.",
		When: (*review).hasSteps, Run: func(r *review) { openExport(r.ctx, *r.plan, asTerraform) }},
	screen.Action[*review]{Name: "save", Keys: []string{"S"}, Label: "save", Help: "Save the plan in the working directory, for `akspool apply`.",
		When: (*review).hasSteps, Refusal: (*review).whyNotSave, Run: func(r *review) { r.ctx.SavePlan(rollout.Of(r.plan.ForAnyLogin())) }},
	screen.Action[*review]{Name: "edit-change", Keys: []string{"e"}, Label: "edit", Help: "Open the form of this change, to set the rows that the plan names.",
		When: (*review).hasForm, Run: (*review).edit},
	screen.Action[*review]{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "check again", Help: "Read everything again, and make a new plan.",
		When: func(r *review) bool { return !r.starting }, Run: func(r *review) { r.load(r.change) }},
)

func (r *review) Cluster() ops.ClusterID { return r.change.Cluster }

func (r *review) Applies() bool { return true }

func (r *review) Title() string {
	if _, offered := r.below().(*review); offered {
		return "alternative"
	}
	if r.member != nil {
		return r.change.Pool
	}
	return "plan"
}

func (r *review) below() screen.Screen {
	return r.ctx.Stack()[slices.Index(r.ctx.Stack(), screen.Screen(r))-1]
}

func (r *review) hasForm() bool {
	hasRow := func(p ops.Parameter) bool { return p.Row != "" }
	return r.plan != nil && !r.starting && r.change.Undoes == nil && slices.ContainsFunc(plan.OperationOf(r.change.Kind).Parameters, hasRow)
}

// edit returns to the form that led to the plan. A plan that came from an offer or a key gets a new one.
func (r *review) edit() {
	if _, fromForm := r.below().(*form); fromForm {
		r.ctx.Close(r)
		return
	}
	seed := r.change
	seed.Pool = r.plan.Change.Pool // a change to nodes need not name it
	openForm(r.ctx, seed)
}

func (r *review) Actions() []screen.Bound {
	return slices.Concat(r.ownActions(), screen.Movement.Bind(&r.scroll))
}

func (r *review) Update(msg tea.Msg) {
	if key, pressed := msg.(tea.KeyPressMsg); pressed && key.Code == tea.KeyEnter && r.member == nil && r.whyNot() == "" {
		r.ctx.Toast(theme.Accent, "Press "+r.ctx.KeyOf("apply")+" to apply the plan.")
	}
}

func (r *review) rehearse() {
	if r.frozen() {
		rehearse.OpenMember(r.ctx, *r.member)
	} else {
		rehearse.Open(r.ctx, r.change)
	}
}

func (r *review) hasSteps() bool { return r.plan != nil && len(r.plan.Steps) > 0 }

// load plans a change. The plan before it stays on screen meanwhile, but cannot be applied.
func (r *review) load(change ops.Change) {
	r.selected = ""
	r.replan(change, true)
}

// consent plans again with other consents. An interim plan would take away the findings that are being worked through.
func (r *review) consent(consents ops.Consents) {
	change := r.change
	if change.Accept = consents; r.member != nil {
		r.consented(consents)
	}
	r.replan(change, false)
}

func (r *review) replan(change ops.Change, showInterim bool) {
	if r.stop != nil {
		r.stop()
	}
	r.change, r.checking, r.stale, r.failure, r.refused = change, true, false, nil, nil
	e := r.ctx.Engine
	r.stop = r.ctx.Go(r, func(ctx context.Context, post func(func())) {
		made, err := e.Plan(ctx, change, func(interim ops.Plan) {
			post(func() {
				if r.checking && showInterim {
					r.plan = &interim
				}
			})
		})
		post(func() {
			if r.plan, r.checking, r.failure = &made, false, errs.From(err); err != nil {
				r.plan = nil
			}
		})
	})
}

func (r *review) whyNot() string {
	switch {
	case r.failure != nil:
		return "There is no plan to apply."
	case r.starting:
		return "The plan is being started."
	case r.checking:
		return "The checks have not finished."
	case len(r.plan.Blockers()) > 0:
		return r.ctx.Reword("The plan is blocked: " + r.plan.Blockers()[0].Message)
	case len(r.plan.Steps) == 0:
		return "There is nothing to do."
	case r.readOnly():
		return "This cluster is read-only."
	}
	return ""
}

// whyNotSave lets read-only mode and missing rights pass, as they count only for whoever applies the file.
func (r *review) whyNotSave() string {
	if r.plan == nil || r.checking || r.starting {
		return r.whyNot()
	}
	if blockers := r.plan.ForAnyLogin().Blockers(); len(blockers) > 0 {
		return r.ctx.Reword("A blocked plan is not saved: " + blockers[0].Message)
	}
	return ""
}

func (r *review) confirm() {
	if r.plan.TypeToConfirm == "" {
		r.apply("")
		return
	}
	name := r.plan.TypeToConfirm
	Confirm(r.ctx, Question{Verb: "apply", About: r.stakes, Names: []string{name}, Then: func() { r.apply(name) }})
}

// stakes are what the operator reads before typing a name.
func (r *review) stakes(width int) []widget.Line {
	lines := append(widget.Wrap(theme.Bold, r.plan.Title, width), r.target(width), nil)
	deletions := seq.Filter(r.plan.Steps, func(step ops.Step) bool { return step.Kind == ops.DeletePool })
	if deleted := seq.Distinct(seq.Map(deletions, func(step ops.Step) string { return step.Pool })); len(deleted) > 0 {
		lines = append(lines, widget.Note(theme.Bad, theme.Alert, "This deletes the nodes of "+strings.Join(deleted, " and ")+".", width)...)
	}
	return lines
}

func (r *review) apply(typedName string) {
	r.starting, r.stale, r.refused = true, false, nil
	e, approved := r.ctx.Engine, approval.Of(*r.plan, typedName)
	r.ctx.Go(r, func(ctx context.Context, post func(func())) {
		id, err := e.Apply(ctx, approved)
		post(func() {
			r.starting = false
			if stale, is := errors.AsType[*approval.Stale](err); is {
				r.plan, r.stale, r.scroll = &stale.Fresh, true, widget.Scroll{}
			} else if r.refused = errs.From(err); err == nil {
				Leave(r.ctx, r)
				progress.Open(r.ctx, id)
			}
		})
	})
}

// Leave closes a plan with whatever lies above it, and the forms and plans that led to it.
func Leave(ctx *screen.Context, plan screen.Screen) {
	for slices.Contains(ctx.Stack()[1:], plan) {
		ctx.Pop()
	}
	for len(ctx.Stack()) > 1 {
		switch ctx.Top().(type) {
		case *form, *review:
			ctx.Pop()
		default:
			return
		}
	}
}
