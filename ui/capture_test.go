package ui_test

import (
	"net/http"
	"path/filepath"
	"testing"
	"testing/synctest"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func TestASnapshotIsSavedWithItsGapsAndItsNewNames(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, estate.Of("", estate.Pool("apps", "D4s_v5", 3)), estate.Of("").Named("rg", "sandbox").With(estate.Stopped))
		w.Inject(sim.Fault{Path: "/locks", Status: http.StatusForbidden})
		op := uitest.Open(t, wiretest.Engine(t, w), ui.Options{})
		op.Select("aks-main").Press("Y").Sees("Saved", "The snapshot lacks the resource locks").Lacks("other names").FitsAnySize()
		op.Press("esc", "enter", "ctrl+y").Sees("Saved", "cluster aks-main is ", "pool apps is p01")
		op.Press("esc", "esc").Select("sandbox").Press("Y").Sees("was not saved", "is stopped")
		saved, _ := filepath.Glob("snapshot-*")
		for _, dir := range saved {
			if _, err := sim.Load(dir); err != nil {
				t.Error(err)
			}
		}
		if w.AssertNoWrites(); len(saved) != 2 {
			t.Errorf("saved %q", saved)
		}
	})
}
