//go:build unix

package test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
)

// saves plans a rollout of apps in two waves: shop, and then the aks-main of rg-test.
func (s *simulator) saves(change string) (file string) {
	file = filepath.Join(s.t.TempDir(), "plan.json")
	s.machine().start("rollout " + change + " --select mode:user --exclude rg-prod/aks-main --wave shop --out " + file).exits(0)
	return file
}

func (s *simulator) stands(file, want string) {
	s.t.Helper()
	status := s.machine().start("status -o json " + file).exits(0)
	if got := gjson.Get(status.out.String(), "#.state|@ugly").Raw; got != `["`+strings.ReplaceAll(want, " ", `","`)+`"]` {
		s.t.Errorf("the pools are not %s: %s", want, status)
	}
}

// Most of the test is the wait for the dead runner's Lease.
func TestAKilledRolloutGoesOnFromAnotherMachine(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	file := sim.saves("rotate --node-vm-size Standard_D8s_v5")
	sim.machine().start("apply --yes --only rg-test/aks-main "+file).exits(3).says("wave 1 is unfinished", "Nothing was written")
	sim.stands(file, "waiting waiting")

	held, release := sim.holdDrains()
	first := sim.machine().start("apply --yes " + file)
	first.reaches("the drain", held)
	sim.stands(file, "running waiting")
	first.signal(syscall.SIGKILL).exits(killed)
	release()

	sim.machine().start("apply --yes " + file).exits(0).says("2 of 2 pools done")
	sim.stands(file, "done done")
	sim.endsWith("shop", "apps Standard_D8s_v5 2", systemPool)
	sim.endsWith("rg-test/aks-main", "apps Standard_D8s_v5 3", systemPool)
	sim.endsWith("rg-prod/aks-main", "apps Standard_D4s_v5 3", systemPool)
}

func TestTwoAppliesAtOnceRotateEachPoolOnce(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	file := sim.saves("rotate --node-vm-size Standard_D8s_v5")
	one, other := sim.machine().start("apply --yes "+file), sim.machine().start("apply --yes "+file)
	one.exits(0)
	other.exits(0)
	sim.endsWith("shop", "apps Standard_D8s_v5 2", systemPool)
	sim.endsWith("rg-test/aks-main", "apps Standard_D8s_v5 3", systemPool)
	var deleted []string
	for _, path := range sim.requests(`method=="DELETE"`) {
		if strings.Contains(path, "/agentPools/") {
			deleted = append(deleted, filepath.Base(path))
		}
	}
	if got := strings.Join(deleted, " "); got != "apps appstmp apps appstmp" {
		t.Errorf("the deleted pools are %s", got)
	}
}
