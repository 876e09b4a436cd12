package change_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"akspool/ops/planfile"
	"akspool/ops/wire"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func TestAPlanIsSavedWithoutTheRightToApplyIt(t *testing.T) {
	t.Chdir(t.TempDir()) // which rules out a story, as those run in parallel
	synctest.Test(t, func(t *testing.T) {
		world := simtest.New(t, estate.Of("", estate.Pool("apps", "D4s_v5", 3)))
		world.Azure.Set(func(s *arm.Settings) { s.NotActions = []string{"*/write"} })
		e := wiretest.Engine(t, world)
		op := uitest.Open(t, e, ui.Options{Cluster: estate.Name}).Select("apps")
		op.Press("s", "9", "0", "0", "enter").Sees("Blocked").Press("S").Sees("A blocked plan is not saved")
		op.Press("esc", "esc", "s", "5", "enter").Sees("lacks the right").Press("S").Sees("Saved")

		saved, _ := filepath.Glob("plan-aks-main-apps-*.json")
		if p, err := planfile.Read(strings.Join(saved, "")); err != nil || !strings.HasSuffix(p.Command, "apps --node-count 5") {
			t.Errorf("saved %q with %q: %v", saved, p.Command, err)
		}
		world.AssertNoWrites()
	})
}

func TestAPlanIsSavedInReadOnlyMode(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		world := simtest.New(t, estate.Of("", estate.Pool("apps", "D4s_v5", 3)))
		e := wiretest.Engine(t, world, func(s *wire.Settings) { s.Engine.ReadOnly = true })
		op := uitest.Open(t, e, ui.Options{Cluster: estate.Name}).Select("apps")
		op.Press("s").Sees("can be saved, but not applied").Press("5", "enter").Sees("■ Read-only").Press("y").Lacks("Starting").Press("S").Sees("Saved")
		op.Press("ctrl+o").Sees("plan-aks-main-apps").Press("enter").Sees("■ Read-only").Press("y").Lacks("Confirm")
		world.AssertNoWrites()
	})
}
