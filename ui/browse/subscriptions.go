package browse

import (
	"cmp"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func isLoading(s ops.Subscription) bool { return !s.Disabled && s.Clusters.Loading() }

// slowAfter is when a subscription that has not answered is worth a line.
const slowAfter = time.Second

// warnings has a line for each subscription whose clusters are missing from the list.
func (s *clusters) warnings(width int) []widget.Line {
	var lines []widget.Line
	if err := s.fleet.Err; err != nil {
		lines = banner(s.ctx, theme.Bad, theme.Cross, "The list is not being refreshed: "+err.Error(), width)
	}
	if gap := s.fleet.Gap; gap != nil {
		lines = append(lines, widget.Text(theme.Warn, theme.Alert+" "+screen.Sentence(s.ctx.Reword(gap.Error()))))
	}
	for _, f := range s.fleet.Failures() {
		if sub := f.Subscriptions[0]; f.Err.Kind == errs.SignIn && sub.Tenant != "" {
			// The reason is in the details, so that the command stays on the screen.
			lines = append(lines, banner(s.ctx, theme.Warn, theme.Alert, f.Subject()+" cannot be listed. "+f.Err.Fix, width)...)
		} else {
			lines = append(lines, widget.Text(theme.Warn, theme.Alert+" "+screen.Sentence(f.Subject()+" "+s.ctx.Reword(subscriptionStatus(sub)))))
		}
	}
	var slow []string
	for _, sub := range s.fleet.Subscriptions {
		if isLoading(sub) && time.Since(s.opened) >= slowAfter {
			slow = append(slow, cmp.Or(sub.Name, sub.ID))
		}
	}
	if len(slow) > 0 {
		lines = append(lines, widget.Text(theme.Spinning, theme.Working+" Still waiting for subscription "+txt.Enumerate(slow, 3)))
	}
	return lines
}

func subscriptionStatus(sub ops.Subscription) string {
	switch err := sub.Clusters.Err; {
	case sub.Disabled:
		return "is disabled"
	case err != nil && err.Kind == errs.Forbidden:
		return "is forbidden: " + err.Error()
	case err != nil:
		return "cannot be listed: " + err.Error()
	case isLoading(sub):
		return "has not answered yet"
	}
	return "has " + txt.Plural(sub.Clusters.Value, "cluster")
}

// subscriptions counts them, and names those that are disabled.
func (s *clusters) subscriptions() widget.Line {
	disabled := seq.Filter(s.fleet.Subscriptions, func(sub ops.Subscription) bool { return sub.Disabled })
	if len(disabled) == 0 {
		return muted(txt.Plural(len(s.fleet.Subscriptions), "subscription"))
	}
	return muted(theme.Halted + " " + choose(len(disabled) == 1, "subscription "+cmp.Or(disabled[0].Name, disabled[0].ID), txt.Plural(len(disabled), "subscription")) + " disabled")
}
