//go:build unix

package test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

// site is a simulator in the test's own process, for scenarios that are written in Go.
type site struct {
	*sim.Server
	t   *testing.T
	dir string
}

func startSite(t *testing.T, settings arm.Settings, clusters ...estate.Cluster) *site {
	t.Helper()
	dir := t.TempDir()
	server, err := sim.Start(estate.Scenario(sim.Settings{Settings: settings}, clusters...), sim.Options{Speed: 300, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return &site{server, t, dir}
}

// machine signs in as the simulator's service principal, or else with az.
func (s *site) machine(withAz bool, env ...string) *machine {
	for _, v := range s.Environment(filepath.Join(s.dir, "ca.pem")) {
		if !withAz || !strings.HasPrefix(v[0], "AZURE_") {
			env = append(env, v[0]+"="+v[1])
		}
	}
	return newMachine(s.t, env...)
}

// write makes a file below the home directory, which is also the PATH.
func (m *machine) write(name, content string) (path string) {
	m.t.Helper()
	path = filepath.Join(m.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	// A program that is forked meanwhile would hold the file open, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		m.t.Fatal(err)
	}
	return path
}

func (p *process) omits(texts ...string) *process {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.out.String()+p.err.String(), text) {
			p.t.Errorf("the output has %q: %s", text, p)
		}
	}
	return p
}

const (
	shopID, depotID, spareID = estate.Subscription, "22222222-2222-4222-8222-222222222222", "33333333-3333-4333-8333-333333333333"
	depotTenant              = "dddddddd-0000-4000-8000-00000000d0d0"
	signInToDepot            = "az login --tenant " + depotTenant
)

func twoTenants(t *testing.T) *site {
	depot := estate.Of("", estate.Pool("apps", "D4s_v5", 2)).Named("rg", "depot").With(estate.EntraID)
	depot.Subscription = depotID
	return startSite(t, arm.Settings{Subscriptions: []arm.Subscription{
		{ID: shopID, Name: "Retail"}, {ID: depotID, Name: "Logistics", Tenant: depotTenant}, {ID: spareID, Name: "Spare", Tenant: depotTenant},
	}}, estate.Of("", estate.Pool("apps", "D4s_v5", 2)).Named("rg", "shop"), depot)
}

// fakeAz says what an az does. By default it lists both tenants and has a token for each, however it is asked.
type fakeAz struct {
	list                          string // replaces the commands that print the accounts
	depotUser                     string
	noSubscription, noTenant      bool // it refuses that flag
	depotSignedOut, homeSignedOut bool
	oneTenant                     bool // every token is of the default tenant
}

func (s *site) withAz(az fakeAz, env ...string) *machine {
	entry := func(id, name, tenant, user, cloud string) string {
		return fmt.Sprintf(`{"id":%q,"name":%q,"tenantId":%q,"user":{"name":%q},"cloudName":%q,"state":"Enabled","isDefault":%t}`, id, name, tenant, user, cloud, id == shopID)
	}
	user := cmp.Or(az.depotUser, "me")
	accounts := "echo '[" + strings.Join([]string{
		entry(shopID, "Retail", sim.Tenant, "me", "AzureCloud"), entry(depotID, "Logistics", depotTenant, user, "AzureCloud"),
		entry(spareID, "Spare", depotTenant, user, "AzureCloud"), entry("44444444-4444-4444-8444-444444444444", "Beijing", "china", "me", "AzureChinaCloud"),
	}, ",") + "]'"
	tokens := func(tenant string, refused bool) string {
		if az.oneTenant {
			tenant = sim.Tenant
		}
		if refused {
			return `echo 'ERROR: AADSTS700082: The refresh token has expired due to inactivity.' >&2; exit 1`
		}
		token := func(audience string) string {
			return fmt.Sprintf(`echo '{"accessToken":%q,"expires_on":%d}'`, s.Login.Issue(audience, tenant), time.Now().Add(time.Hour).Unix())
		}
		return fmt.Sprintf(`case "$*" in *%s*) %s;; *) %s;; esac`, arm.ServerApplication, token(arm.ServerApplication), token("arm"))
	}
	m := s.machine(true, env...)
	m.write("az", fmt.Sprintf(`#!/bin/sh
echo "$*" >>"$HOME/az.log"
accounts() { %s; }
case "$*" in
'account list'*) %s;;
*--tenant*--subscription*) echo 'ERROR: Please specify only one of subscription and tenant, not both' >&2; exit 1;;
*'--subscription %s'|*'--subscription %s'|*'--subscription Logistics') %s;;
*'--tenant %s') %s;;
*--subscription*|*--tenant*) echo 'ERROR: It was not found.' >&2; exit 1;;
*) %s;;
esac
`, accounts, cmp.Or(az.list, "accounts"), depotID, spareID, tokens(depotTenant, az.depotSignedOut || az.noSubscription),
		depotTenant, tokens(depotTenant, az.depotSignedOut || az.noTenant), tokens(sim.Tenant, az.homeSignedOut)))
	return m
}

func (m *machine) azCalls() string {
	log, _ := os.ReadFile(filepath.Join(m.home, "az.log")) // absent is none
	return string(log)
}

