package browse

import (
	"fmt"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/follow"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/progress"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// othersWork is the rotation or the operation that someone else has on the pool. It is zero if there is none, and until it
// has been read. Asking keeps it fresh, so ask only about the rows on screen.
func othersWork(ctx *screen.Context, r *poolRow) follow.Progress {
	if r.rotation == nil && !r.State.Busy() || r.cluster.Cached || runOn(ctx.Snapshot.Runs, r) != nil {
		return follow.Progress{}
	}
	return ctx.Engine.Glance(*r.cluster, r.Name, kubeOf(ctx, r.Cluster))
}

// rotationCell says whether somebody is running the pool's rotation. It is nil if there is none, or that is unknown.
func rotationCell(ctx *screen.Context, r *poolRow) widget.Line {
	if r.rotation == nil {
		return nil
	}
	switch work, noun := othersWork(ctx, r), r.rotation.Goal.Noun(); work.Activity {
	case follow.Running:
		return widget.Line{widget.F(theme.Busy, "%s Running %s", theme.Working, noun), widget.F(theme.Muted, " %d%%", int(work.Fraction*100))}
	case follow.Paused:
		return widget.Marked(progress.Mark(work), "Paused "+noun)
	case follow.Abandoned:
		return widget.Marked(progress.Mark(work), "Abandoned "+noun)
	}
	return nil
}

func (s *pools) watch() {
	if run := s.run(); run != nil {
		progress.Open(s.ctx, run.ID)
	} else {
		progress.Follow(s.ctx, *s.target(), s.selected().Name)
	}
}

// busy reports whether the selected pool has any work to watch.
func (s *pools) busy() bool {
	return s.hasSelection() && (s.run() != nil || s.selected().rotation != nil || s.selected().State.Busy())
}

func (s *pools) whyNotWatch() string {
	switch _, err := s.selected().Intent(); {
	case s.busy():
		return ""
	case err != nil:
		return err.Error()
	}
	return "no operation is running on pool " + s.selected().Name + ". Press " + s.ctx.KeyOf("timeline") + " to see the earlier ones"
}

func rotationNote(in *ops.Rotation, work follow.Progress) nodeNote {
	note := nodeNote{theme.Warn, theme.Alert, "", []string{"watch", "progress"}}
	if work.Rotation == nil {
		note.text = fmt.Sprintf("The %s of %s, begun %s, is unfinished.", in.Goal.Noun(), in.Pool, screen.Ago(in.Started))
	} else {
		change := strings.Join(seq.Map(work.Plan.Diffs, props.Diff.String), "; ")
		note.text = txt.Sentences(strings.Replace(fmt.Sprintf("%s (%s) was begun %s.", work.Plan.Title, change, work.Began(time.Now())), " ()", "", 1),
			screen.Sentence(work.Account), screen.Sentence(work.Step()), screen.Sentence(work.Obstacle))
	}
	if work.Activity == follow.Running {
		note.style, note.symbol = theme.Busy, theme.Working
	} else if note.keys = append(note.keys, "resume", "resume"); in.CanRollBack() {
		note.keys = append(note.keys, "rollback", "roll back")
	}
	return note
}

func operationNote(r *poolRow, work follow.Progress) nodeNote {
	text := string(r.State)
	if since, seen := r.cluster.BusySince[r.Name]; !work.Started.IsZero() {
		text += ", begun " + work.Began(time.Now())
	} else if seen {
		text += " for at least " + txt.Brief(time.Since(since).Truncate(screen.AgeStep))
	}
	if at := work.Current(); at >= 0 && work.Steps[at].Detail != "" {
		text += ": " + work.Steps[at].Detail
	}
	return nodeNote{theme.Busy, theme.Working, text + ".", []string{"watch", "progress"}}
}
