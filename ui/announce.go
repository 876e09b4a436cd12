package ui

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ui/progress"
	"akspool/ui/theme"
)

func (m *Model) activeRollouts() []rollout.Board {
	return seq.Filter(m.rollouts, func(b rollout.Board) bool { return b.State == ops.RunActive })
}

// activeRuns leave out those of rollouts.
func (m *Model) activeRuns() []ops.Run {
	return seq.Filter(m.ctx.Snapshot.Runs, func(r ops.Run) bool { return r.State == ops.RunActive && !m.ofRollout(r) })
}

func (m *Model) running() int { return len(m.activeRuns()) + len(m.activeRollouts()) }

// ofRollout goes by the pool while a rollout is active, since a run exists before its board names it.
func (m *Model) ofRollout(run ops.Run) bool {
	target := rollout.Target{Cluster: run.Plan.Change.Cluster, Pool: run.Plan.Change.Pool}
	return slices.ContainsFunc(m.rollouts, func(b rollout.Board) bool {
		return slices.ContainsFunc(b.Rows, func(row rollout.Row) bool {
			return row.Run.ID == run.ID || b.State == ops.RunActive && row.Run.ID == "" && !row.LeftOut && row.Is(target)
		})
	})
}

// announce shows a toast for what has ended, or needs the operator, while the operator was browsing. A rollout speaks for its runs.
func (m *Model) announce() {
	ending := func(run ops.Run) {
		mark, word := theme.OfResult(run)
		m.announceOnce(run.ID, mark.Style, run.Plan.Title+": "+word+". Press "+m.ctx.KeyOf("operations")+" for details.")
	}
	for _, run := range m.ctx.Snapshot.Runs {
		if run.State != ops.RunActive && !m.announced[run.ID] {
			if m.announced[run.ID] = m.ofRollout(run); !m.announced[run.ID] {
				ending(run)
			}
		}
	}
	for _, b := range m.rollouts {
		if b.State != ops.RunActive && !m.announced[b.ID] {
			ending(progress.OfRollout(b))
		} else if b.AwaitsApproval {
			m.announceOnce(fmt.Sprint(b.ID, " wave ", b.Wave), theme.Warn,
				fmt.Sprintf("%s: wave %d waits for approval. Press %s to open it.", b.Plan.Title, b.Wave, m.ctx.KeyOf("operations")))
		}
	}
}

func (m *Model) announceOnce(id string, style theme.Style, text string) {
	if !m.announced[id] && m.browsing() {
		m.ctx.Toast(style, text)
	}
	m.announced[id] = true
}
