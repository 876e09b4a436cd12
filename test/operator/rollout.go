package operator

import (
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
)

// Rollout is a rollout that has been started.
type Rollout struct {
	o  *Operator
	ID string
}

// Rolls starts a rollout, which must not be refused.
func (o *Operator) Rolls(p rollout.Plan, options rollout.Options) Rollout {
	o.t.Helper()
	id, err := o.StartRollout(o.t.Context(), p, options)
	if err != nil {
		o.t.Fatalf("starting the rollout: %v", err)
	}
	return Rollout{o, id}
}

// TryRollout starts a rollout and waits for its end. The error is its refusal or its reason for stopping.
func (o *Operator) TryRollout(p rollout.Plan, options rollout.Options) (log string, err error) {
	id, err := o.StartRollout(o.t.Context(), p, options)
	if err != nil {
		return "", err
	}
	board, log := Rollout{o, id}.follow()
	if board.Err != nil {
		return log, board.Err
	}
	return log, nil
}

// Now is the board as it stands.
func (r Rollout) Now() rollout.Board {
	for _, board := range r.o.Rollouts() {
		if board.ID == r.ID {
			return board
		}
	}
	return rollout.Board{}
}

// Until lets time pass until the board meets a test.
func (r Rollout) Until(reached func(rollout.Board) bool) rollout.Board {
	r.o.t.Helper()
	for deadline := time.Now().Add(24 * time.Hour); ; time.Sleep(time.Second) {
		switch board := r.Now(); {
		case reached(board):
			return board
		case board.State != ops.RunActive || time.Now().After(deadline):
			r.o.PauseRollout(r.ID)
			_, log := r.follow()
			r.o.t.Fatalf("the rollout did not get there:\n%s", log)
		}
	}
}

// WaitsFor lets time pass until the rollout waits for something with this text.
func (r Rollout) WaitsFor(text string) rollout.Board {
	r.o.t.Helper()
	return r.Until(func(b rollout.Board) bool { return strings.Contains(b.Waiting.For, text) })
}

// Ends waits for the rollout's end, which must be in this state and have all these texts in its log.
func (r Rollout) Ends(state ops.RunState, texts ...string) rollout.Board {
	r.o.t.Helper()
	board, log := r.follow()
	if board.State != state {
		r.o.t.Fatalf("the rollout is %s, not %s:\n%s", board.State, state, log)
	}
	for _, text := range texts {
		if !strings.Contains(log, text) {
			r.o.t.Errorf("the rollout's log lacks %q:\n%s", text, log)
		}
	}
	return board
}

func (r Rollout) follow() (rollout.Board, string) {
	var log strings.Builder
	board := r.o.FollowRollout(r.ID, func(e rollout.Event) {
		if e.Cluster != "" {
			log.WriteString("  " + e.Cluster + "/" + e.Pool + " ")
		}
		log.WriteString(Log(ops.Run{Events: []ops.Event{e.Event}}))
	})
	return board, log.String()
}
