//go:build unix

package test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"akspool/sim"
)

func (m *machine) azProfile(user string) {
	m.write(".azure/azureProfile.json", fmt.Sprintf(`{"subscriptions":[{"id":%q,"tenantId":%q,"user":{"name":%q},"isDefault":true}]}`, shopID, sim.Tenant, user))
}

func (m *machine) cachedFleets() []string {
	direct, _ := filepath.Glob(m.home + "/.cache/akspool/fleet-*")
	byEndpoint, _ := filepath.Glob(m.home + "/.cache/akspool/*/fleet-*")
	return append(direct, byEndpoint...)
}

func TestTheLastKnownClustersOfOtherTenantsStayUntilTheyAnswer(t *testing.T) {
	t.Parallel()
	m := twoTenants(t).withAz(fakeAz{list: `[ -p "$HOME/gate" ] && read -r _ <"$HOME/gate"; accounts`})
	m.azProfile("me")
	m.open("").sees("shop", "Retail").sees("depot", "Logistics").press("q").exits(0)

	gate := filepath.Join(m.home, "gate")
	if err := syscall.Mkfifo(gate, 0o600); err != nil {
		t.Fatal(err)
	}
	term := m.open("").sees("1 cluster cached").sees("depot", "cached")
	if err := os.WriteFile(gate, []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	term.sees("depot", "Healthy")
}

func TestOnlyTheUIOfAKnownLoginCachesTheFleet(t *testing.T) {
	t.Parallel()
	m := twoTenants(t).withAz(fakeAz{})
	m.open("").sees("shop", "Retail").press("q").exits(0)
	m.azProfile("me")
	m.start("clusters").exits(0)
	m.open("demo").sees("shop-prod-weu").press("q").exits(0)
	if files := m.cachedFleets(); len(files) > 0 {
		t.Errorf("there are %q", files)
	}
	for _, user := range []string{"me", "colleague"} {
		m.azProfile(user)
		m.open("").sees("shop", "Retail").press("q").exits(0)
	}
	if files := m.cachedFleets(); len(files) != 2 {
		t.Errorf("two logins have left %q", files)
	}
}
