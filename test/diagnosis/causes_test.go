package diagnosis

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops/diagnose"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// Three of these pods fill a Standard_D4s_v5.
func web(replicas int, options ...manifest.Option) string {
	return manifest.Deployment("web", replicas, append([]manifest.Option{manifest.Requests("1", "1Gi")}, options...)...)
}

func apps(count int, traits ...estate.Props) estate.Props {
	return estate.Pool("apps", "D4s_v5", count, traits...)
}

func scenario(settings arm.Settings, cluster estate.Cluster) func() *sim.Scenario {
	return func() *sim.Scenario { return estate.Scenario(sim.Settings{Settings: settings}, cluster) }
}

var (
	roomToGrow  = estate.Autoscaled(2, 10)
	outOfQuota  = arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 20}}}
	outOfStock  = arm.Settings{Capacity: []arm.Capacity{{Size: "Standard_D4s_v5"}}}
	twoUnjoined = arm.Settings{Unjoined: []arm.Unjoined{{Pool: "apps", Machines: 2}}}
)

func TestEachCauseIsRankedFirstAndItsFixWorks(t *testing.T) {
	inSubnet := estate.InSubnet("nodes")
	for _, c := range []struct {
		cause, says string
		settings    arm.Settings
		cluster     estate.Cluster
		noOffer     bool
	}{
		{cause: diagnose.AtMaximum, says: "Raise the maximum of apps to 4", cluster: estate.Of(web(12), apps(2, estate.Autoscaled(1, 2)))},
		{cause: diagnose.AutoscalerOff, says: "web has 6 Pending pods", cluster: estate.Of(web(12), apps(2))},
		{cause: diagnose.NoMatch, says: "tier=gold", cluster: estate.Of(web(2, manifest.Selects("tier", "gold")), apps(2, roomToGrow))},
		{cause: diagnose.NoQuota, says: "20 of 20 used", settings: outOfQuota, cluster: estate.Of(web(12), apps(2, roomToGrow))},
		{cause: diagnose.NoCapacity, says: "AllocationFailed", settings: outOfStock, cluster: estate.Of(web(12), apps(2, roomToGrow))},
		{
			cause: diagnose.NoAddresses, says: "one more node needs 111", noOffer: true,
			settings: arm.Settings{Subnets: []arm.Subnet{{Name: "nodes", Addresses: 360}}},
			cluster:  estate.Of(web(12), estate.Pool("system", "D4s_v5", 1, estate.System, estate.AddOnsOnly, inSubnet), apps(2, roomToGrow, inSubnet)).With(estate.FlatNetwork),
		},
		{cause: diagnose.TooLarge, says: "pool apps: ", cluster: estate.Of(web(1, manifest.Requests("6", "4Gi")), apps(2, roomToGrow))},
		{
			cause: diagnose.DiskZone, says: "in zone 3",
			cluster: estate.Of(manifest.StatefulSet("db", []string{estate.Region + "-3"}), apps(2, roomToGrow, estate.Props{"availabilityZones": []string{"1", "2"}})),
		},
		{cause: diagnose.NotJoined, says: "3 of 5 are Ready", settings: twoUnjoined, cluster: estate.Of(web(12), apps(5, estate.Autoscaled(3, 5)))},
		{cause: diagnose.Stopped, says: "Start apps", cluster: estate.Of(web(3), apps(2, estate.Stopped))},
		{cause: diagnose.Broken, says: "InternalOperationError", noOffer: true, cluster: estate.Of(web(12), apps(2, estate.FailedWith("InternalOperationError", "Try again.")))},
		{cause: diagnose.Busy, says: "Abort the operation (Upgrading)", noOffer: true, cluster: estate.Of(web(12), apps(2, estate.InState("Upgrading")))},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			tell(t, scenario(c.settings, c.cluster), func(s *story) {
				time.Sleep(25 * time.Minute)
				if s.pending() == 0 {
					s.Fatal("no pod is Pending")
				}
				s.leadsWith(s.why("apps"), c.cause, c.says)
				cause := s.leadsWith(s.why(""), c.cause, c.says)
				s.AssertNoWrites()
				if !c.noOffer {
					s.repairs(cause)
				}
			})
		})
	}
}

func TestAHealthyClusterHasNoCauses(t *testing.T) {
	// A full pool at its maximum, with no quota to spare, is no trouble while no pod waits.
	tell(t, scenario(outOfQuota, estate.Of(web(6), apps(2, estate.Autoscaled(1, 2)))), func(s *story) {
		time.Sleep(time.Minute)
		for _, pool := range []string{"", "apps"} {
			if d := s.why(pool); len(d.Causes)+len(d.Gaps)+len(d.Pending) > 0 {
				s.Errorf("asked about %q: %+v", pool, d)
			}
		}
	})
}

