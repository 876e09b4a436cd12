package ui_test

import (
	"testing"
	"testing/synctest"
	"time"

	"akspool/sim/demo"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func TestARotationOfTheDemoTakesAboutAMinuteAndItsDrainCanBeWatched(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		scenario, err := demo.Load("")
		if err != nil {
			t.Fatal(err)
		}
		op := uitest.Open(t, wiretest.Engine(t, simtest.Run(t, scenario)), ui.Options{Cluster: demo.MainCluster})
		op.Select(demo.MainPool).Press("r").Type("D8s_v5").SeesRow("▌", "D8s_v5").Press("enter", "enter").Sees("✓ Ready")
		op.Press("y").Type(demo.MainPool).Press("enter")
		began := time.Now()
		until := func(text string) time.Duration { op.Sees(text); return time.Since(began) / demo.Speed }
		draining, drained, done := until("draining"), until("past the point of no return"), until("✓ done")
		if drained-draining < 10*time.Second || done < 45*time.Second || done > 75*time.Second {
			t.Errorf("the audience sees the drain from %s to %s, and the end at %s", draining, drained, done)
		}
	})
}
