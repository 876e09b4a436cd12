package rightsize_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"akspool/ops"
	"akspool/ops/rightsize"
	"akspool/sim/estate"
)

// addCatalogue adds 800 sizes with Azure's proportions and about its prices. Unlike a real region's, none is ruled out by
// its kind. With unlike set, no two have the same memory either, so that no placement can be shared.
func (w *world) addCatalogue(r *rand.Rand, unlike bool) {
	shapes := []struct {
		class, features string
		memory          float64 // GiB for each vCPU
	}{{"D", "ls", 2}, {"D", "s", 4}, {"E", "s", 8}, {"F", "ms", 16}}
	for generation := 5; generation < 10; generation++ {
		for _, shape := range shapes {
			for _, vendor := range []string{"", "a", "d", "ad"} {
				rate := (0.032 + 0.004*shape.memory) * (0.88 + 0.3*r.Float64())
				for _, vCPUs := range []int{2, 4, 8, 16, 20, 32, 48, 64, 96, 128} {
					memory := shape.memory * float64(vCPUs)
					if unlike {
						memory *= 1 - 0.1*r.Float64()
					}
					name := fmt.Sprintf("%s%d%s%s_v%d", shape.class, vCPUs, vendor, shape.features, generation)
					size := w.addSize(name, vCPUs, memory, min((generation-3)*vCPUs, 32+32*(generation%2)), rate*float64(vCPUs))
					if vCPUs == 2 {
						w.quotas = append(w.quotas, ops.Quota{Name: size.Family, Limit: 2000})
					}
				}
			}
		}
	}
	w.quotas = append(w.quotas, ops.Quota{Name: ops.RegionalQuota, Limit: 5000})
}

// BenchmarkSearch is the whole search for a pool of 1,000 pods and four DaemonSets, with the plans of its options. Of the
// workloads, a tenth each have anti-affinity, a zone spread, zonal disks and a zone selector.
func BenchmarkSearch(b *testing.B) {
	for name, unlike := range map[string]bool{"800 sizes": false, "800 sizes, no two alike": true} {
		b.Run(name, func(b *testing.B) {
			r, w := rand.New(rand.NewPCG(1, 1)), &world{}
			w.addCatalogue(r, unlike)
			w.addPool("E16s_v5", 45, estate.Zonal)
			for i := range 4 {
				w.addDaemonSet(fmt.Sprint("agent", i), ops.Resources{MilliCPU: 60, Memory: 150 * mib})
			}
			for i := 0; len(w.pods) < 1000; i++ {
				cpu := []int64{50, 100, 100, 250, 250, 500, 500, 1000, 1500}[r.IntN(9)]
				kind := [10]rule{onePerNode, spreadOverZones, withDisks, inOneZone}[i%10]
				w.addWorkload(fmt.Sprint("app", i), min(1+r.IntN(19), 1000-len(w.pods)), ops.Resources{MilliCPU: cpu, Memory: cpu * mib << r.IntN(4)}, kind)
			}
			b.ReportAllocs()
			for b.Loop() {
				if a := search(b, w.facts(), rightsize.Request{MinSaving: rightsize.DefaultMinSaving}); len(a.Options) < 3 || len(w.sizes) != 800 {
					b.Fatalf("%+v", a)
				}
			}
		})
	}
}
