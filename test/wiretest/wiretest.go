// Package wiretest builds the real engine on a simulated world, for tests.
package wiretest

import (
	"testing"

	"akspool/config"
	"akspool/ops/engine"
	"akspool/ops/wire"
	"akspool/sim/simtest"
)

// Engine talks to the world through the real SDK and client-go, in memory. It has a state folder of its own, as on
// another machine, and is closed when the test ends.
func Engine(t testing.TB, world *simtest.World, tweaks ...func(*wire.Settings)) *engine.Engine {
	t.Helper()
	settings := wire.Settings{
		Engine:        engine.Options{StateDir: t.TempDir()},
		ARMEndpoint:   world.URL,
		Prices:        config.Prices{Endpoint: world.URL},
		Login:         &wire.Login{Authority: world.URL, Tenant: world.Tenant, ClientID: world.ClientID, Secret: world.Secret},
		Transport:     world.Transport(),
		KubeTransport: world.Transport(),
	}
	for _, tweak := range tweaks {
		tweak(&settings)
	}
	e, err := wire.New(settings)
	if err != nil {
		t.Fatalf("building the engine: %v", err)
	}
	t.Cleanup(e.Close)
	return e
}
