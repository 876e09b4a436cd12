package cli

import (
	"cmp"
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/impact"
	"akspool/ui/screen"
)

func (p *printer) heading(title string) { p.write("\n", p.paint(strong, title), "\n") }

func (p *printer) plan(plan ops.Plan) {
	id := plan.Change.Cluster
	p.write(p.paint(strong, plan.Title), "\n")
	subscription := id.Subscription
	if plan.SubscriptionName != "" && plan.SubscriptionName != subscription {
		subscription = plan.SubscriptionName + " (" + subscription + ")"
	}
	p.line("  subscription  %s", subscription)
	p.line("  group         %s", id.Group)
	p.line("  cluster       %s", id.Name)
	p.line("  planned       %s by %s", plan.MadeAt.UTC().Format("2006-01-02 15:04:05 MST"), plan.Author)
	if undone := plan.Change.Undoes; undone != nil {
		p.wrapped("  ", "undoes        ", undone.String())
	}
	p.diffs(plan.Diffs)
	p.steps(plan)
	p.footprint(plan)
	p.planCost(plan)
	p.impact(impact.Planned(plan))
	if plan.ImpactUnknown {
		p.heading("Impact")
		p.line("  not known, because Kubernetes was not read")
	}
	if len(plan.Findings)+len(plan.Passed) > 0 {
		p.heading("Checks")
		p.findings(plan)
	}
	if len(plan.Passed) > 0 {
		p.wrapped("  ", p.paint(good, "passed   "), screen.CheckNames(plan.Passed, ", "))
	}
	if len(plan.Figures) > 0 {
		p.heading("Figures")
	}
	for _, figure := range plan.Figures {
		p.wrapped("  ", "- ", figure.Message)
	}
	if len(plan.Notes) > 0 {
		p.heading("Notes")
	}
	for _, note := range plan.Notes {
		p.wrapped("  ", "- ", note)
	}
	if len(plan.Offers) > 0 {
		p.heading("Other ways")
		p.offers("  ", plan.Offers)
	}
	if plan.WayBack != nil && len(plan.Blockers()) == 0 {
		p.heading("The way back")
		p.offers("  ", []ops.Offer{*plan.WayBack})
	}
	if len(plan.Steps) == 0 && len(plan.Blockers()) == 0 {
		p.heading("Nothing to do.")
	}
}

func (p *printer) diffs(diffs []props.Diff) {
	if len(diffs) == 0 {
		return
	}
	p.heading("Changes")
	width := 0
	for _, d := range diffs {
		width = max(width, len(cmp.Or(d.Label, d.Field)))
	}
	for _, d := range diffs {
		d = d.InWords()
		p.line("  %-*s  %s -> %s", width, cmp.Or(d.Label, d.Field), cmp.Or(d.From, "(none)"), cmp.Or(d.To, "(none)"))
	}
}

func (p *printer) steps(plan ops.Plan) {
	if len(plan.Steps) == 0 {
		return
	}
	title := "Steps"
	if estimate := time.Duration(plan.Estimate()); estimate > 0 {
		title += ", about " + txt.Brief(estimate)
	}
	p.heading(title)
	for i, step := range plan.Steps {
		text := step.Title
		if step.Disrupts && !plan.NoPodToMove {
			text += " [disrupts pods]"
		}
		if step.NoReturn {
			text += " [point of no return]"
		}
		p.wrapped(" ", styled(fmt.Sprintf("%2d. ", i+1)), text)
	}
}

func (p *printer) footprint(plan ops.Plan) {
	if len(plan.Steps) == 0 || plan.Before == plan.Peak && plan.Peak == plan.After {
		return
	}
	p.heading(fmt.Sprintf("%-14s%8s%8s%8s", "Size", "before", "peak", "after"))
	before, peak, after := plan.Before, plan.Peak, plan.After
	p.line("  nodes       %8d%8d%8d", before.Nodes, peak.Nodes, after.Nodes)
	if peak.SizeKnown {
		p.line("  vCPUs       %8d%8d%8d", before.VCPUs, peak.VCPUs, after.VCPUs)
		p.line("  memory, GiB %8.0f%8.0f%8.0f", before.MemoryGiB, peak.MemoryGiB, after.MemoryGiB)
	}
}

func (p *printer) offers(indent styled, offers []ops.Offer) {
	for _, offer := range offers {
		p.command(indent, offer.Label, offer.Change.Command())
	}
}

// command never wraps the command line, so that it can be copied.
func (p *printer) command(indent styled, label, line string) {
	p.wrapped(indent, "", label+":")
	p.write(indent, "  ", p.paint(strong, line+p.scope), "\n")
}

func (p *printer) impact(report impact.Report) {
	if len(report.Rows) == 0 {
		return
	}
	p.heading(report.Title())
	kept, rest := report.Abridged()
	columns := seq.Map(report.Columns(), func(c impact.Column) column[impact.Row] { return column[impact.Row]{c.Title, c.Text} })
	if table(p, "  ", columns, kept.Rows); rest != "" {
		p.wrapped("  ", "", rest+" (-o json lists all)")
	}
}
