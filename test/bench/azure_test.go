//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func shop() estate.Cluster {
	var objects strings.Builder
	for i := range 10 {
		name := fmt.Sprint("shop/app", i)
		objects.WriteString(manifest.Deployment(name, 3) + manifest.MaxUnavailable(name, 1))
	}
	return estate.Of(objects.String(), estate.Pool("apps", "D4s_v5", 3), estate.Pool("jobs", "E4s_v5", 2))
}

var withAzLogin = line("env", "-u AZURE_TOKEN_CREDENTIALS -u AZURE_TENANT_ID -u AZURE_CLIENT_ID -u AZURE_CLIENT_SECRET")

// firstStart opens the UI without a cache, and leaves one.
func (r *rig) firstStart(row string, command ...string) func() sample {
	return func() sample {
		term := r.open(command...)
		defer term.quit()
		s := sample{firstFrame: term.sees("akspool"), firstRows: term.sees(row)}
		r.Await("the fleet is cached", r.cachedSince(term.began))
		return s
	}
}

// nextStart follows firstStart. Its first frame must have the row, marked as cached, and Azure's answer must follow.
func (r *rig) nextStart(row string, command ...string) func() sample {
	return func() sample {
		term := r.openAgain(command...)
		defer term.quit()
		s := sample{firstRows: term.sees(row)}
		if frame := term.firstFrame(); !strings.Contains(frame, row) || !strings.Contains(frame, "cached") {
			r.Fatalf("the first frame lacks the cached %s:\n%q", row, frame)
		}
		r.Await("Azure's answer is cached", r.cachedSince(term.began))
		return s
	}
}

// cachedSince reports whether the fleet has been saved after a time, which happens once Azure has answered.
func (r *rig) cachedSince(began time.Time) func() bool {
	return func() bool {
		files, _ := filepath.Glob(filepath.Join(r.cacheDir(), "*", "fleet-*.json"))
		return slices.ContainsFunc(files, func(file string) bool {
			info, err := os.Stat(file)
			return err == nil && info.ModTime().After(began)
		})
	}
}

func TestOneClustersPools(t *testing.T) {
	r := serve(t, sim.Settings{}, sim.Options{}, shop()).withAz()
	ours := line(akspool, "pools rg-main/aks-main -o json")
	ui := slices.Concat(withAzLogin, []string{akspool})
	got := medians(
		r.timed("E4s_v5", 0, ours...),
		r.timed("E4s_v5", 0, line("az", "aks nodepool list -g rg-main --cluster-name aks-main -o json")...),
		r.firstStart("aks-main", ui...),
		r.nextStart("aks-main", ui...),
		r.timed("E4s_v5", 0, slices.Concat(withAzLogin, ours)...),
	)
	results.compare("list one cluster's pools", got[0], "`az aks nodepool list`", got[1])
	results.compare("the same with `az login`", got[4], "`az`", got[1])
	results.compare("open the UI with `az login`, the first time", got[2], "", nil)
	results.compare("the same, from then on", got[3], "`az aks nodepool list`", sample{firstRows: got[1][wall]})
}

func TestOpeningAThousandClusters(t *testing.T) {
	r := serve(t, sim.Settings{}, sim.Options{}, fleet(1000, 1)...).withAz()
	ui := slices.Concat(withAzLogin, []string{akspool})
	got := medians(r.firstStart("aks-0", ui...), r.nextStart("aks-0", ui...))
	results.compare("open 1,000 clusters of 10 pools with `az login`, the first time", got[0], "", nil)
	results.compare("the same, from then on", got[1], "", nil)
}

func TestAThousandClusters(t *testing.T) {
	r := serve(t, sim.Settings{}, sim.Options{}, fleet(1000, 1)...).withAz()
	got := medians(
		r.timed(`"vmSize"`, 10_000, line(akspool, "pools -o json")...),
		r.timed(`"vmSize"`, 10_000, line("az", "aks list -o json")...),
		r.timed("westeurope", 1000, line(akspool, "clusters")...),
		r.timed("Succeeded", 1000, line("az", "aks list -o table")...),
	)
	results.compare("list 1,000 clusters of 10 pools, as JSON", got[0], "`az aks list`", got[1])
	results.compare("the same, as a table of clusters", got[2], "`az aks list`", got[3])
}

func TestFiftySubscriptions(t *testing.T) {
	r := serve(t, sim.Settings{Latency: 100 * time.Millisecond}, sim.Options{}, fleet(1000, 50)...).withAz()
	var ids strings.Builder
	for i := range 50 {
		fmt.Fprintln(&ids, subscription(i))
	}
	r.Write("subscriptions", ids.String())
	az := func(atOnce int) func() sample {
		return r.timed(`"vmSize"`, 10_000, line("xargs", fmt.Sprintf("-a subscriptions -n 1 -P %d az aks list -o json --subscription", atOnce))...)
	}
	got := medians(r.timed(`"vmSize"`, 10_000, line(akspool, "pools -o json")...), az(1), az(4), func() sample {
		term := r.open(akspool)
		defer term.quit()
		return sample{firstFrame: term.sees("akspool"), firstRows: term.sees("aks-00")}
	})
	results.compare("the same over 50 subscriptions, 100 ms a request", got[0], "`az`, one by one", got[1])
	results.compare("the same", sample{wall: got[0][wall]}, "`az`, four at once", got[2])
	results.compare("the same in the UI", got[3], "", nil)
}

func TestPlanningASizeChange(t *testing.T) {
	const resource = `resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  name                        = "apps"
  kubernetes_cluster_id       = %q
  vm_size                     = %q
  node_count                  = 3
  temporary_name_for_rotation = "appstmp"
  upgrade_settings {
    max_surge = "10%%"
  }
}
`
	r := serve(t, sim.Settings{}, sim.Options{}, shop())
	id := strings.Replace(shop().ID(), "resourcegroups", "resourceGroups", 1)
	r.SetUpTofu(estate.Subscription, fmt.Sprintf(resource, id, "Standard_D8s_v5"))
	r.Run("tofu", "import", "azurerm_kubernetes_cluster_node_pool.apps", id+"/agentPools/apps")
	ours := r.timed("Room is needed for 18 pods", 1, line(akspool, "rotate rg-main/aks-main apps --node-vm-size Standard_D8s_v5 --dry-run -o json")...)
	got := medians(func() sample {
		r.Must(os.RemoveAll(r.cacheDir())) // so that the sizes are fetched each time
		defer func() {
			if plan := r.Read("out"); strings.Contains(plan, `"unknown"`) {
				t.Errorf("a check did not run:\n%s", plan)
			}
		}()
		return ours()
	}, r.timed(`-> "Standard_D8s_v5"`, 1, "tofu", "plan", "-lock=false"))
	results.compare("plan a VM size change", got[0], "`tofu plan`", got[1])
}
