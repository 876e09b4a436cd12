package rollout

import (
	"context"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/change"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (p *preview) whyNotYet() string {
	switch {
	case p.failure != nil:
		return "There is no plan to apply."
	case p.starting:
		return "The rollout is being started."
	case p.checking:
		return "The checks have not finished."
	}
	return ""
}

func (p *preview) whyNot() string {
	if !p.settled() {
		return p.whyNotYet()
	}
	pending := p.pending()
	leave := p.ctx.KeyOf("leave-out") + " leaves a pool out"
	blocked, stale, readOnly := seq.Filter(pending, (*row).blocked), seq.Filter(pending, (*row).stale), seq.Filter(pending, p.readOnly)
	switch {
	case len(pending) == 0:
		return "There is nothing to do."
	case len(blocked) > 0:
		return fmt.Sprintf("Blocked by %s. %s shows why, and %s.", listed(blocked, 2), p.ctx.KeyOf("open"), leave)
	case p.ahead().Blocked():
		return "Blocked by a finding about several pools. " + p.ctx.KeyOf("details") + " shows it in full."
	case len(stale) > 0:
		return fmt.Sprintf("Changed since the plan was made: %s. Make a new plan, or %s.", listed(stale, 2), leave)
	case len(readOnly) > 0:
		return fmt.Sprintf("akspool is read-only for %s. The plan can be saved, but not applied.", listed(readOnly, 2))
	}
	return ""
}

func (p *preview) whyNotSave() string {
	if !p.settled() || len(p.plan.Members) == 0 {
		return p.whyNot()
	}
	if p.plan.ForAnyLogin().Blocked() {
		return "A blocked plan is not saved."
	}
	return ""
}

func (r *row) blocked() bool { return r.member != nil && len(r.member.Shown.Blockers()) > 0 }
func (r *row) stale() bool   { return r.State == rollout.Stale }

func (p *preview) readOnly(r *row) bool { return p.ctx.Engine.Access(r.Cluster) == engine.ReadOnly }
func (p *preview) inTheWay(r *row) bool { return !r.LeftOut && (r.blocked() || r.stale()) }

// asked are the consents that the blockers lack, each after the pool that needs it.
func (p *preview) asked() (lines []string) {
	if !p.planned() {
		return nil
	}
	for _, consent := range p.jointConsents() {
		lines = append(lines, "all pools: "+string(consent))
	}
	for _, r := range p.pending() {
		for _, consent := range r.member.Shown.MissingConsents() {
			lines = append(lines, r.String()+": "+string(consent))
		}
	}
	return lines
}

func (p *preview) jointConsents() ops.Consents {
	return ops.Plan{Findings: p.plan.Findings}.MissingConsents()
}

// acceptAll gives each pool only the consents that it asks for, so that none covers a namesake in another cluster.
func (p *preview) acceptAll() {
	asked := p.asked()
	change.Confirm(p.ctx, change.Question{Verb: "accept", Then: func() {
		p.request.Change.Accept = p.request.Change.Accept.With(p.jointConsents()...)
		for _, r := range p.pending() {
			p.request.Consents[r.Target] = p.request.Consents[r.Target].With(r.member.Shown.MissingConsents()...)
		}
		p.load()
	}, About: func(width int) []widget.Line {
		lines := widget.Wrap(theme.Bold, "Give "+txt.Plural(len(asked), "consent")+". Nothing is written yet.", width)
		for _, consent := range asked {
			lines = append(lines, widget.Note(theme.Warn, theme.Alert, consent, width)...)
		}
		return append(lines, nil)
	}})
}

// confirm always has something typed, so that no run of keys starts a rollout unread.
func (p *preview) confirm() {
	ahead := p.ahead()
	protected := seq.Map(seq.Filter(ahead.Clusters(), func(id ops.ClusterID) bool { return p.ctx.Engine.Access(id) == engine.Protected }),
		func(id ops.ClusterID) string { return id.Name })
	names := protected
	if len(names) == 0 {
		names = []string{txt.Plural(len(ahead.Members), "pool")}
	}
	change.Confirm(p.ctx, change.Question{Verb: "apply", Names: names, Then: func() { p.start(protected) }, About: func(width int) []widget.Line {
		if len(protected) > 0 {
			return stakes(p.plan.Title, p.pending(), width, "This changes "+txt.Plural(len(protected), "protected cluster")+".")
		}
		return stakes(p.plan.Title, p.pending(), width)
	}})
}

// stakes are what the operator reads before these pools start. Their names come last, as long ones can fill the dialog.
func stakes(title string, rows []*row, width int, warnings ...string) []widget.Line {
	part := rollout.Plan{Members: members(rows)}
	if deleted := seq.Count(part.Members, func(m rollout.Member) bool { return m.Shown.Has(ops.DeletePool) }); deleted > 0 {
		warnings = append(warnings, "This deletes the nodes of "+txt.Plural(deleted, "pool")+".")
	}
	lines := slices.Concat(widget.Wrap(theme.Bold, title, width), widget.Wrap(theme.Plain, "Impact on workloads: "+part.ImpactWords(), width))
	for _, warning := range warnings {
		lines = append(lines, widget.Note(theme.Bad, theme.Alert, warning, width)...)
	}
	return slices.Concat(lines, []widget.Line{nil}, widget.Wrap(theme.Accent, listed(rows, 6), width), []widget.Line{nil})
}

func (p *preview) start(confirmed []string) {
	p.starting, p.refused = true, nil
	e, plan, options := p.ctx.Engine, *p.plan, p.options
	if options.Attended, options.Confirmed = true, confirmed; !p.planned() {
		options.Exclude = p.excluded(plan.Targets())
	}
	p.ctx.Go(p, func(ctx context.Context, post func(func())) {
		id, err := e.StartRollout(ctx, plan, options)
		var notKept error
		if err == nil && p.planned() { // only now, as a plan that is refused must not replace one that has begun
			_, notKept = e.KeepRollout(plan)
		}
		post(func() {
			if p.starting = false; errs.Is(err, errs.Refused) {
				p.load()
			}
			if p.refused = errs.From(err); err != nil {
				return
			}
			if p.planned() {
				clear(p.ctx.Marks)
			}
			if notKept != nil {
				p.ctx.Toast(theme.Warn, fmt.Sprintf("The plan could not be kept: %v. Press %s to save it.", notKept, p.ctx.KeyOf("save")))
			}
			change.Leave(p.ctx, p)
			if replaced, is := p.ctx.Top().(*preview); is && replaced.begun { // it has led to this plan
				clear(p.ctx.Marks)
				change.Leave(p.ctx, replaced)
			}
			OpenBoard(p.ctx, id)
		})
	})
}
