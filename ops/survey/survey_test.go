package survey_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

var onApps = m.Selects("tier", "apps")

func apps(count int, traits ...estate.Props) estate.Props {
	return estate.Pool("apps", "D4s_v5", count, append(traits, estate.Labelled("tier", "apps"))...)
}

// crowd is a Deployment whose pods need a node each.
func crowd(pods int) string { return m.Deployment("shop/web", pods, onApps, m.Requests("3", "1Gi")) }

const podWith = `---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: zz}, spec: {%s, nodeSelector: {tier: apps}, containers: [{name: c, image: c, resources: {requests: {cpu: %s}}}]}}
`

func fleetOf(t *testing.T, e *engine.Engine) *ops.Fleet {
	t.Helper()
	fleet, err := e.Fleet(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return fleet
}

func healthOf(t *testing.T, e *engine.Engine) string {
	t.Helper()
	c := fleetOf(t, e).Clusters[0]
	h := ops.ClusterHealth(c.Faults(e.Signs(t.Context(), []*ops.Cluster{c}).Of(c.ID), time.Now()))
	return strings.TrimSpace(h.Level.String() + " " + h.Reason)
}

func whyAll(t *testing.T, e *engine.Engine) []diagnose.Entry {
	t.Helper()
	var found []diagnose.Diagnosis
	e.DiagnoseFleet(t.Context(), fleetOf(t, e), func(d diagnose.Diagnosis) { found = append(found, d) })
	return diagnose.WorstFirst(found)
}

func TestHealthJoinsAzureAndKubernetesAndAgreesWithWhy(t *testing.T) {
	noQuota := arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 100, UsedElsewhere: 92}}}
	for _, c := range []struct {
		name, want string
		cluster    estate.Cluster
		azure      arm.Settings
		after      time.Duration
	}{
		{name: "well", want: "healthy", cluster: estate.Of(crowd(2), apps(2))},
		{name: "full, and nothing waits", want: "healthy apps: at maximum", cluster: estate.Of(crowd(2), apps(2, estate.Autoscaled(1, 2)))},
		{name: "growing", want: "healthy apps: growing, 2 Pending", cluster: estate.Of(crowd(4), apps(2, estate.Autoscaled(1, 8))), after: 30 * time.Second},
		{name: "fixed", want: "failing apps: cannot grow, 2 Pending", cluster: estate.Of(crowd(4), apps(2))},
		{name: "full", want: "failing apps: cannot grow, 2 Pending", cluster: estate.Of(crowd(4), apps(2, estate.Autoscaled(1, 2)))},
		{name: "quota", want: "failing apps: cannot grow, 2 Pending", cluster: estate.Of(crowd(4), apps(2, estate.Autoscaled(1, 8))), azure: noQuota},
		{name: "no pool fits", want: "failing 1 pod Pending", cluster: estate.Of(m.Pod("shop/odd", m.Selects("tier", "none")), apps(2))},
		{name: "failed", want: "failing apps: Failed", cluster: estate.Of("", apps(2, estate.FailedWith("InternalError", "It broke.")))},
		{name: "unjoined", want: "degraded apps: 2 of 3 nodes Ready", cluster: estate.Of("", apps(3)), azure: arm.Settings{Unjoined: []arm.Unjoined{{Pool: "apps", Machines: 1}}}},
		{name: "none joined", want: "failing apps: no node Ready", cluster: estate.Of("", apps(1)), azure: arm.Settings{Unjoined: []arm.Unjoined{{Pool: "apps", Machines: 1}}}},
		{name: "not Ready", want: "degraded apps: 2 of 3 nodes Ready", after: 20 * time.Minute,
			cluster: estate.Of(m.NodeCondition("apps/0", "Ready", "Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status."), apps(3))},
		{name: "maintenance", want: "healthy apps: Freeze scheduled on 1 node",
			cluster: estate.Of(m.NodeCondition("apps/0", "VMEventScheduled", "True", "VMEventScheduled", "Freeze is scheduled"), apps(3))},
		{name: "reboot", want: "degraded apps: Reboot scheduled on 1 node",
			cluster: estate.Of(m.NodeCondition("apps/0", "VMEventScheduled", "True", "VMEventScheduled", "Reboot is scheduled"), apps(3))},
		{name: "claim", want: "failing 1 pod Pending", cluster: estate.Of(fmt.Sprintf(podWith, "volumes: [{name: d, persistentVolumeClaim: {claimName: gone}}]", "1"), apps(2, estate.Autoscaled(1, 8)))},
		{name: "low priority", want: "failing apps: 1 pod Pending", cluster: estate.Of(crowd(2)+fmt.Sprintf(podWith, "priority: -20", "3"), apps(2, estate.Autoscaled(1, 8)))},
		{name: "pressure", want: "degraded apps: DiskPressure on 1 node",
			cluster: estate.Of(m.NodeCondition("apps/0", "DiskPressure", "True", "KubeletHasDiskPressure", "kubelet has disk pressure"), apps(3))},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				w := simtest.Run(t, estate.Scenario(sim.Settings{Settings: c.azure}, c.cluster))
				e := wiretest.Engine(t, w)
				w.Main().Kube()
				time.Sleep(cmp.Or(c.after, 2*time.Minute))
				got := healthOf(t, e)
				if got != c.want {
					t.Errorf("the health is %q, want %q", got, c.want)
				}
				worst := ops.Healthy
				if entries := whyAll(t, e); len(entries) > 0 {
					worst = entries[0].Severity
				}
				if !strings.HasPrefix(got, worst.String()) {
					t.Errorf("the health is %q, but the worst cause is %s", got, worst)
				}
				w.AssertNoWrites()
			})
		})
	}
}

