package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"akspool/ops/errs"
	"akspool/ops/planfile"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// A rollout that is applied at once keeps its plan in the state folder until it is done. Planning again would not do instead:
// the health gate would no longer look at the waves that are done, or would excuse a workload that the rollout has broken.

// Kept is what an earlier rollout of the same request has left unfinished.
type Kept struct {
	// Plan is nil if the request is to be planned anew.
	Plan *rollout.Plan
	Path string
	// Notice has to be shown if it is not empty. It says that the plan is taken up, or why it is not.
	Notice string
}

// KeptRollout finds the plan that KeepRollout has kept for a request, if it has begun and is unfinished.
func (e *Engine) KeptRollout(ctx context.Context, request rollout.Request) (Kept, error) {
	path := e.keptPath(request.Command(e.opts.Subscriptions))
	p, missing := planfile.Read(path)
	if missing != nil || request.Saving {
		return Kept{}, nil //nolint:nilerr // a damaged plan is of no more use than none
	}
	earlier := fmt.Sprintf("the same rollout was begun %s ago and has not finished", txt.Brief(time.Since(p.MadeAt)))
	anew := "To plan anew, delete " + path + "."
	standings, err := e.Status(ctx, p.Members)
	if err != nil {
		return Kept{}, errs.From(err).WithFix("%s", txt.Sentences(errs.From(err).Fix, "It was read because "+earlier+".", anew))
	}
	are := func(states ...rollout.State) []rollout.Standing {
		return seq.Filter(standings, func(s rollout.Standing) bool { return slices.Contains(states, s.State) })
	}
	halfway, done, stale := are(rollout.Running, rollout.Paused, rollout.Failed), are(rollout.Done), are(rollout.Stale)
	const unseen = "This is a new plan, whose health gate does not look for harm that the earlier one did."
	switch {
	case len(halfway) > 0:
	case len(done) == 0:
		return Kept{}, nil
	case len(stale) > 0:
		return Kept{Notice: fmt.Sprintf("%s, but pool %s has changed since. %s", earlier, stale[0].Target, unseen)}, nil
	case len(done) == len(standings):
		return Kept{Notice: earlier + ": it changed every pool, but did not pass its last health gate. " + unseen}, nil
	}
	return Kept{&p, path, earlier + ", so its plan is taken up again, without the pools that have come to match since. " + anew}, nil
}

// KeepRollout keeps a plan that is about to start, and returns the path of its file. It is removed when the plan is done.
func (e *Engine) KeepRollout(p rollout.Plan) (string, error) {
	path := e.keptPath(p.Command)
	if path == "" {
		return "", errors.New("there is no state directory")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if err := planfile.Write(path, p); err != nil {
		return "", err
	}
	return path, nil
}

// forgetRollout also removes a plan that a copy or a newer plan has completed, which a later undo would otherwise revive.
func (e *Engine) forgetRollout(p *rollout.Plan) {
	if path := e.keptPath(p.Command); path != "" {
		_ = os.Remove(path) // most plans have none
	}
}

// KeptPaths are the files of the rollouts that were begun on this computer and have not finished.
func (e *Engine) KeptPaths() []string {
	if e.opts.StateDir == "" {
		return nil
	}
	dir := filepath.Dir(e.keptPath(""))
	entries, _ := os.ReadDir(dir) // there is none before the first rollout
	return seq.Map(entries, func(entry os.DirEntry) string { return filepath.Join(dir, entry.Name()) })
}

func (e *Engine) keptPath(command string) string {
	if e.opts.StateDir == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(command))
	return filepath.Join(e.opts.StateDir, "rollouts", fmt.Sprintf("%x.json", sum[:5]))
}
