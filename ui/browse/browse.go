// Package browse holds the lists of clusters, pools, nodes and pods.
package browse

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// browser is what the screens have in common: a list below some banners.
type browser[T any] struct {
	screen.Base
	ctx  *screen.Context
	list list.List[T]

	prices   *ops.FleetPrices // by which the list was last sorted
	awaiting bool             // a row had no health yet when the list was last set
}

// fitHealth frees the room of "not looked at yet" once no row says so. A narrow list needs it for another column.
func (b *browser[T]) fitHealth(awaited func(T) bool) {
	was := b.awaiting
	if b.awaiting = slices.ContainsFunc(b.list.All(), awaited); was && !b.awaiting {
		b.list.Remeasure()
	}
}

func (*browser[T]) browses() {}

// Shows reports whether a screen is one of this package's lists.
func Shows(s screen.Screen) bool {
	_, ok := s.(interface{ browses() })
	return ok
}

func (b *browser[T]) Typing() bool       { return b.list.Typing() }
func (b *browser[T]) Update(msg tea.Msg) { b.list.Update(msg) }

func (b *browser[T]) selected() T {
	row, _ := b.list.Selected()
	return row
}

func (b *browser[T]) hasSelection() bool {
	_, ok := b.list.Selected()
	return ok
}

// showDetails opens the selected row in full. If its resource goes, the page keeps the last that it saw.
func (b *browser[T]) showDetails(title string, lines func(row T, width int) []widget.Line) {
	row, selected := b.list.Selected()
	b.ctx.ShowDetails(title, func(width int) []widget.Line {
		if selected && b.hasSelection() && b.list.Same(row, b.selected()) {
			row = b.selected()
		}
		return lines(row, width)
	})
}

// view gives the banners at most a third of the height.
func (b *browser[T]) view(banners []widget.Line, summary widget.Line, pane func(width, height int) []widget.Line, width, height int) []widget.Line {
	top := min(len(banners), height/3)
	return append(widget.Indent(2, banners[:top]), b.list.Over(summary, pane, width, height-top)...)
}

// Find opens a cluster's pools as soon as its name is resolved, or calls fail if it names none or several.
func Find(ctx *screen.Context, reference string, fail func(error)) {
	bottom := ctx.Top()
	ctx.Go(bottom, func(work context.Context, post func(func())) {
		cluster, err := ctx.Engine.FindToLook(work, reference)
		post(func() {
			switch {
			case errs.Is(err, errs.Invalid):
				fail(err)
			case err != nil && ctx.Snapshot.Fleet.Err == nil && !errs.Is(err, errs.SignIn):
				ctx.Toast(theme.Bad, screen.Sentence(ctx.Reword(err.Error())))
			case err == nil && ctx.Top() == bottom:
				ctx.Found = &cluster
				openPools(ctx, &cluster, "")
			}
		})
	})
}

// kubeOf is what is known of a cluster's Kubernetes side. Its value is nil unless it is current.
func kubeOf(ctx *screen.Context, id ops.ClusterID) ops.Reading[*ops.Kube] {
	kube := ctx.Snapshot.Kube
	if !ctx.Snapshot.Focus.Is(id) {
		return ops.Reading[*ops.Kube]{}
	}
	if kube.Err != nil {
		kube.Value = nil
	}
	return kube
}

func banner(ctx *screen.Context, style theme.Style, symbol, text string, width int) []widget.Line {
	return widget.Note(style, symbol, screen.Sentence(ctx.Reword(text)), width-4)
}

func kubeBanner(ctx *screen.Context, kube ops.Reading[*ops.Kube], width int) []widget.Line {
	switch {
	case kube.Err == nil:
		return nil
	case kube.Err.Kind == errs.SignIn:
		return banner(ctx, theme.Warn, theme.Alert, "Kubernetes needs a sign-in: "+kube.Err.Error(), width)
	}
	return banner(ctx, theme.Warn, theme.Alert, "Kubernetes cannot be read: "+kube.Err.Error(), width)
}

// kubeProgress says how far Kubernetes has been read, until it has.
func kubeProgress(kube ops.Reading[*ops.Kube]) widget.Line {
	switch {
	case kube.Err != nil:
		return nil
	case kube.Value == nil:
		return widget.Text(theme.Spinning, theme.Working+" reading nodes")
	case !kube.Value.Complete:
		return widget.Line{widget.F(theme.Spinning, "%s reading pods: %d so far", theme.Working, kube.Value.PodsLoaded)}
	}
	return nil
}
