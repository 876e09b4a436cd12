package change

import (
	"fmt"
	"slices"
	"strconv"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/txt"
	"akspool/ui/impact"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// summary leads the screen with the verdict, the impact and the time. What does not fit starts another line.
func (r *review) summary(width int) []widget.Line {
	parts := []widget.Line{r.verdict().With(theme.Bold)}
	if r.hasSteps() {
		if r.plan.Change.Replace {
			parts = append(parts, widget.Text(theme.Plain, "count restored to "+strconv.Itoa(r.plan.To.Count)))
		}
		parts = slices.Concat(parts, r.consequences(), r.timing())
	}
	return widget.Flow(width, 2, parts...)
}

func (r *review) verdict() widget.Line {
	switch {
	case r.failure != nil:
		return widget.Text(theme.Bad, theme.Cross+" No plan")
	case r.starting:
		return widget.Text(theme.Spinning, theme.Working+" Starting")
	case r.checking:
		return widget.Text(theme.Spinning, theme.Working+" Checking…")
	case r.refused != nil:
		return widget.Text(theme.Bad, theme.Cross+" Not started")
	case len(r.plan.Blockers()) > 0:
		return widget.Text(theme.Bad, theme.Cross+" Blocked")
	case len(r.plan.Steps) == 0:
		return widget.Text(theme.Good, theme.Done+" Nothing to do.")
	case r.readOnly():
		return widget.Text(theme.Warn, theme.Halted+" Read-only")
	}
	return widget.Text(theme.Good, theme.Done+" Ready")
}

const readOnlyNote = "This cluster is read-only. The plan can be saved, but not applied."

func (r *review) readOnly() bool { return r.ctx.Engine.Access(r.change.Cluster) == engine.ReadOnly }

// consequences say what happens to the workloads.
func (r *review) consequences() []widget.Line {
	report := impact.Planned(*r.plan)
	switch moving := len(report.Rows); {
	case moving > 0:
		return []widget.Line{
			widget.Text(theme.Plain, txt.Plural(moving, "workload")+" to move"),
			widget.Text(impact.Style(ops.DataLost), report.Count(ops.DataLost)), widget.Text(impact.Style(ops.Down), report.Count(ops.Down)),
		}
	case r.plan.ImpactUnknown && r.checking:
		return nil
	case r.plan.ImpactUnknown:
		return []widget.Line{widget.Text(theme.Warn, "disrupts pods"), widget.Text(theme.Warn, "impact unknown")}
	case r.plan.NoPodToMove:
		return []widget.Line{widget.Text(theme.Plain, "no pod to move")}
	case slices.ContainsFunc(r.plan.Steps, func(s ops.Step) bool { return s.Disrupts }):
		return []widget.Line{widget.Text(theme.Warn, "disrupts pods")}
	}
	return []widget.Line{widget.Text(theme.Plain, "disrupts no pod")}
}

func (r *review) timing() []widget.Line {
	parts := []widget.Line{widget.Text(theme.Plain, about(r.plan.Estimate()))}
	if at := slices.IndexFunc(r.plan.Steps, func(s ops.Step) bool { return s.NoReturn }); at >= 0 {
		parts = append(parts, widget.Line{widget.F(theme.Bad, "no return from step %d", at+1)})
	}
	return parts
}

// advice says what stands in the way of applying the plan, and what to do about it. It is empty if nothing does.
func (r *review) advice(width int) []widget.Line {
	say := func(symbol string, style theme.Style, text string) []widget.Line {
		lines := widget.Note(style, symbol, text, width)
		return lines[:min(len(lines), 4)]
	}
	switch {
	case r.failure != nil:
		return say(theme.Cross, theme.Bad, "No plan could be made. Nothing was written.")
	case r.starting:
		return say(theme.Working, theme.Spinning, "Checking that the pool has not changed…")
	case r.plan == nil:
		return nil
	case r.refused != nil:
		return say(theme.Cross, theme.Bad, screen.Sentence(r.ctx.Reword(r.refused.Error())))
	}
	var lines []widget.Line
	if r.stale {
		lines = say(theme.Alert, theme.Warn|theme.Bold, "The pool changed meanwhile, so nothing was written. This is the new plan.")
	}
	switch blocked := len(r.plan.Blockers()) > 0; {
	case slices.ContainsFunc(r.plan.Blockers(), func(f ops.Finding) bool { return len(f.Accept) == 0 }) && r.asksConsent():
		return append(lines, say(theme.Cross, theme.Bad, "Blocked by a finding that no consent overrides. Fix that first.")...)
	case blocked && r.asksConsent():
		return append(lines, say(theme.Cross, theme.Bad, fmt.Sprintf("Blocked: %s missing. Press %s to select one, and %s to give it.",
			txt.Plural(len(r.plan.MissingConsents()), "consent"), r.ctx.KeyOf("next"), r.ctx.KeyOf("open")))...)
	case blocked && r.hasChoices():
		return append(lines, say(theme.Cross, theme.Bad, "Blocked. Press "+r.ctx.KeyOf("next")+" to select an alternative.")...)
	case blocked:
		return append(lines, say(theme.Cross, theme.Bad, "Blocked. Nothing can be written.")...)
	case r.member != nil:
		return say(theme.Idle, theme.Muted, "This plan is applied with its rollout. Press "+r.ctx.KeyOf("back")+" to return to that.")
	case r.hasSteps() && r.readOnly():
		return append(lines, say(theme.Halted, theme.Warn, readOnlyNote)...)
	}
	return lines
}
