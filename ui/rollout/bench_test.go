package rollout

import (
	"fmt"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/azure"
	"akspool/ops/engine"
	"akspool/ops/retail"
	"akspool/ops/rollout"
	"akspool/ui/screen"
)

// BenchmarkBoardOf300Pools is the board's share of a frame at 160x50, in the second of three waves.
func BenchmarkBoardOf300Pools(b *testing.B) {
	e := engine.New(engine.Options{Azure: &azure.Client{}, Prices: retail.New(retail.Options{})})
	b.Cleanup(e.Close)
	now := rollout.Board{State: ops.RunActive, Wave: 2, Plan: &rollout.Plan{Strategy: &rollout.Strategy{MaxParallel: 100}}}
	for i := range 300 {
		change := ops.Change{Kind: ops.Scale, Cluster: ops.ClusterID{Subscription: "s", Group: "rg", Name: fmt.Sprint("cluster-", i)}, Pool: "apps"}
		m := rollout.Member{Wave: 1 + i/100}
		m.Shown = ops.Plan{Change: change, Steps: []ops.Step{{Title: "Scale apps"}}}
		r := rollout.Row{Standing: rollout.Standing{Target: m.Target(), Wave: m.Wave, State: []rollout.State{rollout.Done, rollout.Running, rollout.Waiting}[i/100]}}
		if r.State == rollout.Running {
			r.Run = ops.Run{ID: fmt.Sprint(i), State: ops.RunActive, Started: time.Now(), Plan: m.Shown, Steps: []ops.StepProgress{{Step: m.Shown.Steps[0], State: ops.RunActive}}}
		}
		now.Plan.Members, now.Rows = append(now.Plan.Members, m), append(now.Rows, r)
	}
	shown := newBoard(screen.NewContext(b.Context(), e), now)
	b.ReportAllocs()
	for b.Loop() {
		shown.View(160, 46)
	}
}
