package rightsizing

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// randomCluster has a pool that is nearly always far larger than its pods need.
func randomCluster(r *rand.Rand) (estate.Cluster, arm.Settings) {
	oneOf := func(values ...string) string { return values[r.IntN(len(values))] }
	zonal, nodes := r.IntN(3) > 0, 5+r.IntN(3)
	pool := apps(oneOf("D16s_v5", "E16s_v5", "D32as_v5"), nodes, tier, estate.Props{"maxPods": []int{20, 30, 110}[r.IntN(3)]})
	if zonal {
		pool = pool.With(estate.Zonal)
	}
	if r.IntN(4) == 0 {
		pool = pool.With(estate.Autoscaled(nodes, nodes+3))
	}
	objects := manifest.DaemonSet("kube-system/agent", manifest.Requests(oneOf("50m", "400m"), oneOf("100Mi", "1Gi")))
	for i := range 2 + r.IntN(4) {
		name, replicas := fmt.Sprint("app", i), 2+r.IntN(7)
		options := []manifest.Option{inTier, manifest.Requests(oneOf("100m", "250m", "700m", "1500m", "2500m"), oneOf("128Mi", "1Gi", "3Gi", "6Gi"))}
		switch kind := r.IntN(6); {
		case kind == 0:
			objects += manifest.Deployment(name, min(replicas, nodes-1), append(options, manifest.OnePerNode())...)
		case kind == 1 && zonal:
			objects += manifest.Deployment(name, replicas, append(options, manifest.SpreadOverZones())...)
		case kind == 2:
			disks := make([]string, replicas)
			for j := range disks {
				if zonal {
					disks[j] = oneOf(threeZones...)
				}
			}
			objects += manifest.StatefulSet(name, disks, options...)
		default:
			objects += manifest.Deployment(name, replicas, options...) + manifest.MaxUnavailable(name, 1)
		}
	}
	var settings arm.Settings
	if r.IntN(3) == 0 {
		settings.Quotas = []arm.Quota{{Name: "Standard_D2ls_v5", Limit: 8 + 4*r.IntN(12)}, {Name: "Standard_D2as_v5", Limit: 8 + 4*r.IntN(12)}}
	}
	return estate.Of(objects, pool), settings
}

// AKSPOOL_SOAK_RUNS sets the number of seeds.
func TestRandomClustersEndWithNoPodPending(t *testing.T) {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("AKSPOOL_SOAK_RUNS"), "12"))
	if err != nil {
		t.Fatal(err)
	}
	for seed := range seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 15))
		cluster, settings := randomCluster(r)
		tellUnder(t, fmt.Sprint(seed), settings, cluster, func(s *story) {
			options := s.advice().Options
			if len(options) == 0 {
				s.Skip("this pool happens to be no larger than it has to be")
			}
			// The last is usually the scale-in.
			s.carriesOut(options[[]int{0, 0, len(options) - 1}[seed%3]], r.IntN(100))
		})
	}
}

func TestPublicManifestsEndWithNoPodPending(t *testing.T) {
	const folder = "../../../shared/workloads/"
	files, _ := filepath.Glob(folder + "*.yaml")
	nested, _ := filepath.Glob(folder + "*/*.yaml")
	if len(files) == 0 {
		t.Skip("the public manifests are not beside the repository")
	}
	var objects string
	for _, file := range append(files, nested...) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if filepath.Base(file) != "argo-cd.yaml" { // argo-cd-ha.yaml has the same names
			objects += "\n---\n" + string(text)
		}
	}
	tell(t, "all on one pool", estate.Of(objects, apps("D16s_v5", 6, estate.Zonal)), func(s *story) {
		time.Sleep(time.Minute)
		o := s.best()
		if len(o.Offer.Change.Accept) > 0 {
			s.Errorf("the command carries consents: %s", o.Command)
		}
		o.Offer.Change.Accept = s.operator.Plan(o.Offer.Change).MissingConsents()
		s.carriesOut(o, 0)
	})
}
