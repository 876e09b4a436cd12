package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"akspool/sim"
	"akspool/sim/estate"
)

func TestASnapshotIsAPrivateFolderThatTheSimulatorLoads(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		dir := filepath.Join(t.TempDir(), "new", "copy")
		sh.Inject(sim.Fault{Path: "westeurope/usages", Status: http.StatusForbidden})
		sh.run("snapshot shop --read-only --dir", dir).exits(0).prints("Saved 8 nodes", "akspool demo --scenario "+dir).complains("The snapshot lacks the quota")
		if scenario, err := sim.Load(dir); err != nil || len(scenario.Notes) != 1 {
			t.Fatalf("loading it gives %+v, %v", scenario, err)
		}
		files, _ := filepath.Glob(dir + "/*")
		for _, file := range append(files, dir) {
			if info, err := os.Stat(file); err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("others can read %s: %v", file, err)
			}
		}
		sh.run("snapshot shop --anonymize --dir", t.TempDir()).exits(0).prints("cluster shop is ", "pool apps is p01")
		sh.run("snapshot shop --anonymize -o json --dir", t.TempDir()).exits(0).
			json("anonymized", "true", "nodes", "8", "pools.1", `{"real":"apps","copy":"p01"}`, "gaps.#.source", `["the quota"]`)
		sh.AssertNoWrites()
	})
}

func TestASnapshotThatFailsLeavesTheFolderAsItWas(t *testing.T) {
	off := estate.Of("").Named("rg-off", "off").With(estate.Stopped)
	within(t, estate.Scenario(sim.Settings{}, shop(), off), func(t *testing.T, sh *shell) {
		dir := t.TempDir()
		mine := filepath.Join(dir, "clusters.json")
		if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		sh.run("snapshot shop").exits(2).complains("needs --dir")
		sh.run("snapshot shop --dir", dir).exits(2).complains("is not empty", "Name a new or an empty folder")
		sh.run("snapshot shop --dir", mine+"/below").exits(2).complains("cannot write the snapshot")
		sh.run("snapshot shop --dir", filepath.Join(dir, "a", strings.Repeat("b", 300))).exits(2).complains("cannot write the snapshot")
		sh.run("snapshot shp --dir", dir+"/new").exits(2).complains("Did you mean shop?")
		sh.run("snapshot off --dir", dir+"/new").exits(3).complains("is stopped", "az aks start")
		left, _ := os.ReadDir(dir)
		if content, _ := os.ReadFile(mine); len(left) != 1 || string(content) != "mine" {
			t.Errorf("the folder has %v, and its file %q", left, content)
		}
	})
}