func TestAPoolThatIsOutOfQuotaStaysFailingBetweenBackoffs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		noQuota := arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 100, UsedElsewhere: 92}}}
		w := simtest.Run(t, estate.Scenario(sim.Settings{Settings: noQuota}, estate.Of(crowd(4), apps(2, estate.Autoscaled(1, 8)))))
		e := wiretest.Engine(t, w)
		w.Main().Kube()
		time.Sleep(2 * time.Minute)
		for began := time.Now(); time.Since(began) < 12*time.Minute; time.Sleep(11 * time.Second) {
			if got := healthOf(t, e); !strings.HasPrefix(got, "failing") {
				t.Fatalf("after %s the health is %q", time.Since(began), got)
			}
		}
	})
}

func many(clusters, subscriptions int) []estate.Cluster {
	all := make([]estate.Cluster, clusters)
	for i := range all {
		all[i] = estate.Of("").Named("rg", fmt.Sprintf("aks-%03d", i))
		all[i].Subscription = fmt.Sprintf("%08d-0000-4000-8000-000000000000", i%subscriptions)
	}
	return all
}

func TestAClusterThatNeverAnswersDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, many(58, 1)...)
		silent := func(name string) bool { return name == "aks-000" || name >= "aks-030" && name < "aks-054" } // some beyond the share
		for _, c := range many(58, 1) {
			if silent(c.Name) {
				w.Cluster(c.Name).Kube().SlowLists("pods", time.Hour)
			}
		}
		e := wiretest.Engine(t, w)
		began, took := time.Now(), map[string]time.Duration{}
		e.DiagnoseFleet(t.Context(), fleetOf(t, e), func(d diagnose.Diagnosis) {
			if took[d.Cluster.Name] = time.Since(began); silent(d.Cluster.Name) != (len(d.Gaps) > 0) {
				t.Errorf("%s has the gaps %v", d.Cluster.Name, d.Gaps)
			}
		})
		for name, d := range took {
			if d > 7*time.Second || !silent(name) && d > 2*time.Second {
				t.Errorf("%s took %s of simulated time", name, d)
			}
		}
		if len(took) != 58 {
			t.Errorf("%d clusters were looked at", len(took))
		}
	})
}

func TestAHealthyFleetIsNotLoaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, many(3, 1)...)
		if entries := whyAll(t, wiretest.Engine(t, w)); len(entries) > 0 {
			t.Errorf("found %+v", entries)
		}
		if sent := seq.Filter(w.Requests(), func(r sim.Request) bool { return r.API == sim.Kube }); len(sent) != 2*3 {
			t.Errorf("%d requests went to Kubernetes: %v", len(sent), seq.Map(sent, func(r sim.Request) string { return r.Path }))
		}
	})
}

func TestASweepOutlastsThrottling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if entries := whyAll(t, wiretest.Engine(t, simtest.New(t, many(100, 1)...))); len(entries) > 0 {
			t.Errorf("%d entries, such as %+v", len(entries), entries[0])
		}
	})
}

