//go:build bench && linux

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// keysWhileLoading opens and closes the help, for as long as the same data took to list.
func (term *terminal) keysWhileLoading(s sample, loading float64, behind string) sample {
	for s[slowestKey] = 0; s[slowestKey] == 0 || since(term.began) < loading; time.Sleep(50 * time.Millisecond) {
		s[slowestKey] = max(s[slowestKey], term.press("?", "Copy the"), term.press(escape, behind))
	}
	return term.rest(s)
}

// grows measures a command and the UI at a size, and at ten times that.
func grows(t *testing.T, work string, at func(t *testing.T, factor int) (command, ui func() sample)) {
	var got [2][]sample
	for i, factor := range []int{1, 10} {
		if !t.Run(fmt.Sprint(factor), func(t *testing.T) { got[i] = medians(at(t, factor)) }) {
			return
		}
	}
	results.grow(work, got[0][0], got[1][0])
	results.grow("the same in the UI", got[0][1], got[1][1])
}

func TestTenTimesTheClusters(t *testing.T) {
	grows(t, "list 1,000 and 10,000 clusters", func(t *testing.T, factor int) (command, ui func() sample) {
		r := serve(t, sim.Settings{}, sim.Options{}, fleet(1000*factor, 10)...)
		var last sample
		return func() sample {
				last = r.timed("westeurope", 1000*factor, akspool, "clusters")()
				return last
			}, func() sample {
				term := r.open(akspool)
				return term.keysWhileLoading(sample{firstRows: term.sees("aks-0")}, last[wall], "aks-0")
			}
	})
}

func TestTenTimesThePods(t *testing.T) {
	grows(t, "list 500 nodes with 10,000 pods, and 5,000 with 100,000", func(t *testing.T, factor int) (command, ui func() sample) {
		var objects strings.Builder
		for i := range 200 * factor {
			name := fmt.Sprintf("team%d/app%d", i%40, i)
			objects.WriteString(manifest.Deployment(name, 50) + manifest.MaxUnavailable(name, 1))
		}
		var pools []estate.Props
		for i := range 5 {
			pools = append(pools, estate.Pool(fmt.Sprint("pool", i), "D8s_v5", 100*factor, estate.System))
		}
		r := serve(t, sim.Settings{}, sim.Options{}, estate.Of(objects.String(), pools...))
		cluster, _ := r.server.Azure.Cluster("")
		_, err := cluster.Kubernetes()
		r.Must(err)
		var last sample
		return func() sample {
				last = r.timed(nodeName, 500*factor, akspool, "nodes", estate.Name)()
				return last
			}, func() sample {
				term, s := r.openNodes()
				return term.keysWhileLoading(s, last[wall], nodeName)
			}
	})
}

// Each rotation gets a simulator of its own, whose clock runs 1,000 times as fast.
func TestTenTimesTheNodesOfARotation(t *testing.T) {
	rotation := func(nodes int, batch string) func() sample {
		var objects strings.Builder
		for i := range nodes / 2 {
			name := fmt.Sprintf("team%d/app%d", i%10, i)
			objects.WriteString(manifest.Deployment(name, 20, manifest.StartsIn(30*time.Second)) + manifest.MaxUnavailable(name, 5))
		}
		cluster := estate.Of(objects.String()+manifest.DaemonSet("kube-system/agent"), estate.Pool("apps", "D2s_v5", nodes)).
			With(estate.Network(estate.Props{"podCidr": "10.128.0.0/12"})) // a /24 for each node
		return func() (s sample) {
			t.Run(fmt.Sprint(batch, " ", nodes), func(t *testing.T) {
				r := serve(t, sim.Settings{}, sim.Options{Speed: 1000}, cluster)
				s = r.timed("evicted pod", 10*nodes, line(akspool, "rotate "+estate.Name+" apps --new-name next --yes --batch "+batch)...)()
			})
			delete(s, wall) // which is the simulator's
			return s
		}
	}
	for _, batch := range []string{"1", "auto"} {
		got := medians(rotation(100, batch), rotation(1000, batch))
		results.grow("rotate 100 and 1,000 nodes with `--batch "+batch+"`", got[0], got[1])
	}
}
