package browse

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/capturedir"
	"akspool/ops/errs"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

var (
	clusterCaptureKeys = screen.Declare("Clusters", captureActions(func(s *clusters) (*screen.Context, *ops.Cluster) {
		if !s.hasSelection() {
			return s.ctx, nil
		}
		return s.ctx, s.selected().Cluster
	})...)
	poolCaptureKeys = screen.Declare("Pools", captureActions(func(s *pools) (*screen.Context, *ops.Cluster) { return s.ctx, s.target() })...)
)

func captureActions[S any](target func(S) (*screen.Context, *ops.Cluster)) []screen.Action[S] {
	action := func(name, key, help string, opts capture.Options) screen.Action[S] {
		return screen.Action[S]{Name: name, Keys: []string{key}, Help: help,
			When: func(s S) bool { _, cluster := target(s); return cluster != nil },
			Run: func(s S) {
				ctx, cluster := target(s)
				saveSnapshot(ctx, cluster.ID, opts)
			}}
	}
	return []screen.Action[S]{
		action("save-snapshot", "Y", "Save a copy of the cluster that the simulator can run.", capture.Options{}),
		action("save-anonymized", "ctrl+y", "Save a snapshot of the cluster with every name replaced.", capture.Options{Anonymize: true}),
	}
}

// saveSnapshot writes a folder into the working directory. Its page stays open, because the gaps and the new names are too
// much for a toast. Closing it while the cluster is being read writes nothing.
func saveSnapshot(ctx *screen.Context, id ops.ClusterID, opts capture.Options) {
	type paragraph struct {
		style theme.Style
		text  string
	}
	page := []paragraph{{theme.Muted, "Reading " + id.Name + "…"}}
	ctx.ShowDetails("Snapshot of "+id.Name, func(width int) (lines []widget.Line) {
		for _, p := range page {
			lines = append(lines, widget.Wrap(p.style, p.text, width)...)
		}
		return lines
	})
	ctx.Go(ctx.Top(), func(running context.Context, post func(func())) {
		taken, err := ctx.Engine.Capture(running, id, opts)
		dir := "snapshot-" + filepath.Base(taken.Cluster.Name) + time.Now().Format("-20060102-150405")
		if err == nil {
			dir, err = filepath.Abs(dir)
		}
		if err == nil {
			err = capturedir.Write(dir, taken.Files)
		}
		post(func() {
			if err != nil {
				page = []paragraph{{theme.Bad, "The snapshot was not saved: " + screen.Sentence(errs.From(err).Error())}}
				return
			}
			page = []paragraph{{theme.Good, fmt.Sprintf("Saved %s to %s", taken.Counts, dir)}, {}}
			for _, gap := range taken.Gaps {
				page = append(page, paragraph{theme.Warn, gap.InFull()}, paragraph{})
			}
			if taken.Anonymized {
				page = append(page, paragraph{theme.Plain, capture.NamesHeading})
				for _, name := range append(taken.Names(), "") {
					page = append(page, paragraph{theme.Plain, name})
				}
			}
			page = append(page, paragraph{theme.Muted, "To open it: akspool demo --scenario " + shellescape.Quote(dir)})
		})
	})
}