func TestOneListHasEveryTenant(t *testing.T) {
	t.Parallel()
	s := twoTenants(t)
	for _, m := range []*machine{
		s.withAz(fakeAz{noTenant: true}), s.withAz(fakeAz{noSubscription: true}), s.withAz(fakeAz{depotUser: "guest"}),
		s.withAz(fakeAz{}, "AZURE_TOKEN_CREDENTIALS=AzureCLICredential"),
	} {
		m.start("clusters").exits(0).says("shop", "Retail", "depot", "Logistics").omits("warning", "Beijing")
		m.start("pools").exits(0).says("shop", "depot")
	}
}

func TestEachTenantSignsInOnceForEachAudience(t *testing.T) {
	t.Parallel()
	m := twoTenants(t).withAz(fakeAz{})
	m.start("rotate depot" + toLargerNodes).exits(0)
	if calls := m.azCalls(); strings.Count(calls, "get-access-token") != 3 || strings.Count(calls, "--subscription") != 2 {
		t.Errorf("want a token of ARM for each tenant, and one of Kubernetes for depot's:\n%s", calls)
	}
}

func TestANamedSubscriptionIsReachedInItsOwnTenant(t *testing.T) {
	t.Parallel()
	s := twoTenants(t)
	const noList = "echo 'ERROR: unknown command' >&2; exit 2"
	plain := s.machine(false)
	plain.env = slices.DeleteFunc(plain.env, func(v string) bool { return strings.HasPrefix(v, "AZURE_TOKEN_CREDENTIALS=") })
	for i, c := range []struct {
		*machine
		name string
	}{
		{s.withAz(fakeAz{}), depotID}, {s.withAz(fakeAz{}), "logistics"},
		{s.withAz(fakeAz{list: noList, noTenant: true}), depotID}, {s.withAz(fakeAz{list: noList, noTenant: true}), "Logistics"},
		{s.withAz(fakeAz{list: "echo '[]'", noSubscription: true}), depotID}, {s.machine(false), depotID}, {plain, depotID},
	} {
		c.start("clusters --subscription "+shopID+" --subscription "+c.name).exits(0).says("shop", "depot", "Logistics").omits("warning")
		c.start(fmt.Sprintf("scale depot apps --node-count %d --yes --subscription %s", 3+i, c.name)).exits(0)
		c.start("nodes /subscriptions/" + depotID + "/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/depot").exits(0).says("Ready")
	}
	s.withAz(fakeAz{}).start("clusters --subscription Logistic").exits(2).says("Did you mean Logistics?")
	s.withAz(fakeAz{list: noList}).start("clusters").exits(0).says("shop", "`az account list` failed: unknown command")
	s.machine(false, "AZURE_ADDITIONALLY_ALLOWED_TENANTS=other").start("clusters --subscription " + depotID).exits(1).says(depotTenant)

	m := s.withAz(fakeAz{})
	if m.start("clusters --subscription " + shopID).exits(0).omits("depot"); strings.Count(m.azCalls(), "\n") != 1 {
		t.Errorf("a subscription of the default tenant took more than one run of az:\n%s", m.azCalls())
	}
}

func TestATenantFailsAloneAndSaysSo(t *testing.T) {
	t.Parallel()
	s := twoTenants(t)
	m := s.withAz(fakeAz{depotSignedOut: true})
	m.start("clusters").exits(0).says("shop", "subscriptions Logistics, Spare were skipped", "AADSTS700082", signInToDepot)
	m.start("scale shop apps --node-count 3 --yes").exits(0).says("could not be searched", signInToDepot)
	m.start("pools depot").exits(2).says(signInToDepot)
	m.start("clusters --subscription Retail --subscription Logistics").exits(1).says("shop", signInToDepot)
	m.start("doctor").exits(0).says(signInToDepot)
	m.open("").sees("shop", "Retail").sees("Logistics, Spare cannot be listed").sees(depotTenant)

	m = s.withAz(fakeAz{homeSignedOut: true})
	m.start("clusters").exits(1).says("depot", "az login --tenant "+sim.Tenant)
	m.start("scale depot apps --node-count 3 --yes").exits(1).says("may be ambiguous", "az login --tenant "+sim.Tenant)
	m.start("scale depot apps --node-count 3 --yes --subscription " + depotID).exits(0)
	s.withAz(fakeAz{homeSignedOut: true, depotSignedOut: true}).start("clusters").exits(1).says("not signed in")
	s.withAz(fakeAz{oneTenant: true}).start("clusters").exits(0).says("shop", "Logistics was skipped", "az login --tenant")
	// With --tenant, az would act as its default account, and not as the one that has the subscription.
	s.withAz(fakeAz{depotUser: "guest", noSubscription: true}).start("clusters").exits(0).says(signInToDepot).omits("depot")
}

func TestTheFirstScreenDoesNotWaitForOtherTenants(t *testing.T) {
	t.Parallel()
	m := twoTenants(t).withAz(fakeAz{list: `read -r _ <"$HOME/gate"; accounts`})
	if err := syscall.Mkfifo(filepath.Join(m.home, "gate"), 0o600); err != nil {
		t.Fatal(err)
	}
	term := m.open("").sees("shop", "Retail")
	if err := os.WriteFile(filepath.Join(m.home, "gate"), []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	term.sees("depot", "Logistics").sees("shop", "Retail").press("d").sees("Logistics", "in tenant "+depotTenant)
}
