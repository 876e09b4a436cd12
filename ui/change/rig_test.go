package change_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

// story is an operator with the pool apps selected. Its zero value has three nodes that run six pods.
type story struct {
	pool     estate.Props
	traits   estate.Props
	objects  string
	settings sim.Settings
	options  ui.Options
	wiring   func(*wire.Settings)
}

func (s story) tell(t *testing.T, tell func(*testing.T, *uitest.Operator, *simtest.World)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		if s.pool == nil {
			s.pool = estate.Pool("apps", "D4s_v5", 3, estate.Zonal, s.traits)
		}
		cluster := estate.Of(manifest.Deployment("web", 6, manifest.Requests("1", "2Gi"))+s.objects, s.pool)
		world := simtest.Run(t, estate.Scenario(s.settings, cluster))
		e := wiretest.Engine(t, world, func(settings *wire.Settings) {
			if s.wiring != nil {
				s.wiring(settings)
			}
		})
		s.options.Cluster = estate.Name
		tell(t, uitest.Open(t, e, s.options).Select(s.pool["name"].(string)), world)
	})
}

// expect checks properties of a pool in the simulator, given as path and value in turn.
func expect(t *testing.T, world *simtest.World, pool string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := world.Main().Pool(pool).Get(pairs[i]).String(); got != pairs[i+1] {
			t.Errorf("%s of %s is %q, want %q", pairs[i], pool, got, pairs[i+1])
		}
	}
}

// goTo presses tab until a form's row has the focus.
func goTo(t *testing.T, op *uitest.Operator, label string) *uitest.Operator {
	t.Helper()
	for range 60 {
		if strings.Contains(op.Frame(), "│ ▌ "+label+" ") {
			return op
		}
		op.Press("tab")
	}
	t.Fatalf("the form has no row %q:\n%s", label, op.Frame())
	return op
}

const (
	ready = "✓ Ready"
	done  = "✓ done"
)
