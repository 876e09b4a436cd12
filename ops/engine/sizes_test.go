package engine_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

type sizeOptions = ops.Reading[[]ops.SizeOption]

func optionFor(options sizeOptions, name string) ops.SizeOption {
	return options.Value[slices.IndexFunc(options.Value, func(o ops.SizeOption) bool { return o.Name == "Standard_"+name })]
}

func TestSizesComeFirstThenQuotaAndNodesNeeded(t *testing.T) {
	settings := sim.Settings{
		Settings: arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 100}}},
		Faults:   []sim.Fault{{Path: "/usages", Delay: time.Second}, {API: sim.Kube, Path: "/pods", Delay: time.Second}},
	}
	inWorld(t, settings, oneCluster(manifest.Deployment("web", 3, manifest.Requests("3", "1Gi")), threeApps), func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		cluster, _ := e.Find(t.Context(), estate.Name)
		var interim []sizeOptions
		options := e.SizeOptions(t.Context(), cluster, "apps", func(o sizeOptions) { interim = append(interim, o) })
		if first := optionFor(interim[0], "D8s_v5"); first.VCPUs != 8 || first.QuotaLeft != -1 || first.NodesNeeded != -1 {
			t.Errorf("at first: %+v", first)
		}
		for size, nodes := range map[string]int{"D2s_v5": 0, "D4s_v5": 3, "D8s_v5": 2, "D16s_v5": 1} {
			if got := optionFor(options, size); got.NodesNeeded != nodes || got.QuotaLeft != 100-6*4 {
				t.Errorf("%s: %d nodes and %d vCPUs left", size, got.NodesNeeded, got.QuotaLeft)
			}
		}
		if got := optionFor(e.SizeOptions(t.Context(), cluster, "", nil), "D8s_v5"); got.NodesNeeded != -1 {
			t.Errorf("with no pool: %+v", got)
		}
	})
}

func TestTheCatalogueIsKeptOnDiskWithItsAge(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster(""), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		cluster, _ := e.Find(t.Context(), estate.Name)
		dir := t.TempDir()
		newProcess := func(when string, age time.Duration, fetches int) {
			t.Helper()
			w.ForgetRequests()
			got := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.CacheDir = dir }).SizeOptions(t.Context(), cluster, "", nil)
			if asked := len(w.Calls(http.MethodGet, "/skus")); len(got.Value) == 0 || time.Since(got.At).Truncate(time.Hour) != age || min(asked, 1) != fetches {
				t.Errorf("%s: %d sizes, %s old, after %d requests, %v", when, len(got.Value), time.Since(got.At), asked, got.Err)
			}
		}
		newProcess("at first", 0, 1)
		time.Sleep(5 * time.Hour)
		newProcess("on the same day", 5*time.Hour, 0)
		time.Sleep(20 * time.Hour)
		lift := w.Inject(sim.Fault{Path: "/skus", Status: http.StatusServiceUnavailable})
		newProcess("in an outage", 25*time.Hour, 1)
		lift()
		newProcess("a day later", 0, 1)

		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		if len(files) != 1 {
			t.Fatalf("the cache holds %v", files)
		}
		good, _ := os.ReadFile(files[0])
		for when, content := range map[string][]byte{"torn": good[:len(good)/2], "of another version": slices.Concat([]byte(`{"version":9`), good[len(`{"version":1`):])} {
			if err := os.WriteFile(files[0], content, 0o600); err != nil {
				t.Fatal(err)
			}
			newProcess(when, 0, 1)
		}
		dir = files[0]
		newProcess("with no place to write", 0, 1)
	})
}

func TestALiftedRestrictionIsNotHiddenByTheCache(t *testing.T) {
	restricted := sim.Settings{Settings: arm.Settings{Restrictions: []arm.Restriction{{Size: "Standard_D8s_v5"}}}}
	inWorld(t, restricted, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		if severityOf(planned(t, e, toLarger), "size") != ops.Blocker {
			t.Fatal("a restricted size passes")
		}
		w.Azure.Set(func(s *arm.Settings) { s.Restrictions = nil })
		time.Sleep(2 * time.Minute)
		if plan := planned(t, e, toLarger); !slices.Contains(plan.Passed, "size") {
			t.Errorf("got %+v", plan.Findings)
		}
	})
}
