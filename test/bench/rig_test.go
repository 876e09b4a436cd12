//go:build bench && linux

// Package bench measures the built akspool beside az, OpenTofu and k9s, against the same server in the same run.
// It prints the tables of docs/performance.md, and fails only if a program fails or shows the wrong thing.
package bench

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/test/sandbox"
)

var (
	akspool string
	rounds  = flag.Int("rounds", 3, "measured runs of each program, after one to warm up")
)

func TestMain(m *testing.M) {
	sandbox.Main(m, &akspool)
	results.print()
}

// rig is a simulator, and a sandbox that leads to it.
type rig struct {
	*sandbox.Box
	server *sim.Server
}

// serve lifts the request limits, which would otherwise measure the order of the runs.
func serve(t *testing.T, settings sim.Settings, opts sim.Options, clusters ...estate.Cluster) *rig {
	settings.Unlimited = true
	r := &rig{Box: sandbox.New(t)}
	var err error
	r.server, err = sim.Start(estate.Scenario(settings, clusters...), opts)
	r.Must(err)
	t.Cleanup(r.server.Close)
	r.Write("ca.pem", string(r.server.CA))
	for _, variable := range r.server.Environment(filepath.Join(r.Dir, "ca.pem")) {
		r.Env[variable[0]] = variable[1]
	}
	r.Env["TERM"] = "xterm-256color"
	return r
}

func (r *rig) withAz() *rig {
	r.SetUpAz()
	r.AzLogin()
	return r
}

func (r *rig) cacheDir() string { return filepath.Join(r.Dir, ".cache", "akspool") }

func subscription(i int) string { return fmt.Sprintf("%08d-0000-4000-8000-000000000000", i) }

// fleet spreads clusters of ten pools over the subscriptions.
func fleet(clusters, subscriptions int) []estate.Cluster {
	var pools []estate.Props
	for i := range 9 {
		pools = append(pools, estate.Pool(fmt.Sprint("pool", i), "D4s_v5", 1, estate.Autoscaled(1, 5), estate.Zonal, estate.Labelled("team", "shop")))
	}
	all := make([]estate.Cluster, clusters)
	for i := range all {
		all[i] = estate.Of("", pools...).Named(fmt.Sprint("rg-", i%20), fmt.Sprintf("aks-%05d", i))
		all[i].Subscription = subscription(i % subscriptions)
	}
	return all
}