func TestAnAllocationFailureLeadsWithOrWithoutBackoff(t *testing.T) {
	for _, text := range []bool{false, true} {
		for _, backoff := range []bool{true, false} {
			t.Run(fmt.Sprintf("text %t backoff %t", text, backoff), func(t *testing.T) {
				tell(t, scenario(outOfStock, estate.Of(web(24), apps(4, roomToGrow))), func(s *story) {
					if text {
						s.cluster.Kube().UseTextStatus()
					}
					time.Sleep(4 * time.Minute)
					if !backoff {
						s.cluster.Apply(stillTrying(text, s.cluster.Machines("apps")[0].Name))
					}
					d := s.why("apps")
					cause := s.leadsWith(d, diagnose.NoCapacity, "AllocationFailed", "web has 12 Pending pods")
					if said := slices.ContainsFunc(cause.Effects, func(e string) bool { return strings.Contains(e, "backoff") }); said != backoff {
						s.Errorf("the effects are %q", cause.Effects)
					}
					if len(d.Causes) > 1 || len(d.Gaps) > 0 || strings.Contains(fmt.Sprint(d), "maximum") {
						s.Errorf("more is said than the allocation failure: %+v", d)
					}
				})
			})
		}
	}
}

// stillTrying is the status of an autoscaler that keeps starting deallocated VMs, and so never backs off.
func stillTrying(text bool, machine string) string {
	form := `time: %s
autoscalerStatus: Running
clusterWide:
  health: {status: Healthy}
  scaleUp: {status: InProgress}
nodeGroups:
- name: %s
  health: {status: Healthy, cloudProviderTarget: 8, minSize: 2, maxSize: 10}
  scaleUp: {status: InProgress}
  scaleDown: {status: NoCandidates}
`
	if text {
		form = `Cluster-autoscaler status at %s:
Cluster-wide:
  Health:      Healthy (ready=7 unready=0 notStarted=0 longNotStarted=0 registered=7 longUnregistered=0)
  ScaleUp:     InProgress (ready=7 registered=7)

NodeGroups:
  Name:        %s
  Health:      Healthy (ready=4 unready=0 notStarted=0 longNotStarted=0 registered=4 longUnregistered=0 cloudProviderTarget=8 (minSize=2, maxSize=10))
  ScaleUp:     InProgress (ready=4 cloudProviderTarget=8)
  ScaleDown:   NoCandidates (candidates=0)
`
	}
	status := fmt.Sprintf(form, time.Now().UTC(), strings.TrimRight(machine, "0"))
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"kube-system","name":"cluster-autoscaler-status"},"data":{"status":%q}}`, status)
}

func TestMachinesThatNeverJoinedAreNamed(t *testing.T) {
	tell(t, scenario(twoUnjoined, estate.Of(web(3), apps(5))), func(s *story) {
		time.Sleep(25 * time.Minute)
		machines := s.cluster.Machines("apps")
		cause := s.leadsWith(s.why("apps"), diagnose.NotJoined, "3 of 5 are Ready", machines[3].Name, machines[4].Name)
		if steps := s.oncall.Plan(cause.Offers[0].Change).Steps; len(steps) != 1 || steps[0].Disrupts {
			s.Errorf("machines without a node are removed by %+v", steps)
		}
	})
}

func TestWhatCannotBeReadIsSaidAndTheRestStillCounts(t *testing.T) {
	tell(t, scenario(outOfQuota, estate.Of(web(12), apps(2, roomToGrow))), func(s *story) {
		time.Sleep(5 * time.Minute)
		s.Inject(sim.Fault{Path: "/eventtypes/", Status: http.StatusForbidden})
		s.Inject(sim.Fault{API: sim.Kube, Status: http.StatusForbidden})
		d := s.why("apps")
		s.leadsWith(d, diagnose.NoQuota, "20 of 20 used")
		var gaps []string
		for _, gap := range d.Gaps {
			gaps = append(gaps, gap.Source)
		}
		if !slices.Equal(gaps, []string{"Kubernetes", "activity log"}) {
			s.Errorf("the gaps are %+v", d.Gaps)
		}
	})
}

func TestADiagnosisOfAnOpenClusterCostsThreeRoundTrips(t *testing.T) {
	const trip = time.Second
	slow := func() *sim.Scenario {
		return estate.Scenario(sim.Settings{Latency: trip, Settings: twoUnjoined}, estate.Of(web(12), apps(5)))
	}
	tell(t, slow, func(s *story) {
		id := s.why("apps").Cluster
		began, partial := time.Now(), 0
		d, err := s.oncall.Diagnose(s.Context(), id, "apps", func(d diagnose.Diagnosis) { partial += min(len(d.Pending), 1) })
		if took := time.Since(began); err != nil || took > 3*trip || partial == 0 || len(d.Causes) == 0 {
			s.Errorf("it took %v of simulated time, with %d partial results: %+v, %v", took, partial, d, err)
		}
	})
}