func TestWhatCannotBeListedOrReadIsAnEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clusters := many(2, 2)
		clusters[0].Pools = append(clusters[0].Pools, apps(2, estate.FailedWith("InternalError", "It broke.")))
		w := simtest.New(t, clusters...)
		w.Inject(sim.Fault{Path: clusters[1].Subscription, Status: http.StatusForbidden, Code: "AuthorizationFailed"})
		w.Inject(sim.Fault{API: sim.Kube, Drop: true})
		got := seq.Map(whyAll(t, wiretest.Engine(t, w)), func(e diagnose.Entry) string { return e.Cluster.Name + " " + e.ID })
		if want := []string{"aks-000 failed", " unknown", "aks-000 unknown"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// latest gives the newest snapshot once the time has passed.
func latest(snapshots <-chan *ops.Snapshot) func(time.Duration) *ops.Snapshot {
	var last *ops.Snapshot
	return func(d time.Duration) *ops.Snapshot {
		time.Sleep(d)
		synctest.Wait()
		select {
		case last = <-snapshots:
		default:
		}
		return last
	}
}

func TestTheBackgroundTakesTheRowsOnScreenFirstAndKeepsToItsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, many(80, 1)...)
		e := wiretest.Engine(t, w)
		onScreen := seq.Map(fleetOf(t, e).Clusters[70:], func(c *ops.Cluster) ops.ClusterID { return c.ID })
		e.OnScreen(onScreen)
		after := latest(e.Watch(t.Context()))
		if signs := after(time.Second).Signs; slices.ContainsFunc(onScreen, func(id ops.ClusterID) bool { return !signs.Of(id).Known() }) {
			t.Error("a row on screen has not been looked at")
		}
		shown := after(5 * time.Minute)
		for _, c := range shown.Fleet.Clusters {
			limit := 125 * time.Second
			if slices.Contains(onScreen, c.ID) {
				limit = 16 * time.Second
			}
			if signs := shown.Signs.Of(c.ID); !signs.Known() || time.Since(signs.At) > limit {
				t.Errorf("%s has %+v", c.ID.Name, signs)
			}
		}
		if fetched := len(w.Calls(http.MethodPost, "listClusterUserCredential")); fetched != 80 {
			t.Errorf("%d credentials were fetched", fetched)
		}
		if r, found := seq.Find(w.Requests(), func(r sim.Request) bool {
			return r.Status == http.StatusTooManyRequests || r.API == sim.Kube && !strings.HasSuffix(r.Path, "/pods") && !strings.HasSuffix(r.Path, "/nodes")
		}); found {
			t.Errorf("%s %s was answered with %d", r.Method, r.Path, r.Status)
		}
	})
}

func TestTheBackgroundNoticesTroubleAndItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, estate.Of(crowd(2), apps(2)))
		e := wiretest.Engine(t, w)
		after := latest(e.Watch(t.Context()))
		level := func(d time.Duration) ops.Level {
			shown := after(d)
			c := shown.Fleet.Clusters[0]
			return ops.ClusterHealth(c.Faults(shown.Signs.Of(c.ID), time.Now())).Level
		}
		got := []ops.Level{level(time.Second)}
		w.Main().Apply(crowd(3))
		got = append(got, level(3*time.Minute))
		lift := w.Inject(sim.Fault{API: sim.Kube, Drop: true})
		got = append(got, level(3*time.Minute))
		lift()
		w.Main().Change("apps", estate.Props{"count": 3})
		if got = append(got, level(10*time.Minute)); !slices.Equal(got, []ops.Level{ops.Healthy, ops.Failing, ops.HealthUnknown, ops.Healthy}) {
			t.Errorf("the levels were %v", got)
		}
	})
}

func TestTheBackgroundCanBeSwitchedOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, many(2, 1)...)
		e := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.NoSurvey = true })
		after := latest(e.Watch(t.Context()))
		clusters := after(time.Minute).Fleet.Clusters
		if fetched := w.Calls(http.MethodPost, "Credential"); len(fetched) > 0 {
			t.Errorf("%d credentials were fetched", len(fetched))
		}
		e.Focus(clusters[1].ID)
		if signs := after(time.Second).Signs; !signs.Of(clusters[1].ID).Known() || signs.Of(clusters[0].ID).Known() {
			t.Errorf("got %+v", signs)
		}
		e.Focus(ops.ClusterID{})
		signs := after(20*time.Minute + time.Second).Signs.Of(clusters[1].ID)
		if got := ops.ClusterHealth(clusters[1].Faults(signs, time.Now())); got != (ops.Health{Level: ops.HealthUnknown, Reason: "last looked at 20m ago"}) {
			t.Errorf("the health is %+v", got)
		}
	})
}

func TestAnUpgradeThatABudgetHoldsIsDegraded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, estate.Of(crowd(2)+m.MinAvailable("shop/web", 2), apps(2, estate.Props{"orchestratorVersion": "1.32.7"})))
		w.Main().Change("apps", estate.Props{"orchestratorVersion": "1.33.5"})
		time.Sleep(10 * time.Minute)
		if got := healthOf(t, wiretest.Engine(t, w)); got != "degraded apps: upgrade held by a budget" {
			t.Errorf("the health is %q", got)
		}
	})
}
