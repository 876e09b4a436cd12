package rollout_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops/wire"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

var onApps = manifest.Selects("workload", "apps")

// shop is a cluster whose pool apps runs a Deployment on Dv3.
func shop(name, objects string, pools ...estate.Props) estate.Cluster {
	apps := estate.Pool("apps", "D4s_v3", 2, estate.Labelled("workload", "apps"))
	return estate.Of(manifest.Deployment("shop/web", 2, onApps)+objects, append(pools, apps)...).Named("rg-"+name, name)
}

// story is an operator in the list of all pools, filtered to those called apps.
type story struct {
	clusters []estate.Cluster // default: dev, prod-eu and prod-us
	wiring   func(*wire.Settings)
	// saves gives the story a working directory of its own, so it cannot run in parallel.
	saves bool
}

func (s story) tell(t *testing.T, tell func(*testing.T, *uitest.Operator, *simtest.World)) {
	if s.saves {
		t.Chdir(t.TempDir())
	} else {
		t.Parallel()
	}
	synctest.Test(t, func(t *testing.T) {
		if s.clusters == nil {
			s.clusters = []estate.Cluster{shop("dev", ""), shop("prod-eu", "", estate.Pool("jobs", "D8s_v3", 1)), shop("prod-us", "")}
		}
		world := simtest.New(t, s.clusters...)
		tell(t, s.open(t, world).Sees(s.clusters[0].Name).Press("p", "/").Type("apps").Press("enter"), world)
	})
}

func (s story) open(t *testing.T, world *simtest.World) *uitest.Operator {
	return uitest.Open(t, wiretest.Engine(t, world, func(settings *wire.Settings) {
		if s.wiring != nil {
			s.wiring(settings)
		}
	}), ui.Options{Rehearsals: wiretest.Rehearsals})
}

// fill goes to a row of the form, and types.
func fill(t *testing.T, op *uitest.Operator, label, text string) *uitest.Operator {
	t.Helper()
	for range 80 {
		if strings.Contains(op.Frame(), "│ ▌ "+label+" ") {
			return op.Type(text)
		}
		op.Press("tab")
	}
	t.Fatalf("the form has no row %q:\n%s", label, op.Frame())
	return op
}

func apply(op *uitest.Operator, name string) *uitest.Operator {
	return op.Sees("✓ Ready").Press("y").Type(name).Press("enter")
}

// skip lets time pass without a frame for each second.
func skip(op *uitest.Operator, d time.Duration) *uitest.Operator {
	time.Sleep(d)
	return op
}

// expect checks a property of the pool apps in some clusters.
func expect(t *testing.T, world *simtest.World, path, want string, clusters ...string) {
	t.Helper()
	for _, cluster := range clusters {
		if got := world.Cluster(cluster).Pool("apps").Get(path).String(); got != want {
			t.Errorf("%s of %s/apps is %q, want %q", path, cluster, got, want)
		}
	}
}
