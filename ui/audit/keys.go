package audit

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/help"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

type action = screen.Action[*findings]

var keys = screen.Declare("Audit",
	action{Name: "open", Keys: []string{"enter"}, Label: "plan the fix", Help: "Open the plan of the selected fix.",
		When: (*findings).hasOffer, Run: (*findings).review},
	action{Name: "open", Keys: []string{"enter"}, Label: "details", Help: "For a finding that akspool cannot fix, show it in full.",
		When: func(s *findings) bool { return s.hasSelection() && !s.hasOffer() }, Run: (*findings).describe},
	action{Name: "next-fix", Keys: []string{"tab"}, Label: "next fix", Help: "Select the finding's next fix.",
		When: func(s *findings) bool { return len(s.selected().Offers) > 1 },
		Run:  func(s *findings) { s.chosen, s.choice = s.selected(), s.offer()+1 }},
	action{Name: "copy-command", Keys: []string{"c"}, Label: "copy command", Help: "Copy the command of the fix: that of akspool, az or kubectl.",
		When: func(s *findings) bool { return len(s.commands()) > 0 }, Run: (*findings).copyCommand},
	action{Name: "show-silenced", Keys: []string{"s"}, Label: "silenced", Help: "Show or hide the findings that the configuration silences.",
		When: func(s *findings) bool { return len(s.summary.Silenced) > 0 }, Run: (*findings).toggleSilenced},
	action{Name: "copy", Keys: []string{"y"}, Label: "report", Help: "Copy the report as Markdown or CSV.", Refusal: (*findings).whyNoReport,
		Run: func(s *findings) {
			s.chooseFormat("Copy the report", func(format, _, report string) { s.ctx.Copy("the report as "+format, report) })
		}},
	action{Name: "save", Keys: []string{"S"}, Help: "Save the report as Markdown or CSV in the working directory.", Refusal: (*findings).whyNoReport,
		Run: func(s *findings) { s.chooseFormat("Save the report", s.save) }},
	action{Name: "silence", Keys: []string{"x"}, Label: "silence", Help: "Copy the lines of configuration that silence the finding.",
		When: func(s *findings) bool { return s.selected().Severity > 0 && s.selected().Silenced == "" }, Run: (*findings).copySilence},
	action{Name: "details", Keys: []string{"d"}, Help: "Show the finding in full.", When: (*findings).hasSelection, Run: (*findings).describe},
	action{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "again", Help: "Run the audit again.", Run: (*findings).auditAll},
	action{Name: "audit", Keys: []string{"!"}, Help: "Widen the audit of one cluster to all clusters.",
		When: func(s *findings) bool { return !s.cluster.IsZero() }, Run: func(s *findings) { s.cluster = ops.ClusterID{}; s.auditAll() }},
)

func (s *findings) Actions() []screen.Bound { return s.List.Actions(keys.Bind(s)) }
func (s *findings) hasSelection() bool      { return len(s.Rows()) > 0 }
func (s *findings) hasOffer() bool          { return len(s.selected().Offers) > 0 }
func (s *findings) review()                 { s.ctx.Review(s.selected().Offers[s.offer()].Change) }

// open is what enter does, for a click.
func (s *findings) open() {
	if s.hasOffer() {
		s.review()
	} else {
		s.describe()
	}
}

func (s *findings) describe() {
	f := s.selected()
	s.ctx.ShowDetails(f.Rule, func(width int) []widget.Line { return s.inFull(f, min(width, maxMeasure)) })
}

// commands are those of the selected offer, and those that the fix names.
func (s *findings) commands() []string {
	f := s.selected()
	if s.hasOffer() {
		return append([]string{txt.Clean(f.Offers[s.offer()].Change.Command())}, f.Commands()...)
	}
	return f.Commands()
}

// copyCommand never copies several at once, because they may be alternatives.
func (s *findings) copyCommand() {
	items := seq.Map(s.commands(), func(command string) screen.Bound {
		return screen.Bound{Key: screen.Key{Help: command}, Run: func() { s.ctx.Copy("the command", command) }}
	})
	if len(items) == 1 {
		items[0].Run()
	} else {
		help.Menu(s.ctx, "Copy a command", items)
	}
}

func (s *findings) toggleSilenced() {
	s.silenced = !s.silenced
	s.show()
	s.Select(func(f finding) bool { return f.Silenced != "" })
}

func (s *findings) whyNoReport() string {
	if s.complete() {
		return ""
	}
	return "The audit has not finished."
}

// chooseFormat takes the report as it is now, in case a run ends while the menu is open.
func (s *findings) chooseFormat(title string, use func(format, extension, report string)) {
	summary, silenced := s.summary, s.silenced
	item := func(key, format, extension, about string, write func(audit.Summary, bool) string) screen.Bound {
		return screen.Bound{Key: screen.Key{Keys: []string{key}, Label: format, Help: about}, Run: func() { use(format, extension, write(summary, silenced)) }}
	}
	help.Menu(s.ctx, title, []screen.Bound{
		item("m", "Markdown", ".md", "For a ticket or a wiki.", audit.Summary.Markdown),
		item("c", "CSV", ".csv", "For a spreadsheet.", audit.Summary.CSV),
	})
}

func (s *findings) save(_, extension, report string) {
	name := "audit-all"
	if !s.cluster.IsZero() {
		name = "audit-" + s.cluster.Name
	}
	s.ctx.Save("report", name, extension, s.summary.At, report)
}

// copySilence leaves the reason empty, which the configuration refuses until the operator has given one.
func (s *findings) copySilence() {
	f := s.selected()
	cluster := f.Cluster.Short()
	if slices.ContainsFunc(s.ctx.Snapshot.Fleet.Clusters, func(c *ops.Cluster) bool { return strings.EqualFold(c.ID.Short(), cluster) && !c.ID.Is(f.Cluster) }) {
		cluster = f.Cluster.Key()
	}
	lines := fmt.Sprintf("audit:\n  silence:\n    - rule: %s\n      clusters: [%q]\n", f.Rule, cluster)
	if f.Pool != "" {
		lines += fmt.Sprintf("      pool: %q\n", f.Pool)
	}
	s.ctx.Copy("the silence", lines+"      reason: \"\"\n")
	s.ctx.Toast(theme.Good, "Copied the lines that silence this finding. Add them to config.yaml, fill in the reason, and start akspool again.")
}
