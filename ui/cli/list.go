package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

type column[T any] struct {
	title string
	cell  func(T) string
}

// list prints items as a JSON array or as a table.
func list[T any](a *app, items []T, none string, columns []column[T]) {
	if a.json() {
		a.out.json(array(items))
		return
	}
	if len(items) == 0 {
		a.err.line("%s", none)
		_ = a.err.flush() // the message is optional
		return
	}
	table(a.out, "", columns, items)
}

// footnote follows a table on a terminal. A script gets only the rows.
func (a *app) footnote(text string) {
	if a.out.terminal && !a.json() {
		a.out.line("")
		a.out.wrapped("", "", text)
	}
}

// table prints aligned columns. An empty cell is a dash, so that awk counts the same columns in every row.
// lipgloss/table is not used because it pads the last column, which would leave spaces at the end of each line.
func table[T any](p *printer, indent styled, columns []column[T], items []T) {
	rows := slices.Repeat([]styled{indent}, 1+len(items))
	for n, c := range columns {
		cells, width := []styled{p.paint(strong, c.title)}, len(c.title)
		for i, item := range items {
			cells = append(cells, styled(cmp.Or(txt.Clean(c.cell(item)), "-")))
			width = max(width, lipgloss.Width(string(cells[i+1])))
		}
		for i, cell := range cells {
			if rows[i] += cell; n < len(columns)-1 {
				rows[i] += styled(strings.Repeat(" ", width+2-lipgloss.Width(string(cell))))
			}
		}
	}
	for _, row := range rows {
		p.write(row, "\n")
	}
}

// eachCluster shows the named cluster, or else all that can be listed. A subscription that the login may not read is a
// warning, and so is another tenant that it is not signed in to. Any other error fails the command,
// after the remaining clusters are shown. whole is false if any subscription is missing.
func (a *app) eachCluster(ctx context.Context, e *engine.Engine, reference string, show func(_ []*ops.Cluster, whole bool)) error {
	if reference != "" {
		cluster, err := e.FindToLook(ctx, reference)
		if err == nil {
			a.warnOfGaps(&cluster)
			show([]*ops.Cluster{&cluster}, true)
		}
		return err
	}
	fleet, err := e.Fleet(ctx)
	if err != nil {
		return err
	}
	if fleet.Gap != nil {
		a.warn(fleet.Gap.Error())
	}
	answered := 0
	for _, s := range fleet.Subscriptions {
		if s.Disabled {
			a.warn("subscription " + s.Name + " is disabled.")
		} else if s.Clusters.Err == nil {
			answered++
		}
	}
	missing, failed := 0, false
	for _, f := range fleet.Failures() {
		if len(f.Subscriptions) == len(fleet.Subscriptions) {
			return f.Err
		}
		missing += len(f.Subscriptions)
		a.warn(f.Subject() + " " + f.Verb("was", "were") + " skipped: " + f.Err.Error())
		failed = failed || f.Err.Kind != errs.Forbidden && !f.Subscriptions[0].OutOfReach(f.Err)
	}
	a.warnOfGaps(fleet.Clusters...)
	show(fleet.Clusters, fleet.Gap == nil && missing == 0)
	if failed || missing > 0 && answered == 0 {
		return errs.Errorf(errs.Remote, "the list is missing %s", txt.Plural(missing, "subscription"))
	}
	return nil
}

func (a *app) warnOfGaps(clusters ...*ops.Cluster) {
	for _, c := range clusters {
		if c.Partial {
			a.warn("Azure's reply about cluster " + c.ID.Short() + " is incomplete, so pools may be missing.")
		}
	}
}

func stateWord(state ops.State, stopped bool) string {
	if stopped && state == ops.Succeeded {
		return "Stopped"
	}
	return string(state)
}

func powerState(stopped bool) string {
	if stopped {
		return "Stopped"
	}
	return "Running"
}
