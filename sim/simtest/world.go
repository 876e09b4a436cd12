// Package simtest runs the simulator inside a test, over in-memory connections, so that it works under
// testing/synctest.
package simtest

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/inmemory"
	"akspool/sim/link"
)

// World is a simulator that ends with its test.
type World struct {
	*sim.World
	Tenant, ClientID, Secret string

	t         testing.TB
	transport http.RoundTripper

	mu       sync.Mutex
	requests []sim.Request
	harms    []link.Harm
}

// New runs clusters under the default settings.
func New(t testing.TB, clusters ...estate.Cluster) *World {
	t.Helper()
	return Run(t, estate.Scenario(sim.Settings{}, clusters...))
}

// Run runs a scenario at real speed, which in a synctest bubble costs no time.
func Run(t testing.TB, scenario *sim.Scenario) *World {
	t.Helper()
	return RunAt(t, scenario, 1)
}

// RunAt is Run with a faster clock, for what depends on the simulator's pace beside that of the product.
func RunAt(t testing.TB, scenario *sim.Scenario, speed float64) *World {
	t.Helper()
	w := &World{Tenant: sim.Tenant, ClientID: sim.ClientID, Secret: sim.Secret, t: t}
	opts := sim.Options{Speed: speed, OnRequest: appendTo(&w.mu, &w.requests), OnHarm: appendTo(&w.mu, &w.harms)}
	// No socket has port 0, so a client that bypasses the transport reaches nothing.
	world, err := sim.NewWorld(scenario, opts, "https://127.0.0.1:0", []byte{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(world.Close)
	w.World, w.transport = world, inmemory.Serve(t, world)
	return w
}

func appendTo[T any](mu *sync.Mutex, list *[]T) func(T) {
	return func(item T) {
		mu.Lock()
		defer mu.Unlock()
		*list = append(*list, item)
	}
}

// Transport reaches the login, ARM and every cluster.
func (w *World) Transport() http.RoundTripper { return w.transport }

// Requests are those that have been answered so far.
func (w *World) Requests() []sim.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

func (w *World) ForgetRequests() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests = nil
}

// Writes are the requests that asked for a change in Azure or Kubernetes, accepted or not.
func (w *World) Writes() []sim.Request {
	return slices.DeleteFunc(w.Requests(), func(r sim.Request) bool { return !r.Writes() })
}

// Calls are the requests with a method whose path holds a text, in any letter case.
func (w *World) Calls(method, path string) []sim.Request {
	return slices.DeleteFunc(w.Requests(), func(r sim.Request) bool {
		return r.Method != method || !strings.Contains(strings.ToLower(r.Path), strings.ToLower(path))
	})
}

// Harms is the simulator's own account, over all clusters.
func (w *World) Harms() []link.Harm {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.harms)
}

func (w *World) AssertNoHarm() {
	w.t.Helper()
	if harms := w.Harms(); len(harms) > 0 {
		w.t.Errorf("harm was done: %+v", harms)
	}
}

func (w *World) AssertNoWrites() {
	w.t.Helper()
	for _, r := range w.Writes() {
		w.t.Errorf("a write was sent: %s %s", r.Method, r.Path)
	}
}
