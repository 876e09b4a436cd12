package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"akspool/config"
	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/planfile"
	"akspool/ops/rollout"
	"akspool/ops/txt"
)

// A rollout that is applied at once keeps its plan in the state folder until it is done. Planning again would not do instead:
// a filter no longer selects a pool that is half changed, and the health gate would excuse a workload that the rollout has broken.

// keptPath is the same for the same request.
func keptPath(cfg config.Config, asked rollout.Request) string {
	if cfg.StateDir == "" {
		return "" // which can be neither read nor written
	}
	change := asked.Change // it has pointers, which differ from one process to the next
	asked.Change = ops.Change{}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %#v %q", change.Args(), asked, cfg.Subscriptions))
	return filepath.Join(cfg.StateDir, "rollouts", fmt.Sprintf("%s-%x.json", change.Kind, sum[:5]))
}

// unfinished returns the kept plan if it has begun and can go on. Otherwise the request is planned anew.
func (a *app) unfinished(ctx context.Context, e *engine.Engine, path string) (*rollout.Plan, error) {
	p, missing := planfile.Read(path)
	if missing != nil {
		return nil, nil //nolint:nilerr // a damaged plan is of no more use than none
	}
	anew := "To plan anew, delete " + path + "."
	standings, err := e.Status(ctx, p.Members)
	if err != nil {
		return nil, errs.From(err).WithFix("%s", txt.Sentences(errs.From(err).Fix, "This concerns an earlier, unfinished run of the same command.", anew))
	}
	some := func(states ...rollout.State) bool {
		return slices.ContainsFunc(standings, func(s rollout.Standing) bool { return slices.Contains(states, s.State) })
	}
	if halfway := some(rollout.Running, rollout.Paused, rollout.Failed); !halfway && (some(rollout.Stale) || !some(rollout.Done) || !some(rollout.Waiting)) {
		return nil, nil
	}
	a.warn("an earlier run of this command has not finished, so its plan is taken up again. " + anew)
	return &p, nil
}

// keep returns the path of the file, or nothing if it could not be written.
func (a *app) keep(p rollout.Plan, path string) string {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = planfile.Write(path, p)
	}
	if err != nil {
		a.warn("if the rollout stops, it has to be planned again, because its plan could not be kept: " + fullStop(err.Error()))
		return ""
	}
	a.err.line("")
	a.err.command("", "If the rollout stops, repeat this command on this computer, or go on with its plan", planfile.ApplyCommand(path))
	_ = a.err.flush() // the end of the rollout says it again
	return path
}
