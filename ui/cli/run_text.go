package cli

import (
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ui/impact"
)

func clock(e ops.Event) styled { return styled(e.Time.Local().Format(time.TimeOnly) + "  ") }

// event prints a line of a log. In a rollout's, source names the pool.
func (p *printer) event(source styled, e ops.Event) {
	switch start := clock(e) + source; e.Kind {
	case ops.EventStep:
		p.wrapped(start, p.paint(strong, fmt.Sprintf("%2d. ", e.Step)), e.Message)
	case ops.EventWarning:
		p.wrapped(start, p.paint(caution, "warning: "), e.Message)
	default:
		p.wrapped(start, "    ", ops.InWords(e.Message))
	}
}

// ending says what a run did to the workloads and, if it is done, how it ended. Any other end is reported as an error.
func (p *printer) ending(run ops.Run, last ops.Event) {
	report, verdict := impact.Observed(run), p.paint(good, "Done: ")
	if run.WorseThanPlanned() {
		verdict = p.paint(bad, "Finished, but ") // the message begins with the harm
		p.write("\n", p.paint(bad, "Worse than planned"), "\n")
	}
	for _, row := range report.Worse() {
		p.wrapped("  ", "- ", fullStop(impact.Surprise(row)))
	}
	if p.impact(report); len(report.Rows) > 0 {
		p.line("")
	}
	if run.State == ops.RunDone {
		p.wrapped(clock(last), verdict, last.Message)
		p.offers("", run.Offers)
	}
}
