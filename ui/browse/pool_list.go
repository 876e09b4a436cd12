package browse

import (
	"slices"

	"akspool/ops"
	"akspool/ui/rightsize"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// poolList is what the list of pools and the list of their costs have in common.
type poolList struct {
	browser[*poolRow]
	cluster *ops.Cluster // as last seen; nil for the whole fleet
	fleet   *ops.Fleet
	rows    rowCache[[]*poolRow] // of the list that covers all clusters
	mistake error                // in the filter
	inputs  int                  // the count at the opening
}

func (l *poolList) init(ctx *screen.Context, cluster *ops.Cluster) {
	l.ctx, l.cluster, l.inputs = ctx, cluster, ctx.Inputs
	l.list.Same = func(a, b *poolRow) bool { return a.Name == b.Name && a.Cluster.Is(b.Cluster) }
	l.list.Example = "words, or size:Dv3 version:1.33 mode:user os:windows state:failed"
	l.list.Matcher = func(typed string) func(*poolRow) bool {
		l.mistake = ops.ParsePoolFilter(typed).Check(l.fleet.Clusters)
		return poolMatcher(typed)
	}
}

func (l *poolList) fleetRows() []*poolRow {
	return slices.Concat(l.rows.of(l.ctx.Snapshot, func(c *ops.Cluster) []*poolRow { return poolRows(l.ctx, c) })...)
}

// filterBanner says why a filter selects nothing, if it has a mistake.
func (l *poolList) filterBanner(width int) []widget.Line {
	if len(l.list.Rows()) > 0 || l.mistake == nil {
		return nil
	}
	return banner(l.ctx, theme.Warn, theme.Alert, l.mistake.Error(), width)
}

func (l *poolList) rightsize() { rightsize.Open(l.ctx, l.selected().Cluster, l.selected().Name) }

func rightsizeAction[S interface {
	hasSelection() bool
	rightsize()
}]() screen.Action[S] {
	return screen.Action[S]{Name: "rightsize", Keys: []string{"x"}, Label: "right-size", When: S.hasSelection, Run: S.rightsize,
		Help: "Find the cheapest VM size and node count on which the pool's pods fit."}
}
