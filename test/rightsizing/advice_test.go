package rightsizing

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

var (
	threeZones   = []string{"westeurope-1", "westeurope-2", "westeurope-3"}
	tier, inTier = estate.Labelled("tier", "apps"), manifest.Selects("tier", "apps")
	oversized    = estate.Of(web(12, "500m", "1Gi"), apps("D16s_v5", 4))
)

func TestTheAdviceAddsUpAndChangesNothing(t *testing.T) {
	tell(t, "one pool", oversized, func(s *story) {
		a := s.advice()
		if !slices.IsSortedFunc(a.Options, func(x, y rightsize.Option) int { return int(100 * (x.Total().Amount - y.Total().Amount)) }) || len(a.Options) != 4 {
			s.Error("there should be three other sizes and today's, the cheapest first")
		}
		for _, o := range a.Options {
			plan := s.operator.Plan(o.Offer.Change)
			if len(plan.Blockers()) > 0 || o.Command != o.Offer.Change.Command() {
				s.Errorf("%+v has the blockers %v", o, plan.Blockers())
			}
		}
		if own := a.Options[3]; own.Size != "Standard_D16s_v5" || own.Count != 2 || own.Offer.Change.Kind != ops.Scale || !own.Offer.Change.DrainFirst {
			s.Errorf("today's size is offered as %s", own.Command)
		}
		if a.Requests.MilliCPU < 6000 || a.Allocatable.MilliCPU != 4*15740 || !a.History.Known() || !a.Sample.Known() {
			s.Errorf("the requests are %v of %v, the history %v and the sample %v", a.Requests, a.Allocatable, a.History.Err, a.Sample.Err)
		}
		s.AssertNoWrites()
		s.carriesOut(a.Options[3], 0)
	})
	tell(t, "the whole cluster, with progress", oversized, func(s *story) {
		interim := 0
		report, err := s.operator.Rightsize(s.Context(), s.operator.Cluster().ID, rightsize.Request{}, func(r rightsize.Report) {
			if interim++; len(r.Pending) == 0 || len(r.Pools) != 2 || len(r.Pools[0].Options)+len(r.Pools[1].Options) > 0 {
				s.Errorf("an interim report is %+v", r)
			}
		})
		if err != nil || interim == 0 || len(report.Pools) != 2 || report.Terms.Currency != "USD" {
			s.Errorf("after %d interim reports: %+v, %v", interim, report, err)
		}
	})
}

func TestWhatBinds(t *testing.T) {
	few := estate.Props{"maxPods": 15}
	for name, c := range map[string]struct {
		objects string
		pool    estate.Props
		binds   rightsize.Limit
		count   int // unless it depends on the size
	}{
		"CPU":           {web(40, "900m", "100Mi"), apps("D32s_v5", 4), rightsize.CPU, 0},
		"memory":        {web(40, "50m", "7Gi"), apps("D32s_v5", 6), rightsize.Memory, 0},
		"pod count":     {web(50, "10m", "10Mi"), apps("D8s_v5", 8, few), rightsize.PodCount, 0},
		"the minimum":   {web(2, "10m", "10Mi"), apps("D8s_v5", 3), rightsize.Minimum, 2},
		"zones":         {web(2, "10m", "10Mi"), apps("D8s_v5", 3, estate.Zonal), rightsize.Zones, 3},
		"one on a node": {web(5, "10m", "10Mi", manifest.OnePerNode()), apps("D8s_v5", 5), rightsize.AntiAffinity, 6},
		"host ports":    {web(3, "10m", "10Mi", manifest.HostPort(80)), apps("D8s_v5", 5), rightsize.HostPorts, 4},
		// These need a second node in every zone.
		"spread":      {web(6, "10m", "10Mi", manifest.SpreadOverZones(), inTier), apps("D8s_v5", 3, estate.Zonal, tier), rightsize.Spread, 6},
		"zonal disks": {manifest.StatefulSet("db", threeZones), apps("D8s_v5", 3, estate.Zonal), rightsize.Zones, 6},
		"disk slots":  {manifest.StatefulSet("db", make([]string, 20), manifest.Requests("1m", "1Mi")), apps("D32s_v5", 3), rightsize.Disks, 0},
	} {
		tell(t, name, estate.Of(c.objects, c.pool), func(s *story) {
			o := s.best()
			if o.Binds != c.binds || c.count > 0 && o.Count != c.count {
				s.Errorf("%s binds at %d nodes", o.Binds, o.Count)
			}
			s.carriesOut(o, 0)
		})
	}
}

func TestOnlyWhatIsAskedForIsRelaxed(t *testing.T) {
	spotProof := web(12, "500m", "1Gi", manifest.Tolerates(ops.SpotLabel))
	kinds := map[string]struct {
		allow rightsize.Allow
		is    func(rightsize.Option) bool
	}{
		"Arm64":     {rightsize.Allow{OtherArchitecture: true}, func(o rightsize.Option) bool { return strings.Contains(o.Size, "ps_") }},
		"burstable": {rightsize.Allow{Burstable: true}, func(o rightsize.Option) bool { return strings.HasPrefix(o.Size, "Standard_B") }},
		"Spot":      {rightsize.Allow{OtherPriority: true}, func(o rightsize.Option) bool { return o.Spot }},
	}
	for name, kind := range kinds {
		tell(t, name, estate.Of(spotProof, apps("D16s_v5", 4)), func(s *story) {
			if slices.ContainsFunc(s.advice().Options, kind.is) {
				s.Error("it is offered without being asked for")
			}
			s.request.Allow = kind.allow
			o, found := seq.Find(s.advice().Options, kind.is)
			if !found {
				s.Fatal("it is not offered")
			}
			s.carriesOut(o, 0)
		})
	}
	tell(t, "a Spot pool stays one", estate.Of(spotProof, apps("D16s_v5", 4, estate.Spot)), func(s *story) {
		if o := s.best(); !o.Spot || o.Size == "Standard_D16s_v5" {
			s.Errorf("the option is %s", o.Command)
		} else {
			s.carriesOut(o, 0)
		}
	})
	tell(t, "Spot needs a toleration", oversized, func(s *story) {
		if s.request.OtherPriority = true; s.best().Spot {
			s.Error("the pods could not run there")
		}
	})
	tell(t, "a retiring size is not kept", estate.Of(web(2, "100m", "100Mi"), apps("DS2_v2", 9)), func(s *story) {
		kept := func(o rightsize.Option) bool { return o.Size == "Standard_DS2_v2" }
		if a := s.advice(); slices.ContainsFunc(a.Options, kept) {
			s.Error("it is offered")
		} else {
			s.says(a, "retirement date")
		}
		if s.request.Retiring = true; !slices.ContainsFunc(s.advice().Options, kept) {
			s.Error("it is not offered when asked for")
		}
	})
	tell(t, "GPUs", estate.Of(web(2, "1", "4Gi", manifest.GPUs(1)), apps("NC48ads_A100_v4", 3)), func(s *story) {
		if o := s.best(); o.Size != "Standard_NC24ads_A100_v4" || o.Count != 3 || o.Binds != rightsize.GPUs {
			s.Error("the model of GPU should stay")
		}
	})
	tell(t, "a System pool", estate.Of(web(2, "10m", "10Mi"), apps("D16s_v5", 3, estate.System)), func(s *story) {
		s.request.Allow = rightsize.Allow{Burstable: true, OtherPriority: true}
		for _, o := range s.advice().Options {
			if o.Spot || o.Count < 2 || o.Allocatable.MilliCPU/int64(o.Count) < 3800 || strings.HasPrefix(o.Size, "Standard_B") {
				s.Errorf("%s is offered", o.Command)
			}
		}
	})
	tell(t, "Windows", estate.Of(web(6, "500m", "1Gi", manifest.Selects(corev1.LabelOSStable, "windows")), apps("D16s_v5", 3, estate.Windows)).With(estate.TakesWindows), func(s *story) {
		s.request.OtherArchitecture = true
		s.carriesOut(s.best(), 0)
	})
	tell(t, "an ephemeral disk", estate.Of(web(6, "500m", "1Gi"), apps("D16ds_v5", 3, estate.Ephemeral(128))), func(s *story) {
		if o := s.best(); o.DiskMonthly != ops.Amount(0) {
			s.Errorf("the disks cost %v", o.DiskMonthly)
		} else {
			s.carriesOut(o, 0)
		}
	})
}

func TestWorkloadsThatLimitTheSizes(t *testing.T) {
	bySize := manifest.Selects(corev1.LabelInstanceTypeStable, "Standard_D16s_v5")
	for name, c := range map[string]struct{ objects, says string }{
		"a pod selects the size":       {web(4, "100m", "100Mi", bySize), "selectors of default/web"},
		"a DaemonSet selects the size": {web(4, "100m", "100Mi") + manifest.DaemonSet("tuner", bySize), "selectors of default/tuner"},
		"a CronJob selects the size":   {web(4, "100m", "100Mi") + manifest.CronJob("report", bySize), "selectors of default/report"},
		"a pod selects the pool":       {web(4, "100m", "100Mi", manifest.Selects("agentpool", "apps")), "Select a label of your own"},
		"there is no pod":              {"", "only DaemonSets"},
	} {
		tell(t, name, estate.Of(c.objects, apps("D16s_v5", 4)), func(s *story) {
			a := s.advice()
			if s.says(a, c.says); len(a.Options) != 1 || a.Options[0].Offer.Change.Kind != ops.Scale {
				s.Fatal("only a scale-in is possible")
			}
			s.carriesOut(a.Options[0], 0)
		})
	}
	tell(t, "a CronJob needs a large node", estate.Of(web(4, "100m", "100Mi")+manifest.CronJob("report", manifest.Requests("6", "1Gi")), apps("D16s_v5", 4)), func(s *story) {
		if o := s.best(); o.Allocatable.MilliCPU/int64(o.Count) < 6000 {
			s.Error("its next Job would be Pending")
		}
	})
}

func TestPendingPodsGetRoom(t *testing.T) {
	tell(t, "if the pool could run them", estate.Of(web(12, "1", "12Gi"), apps("D16s_v5", 2)), func(s *story) {
		s.request.MinSaving = 0
		a := s.findsNothing("Room is included for 2 Pending pods of default/web")
		if a.Requests.Memory < 12*12<<30 {
			s.Errorf("the requests are %v", a.Requests)
		}
	})
	tell(t, "and not otherwise", estate.Of(web(4, "100m", "100Mi")+manifest.Deployment("giant", 1, manifest.Requests("500", "1Gi")), apps("D16s_v5", 3)), func(s *story) {
		if a := s.advice(); len(a.Options) == 0 {
			s.Error("a pod that fits nowhere should not prevent advice")
		} else {
			s.says(a, "No room is included for 1 Pending pod of default/giant")
		}
	})
}

func TestConsentIsLeftToThePlan(t *testing.T) {
	objects := web(2, "100m", "100Mi", manifest.EmptyDirAt("data", "/data")) + manifest.Pod("notes", manifest.Requests("5", "1Gi"))
	tell(t, "bare pods and local data", estate.Of(objects, apps("D32s_v5", 3)), func(s *story) {
		a := s.advice()
		s.says(a, "will ask for your consent: pod default/notes")
		if o := a.Options[0]; strings.Contains(o.Command, "--accept") || len(s.operator.Plan(o.Offer.Change).MissingConsents()) != 2 || o.Allocatable.MilliCPU/int64(o.Count) < 5000 {
			s.Errorf("the option is %s", o.Command)
		}
	})
}

func TestRealUse(t *testing.T) {
	using := func(u link.Usage) arm.Settings { return arm.Settings{Usage: []link.Usage{u}} }
	small := estate.Of(web(12, "200m", "512Mi"), apps("D16s_v5", 4))
	tellUnder(t, "the past peak is held with a node lost", using(link.Usage{PeakCPU: 8}), small, func(s *story) {
		if o := s.best(); o.Binds != rightsize.PeakCPU || o.Allocatable.MilliCPU/int64(o.Count)*int64(o.Count-1) < 12*200*8 {
			s.Error("the option is too small")
		}
	})
	tellUnder(t, "a sample raises the need", using(link.Usage{Memory: 12, NoHistory: true}), small, func(s *story) {
		a := s.advice()
		if s.says(a, "no usage history"); a.Options[0].Allocatable.Memory < 12*6<<30 {
			s.Error("the option is too small")
		}
	})
	tell(t, "the system daemons of nodes that go need no room", estate.Of(web(2, "100m", "100Mi"), apps("D4s_v5", 40)), func(s *story) {
		if o := s.best(); o.Size != "Standard_D2ls_v5" || o.Count != 2 {
			s.Error("two of the cheapest nodes would do")
		}
	})
	tellUnder(t, "unless nothing tells them from the pods", using(link.Usage{NoMetricsServer: true}), estate.Of(web(2, "100m", "100Mi"), apps("D4s_v5", 40)), func(s *story) {
		if o := s.best(); o.Allocatable.Memory < 40*200<<20 {
			s.Error("the option is too small")
		}
	})
	tellUnder(t, "low use does not lower it", using(link.Usage{CPU: 0.01, Memory: 0.01}), estate.Of(web(20, "2", "1Gi"), apps("D32s_v5", 4)), func(s *story) {
		s.carriesOut(s.best(), 0)
	})
	tellUnder(t, "one pod uses far more than it requests", using(link.Usage{Workload: "default/cache", Memory: 20}),
		estate.Of(web(40, "500m", "100Mi")+manifest.Deployment("cache", 1, manifest.Requests("100m", "1Gi")), apps("D32s_v5", 4)), func(s *story) {
			for _, o := range s.advice().Options {
				if o.Allocatable.Memory/int64(o.Count) < 20<<30 {
					s.Errorf("the pod would be killed on %s", o.Size)
				}
			}
		})
	none := func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].Resources = corev1.ResourceRequirements{} }
	tellUnder(t, "pods without requests", using(link.Usage{NoHistory: true, NoMetricsServer: true}), estate.Of(manifest.Deployment("web", 3, none), apps("D8s_v5", 3)), func(s *story) {
		s.says(s.advice(), "request on 3 pods of default/web, and no measurement either", "no usage history")
	})
}

func TestLimits(t *testing.T) {
	busy := estate.Of(web(30, "1", "1Gi"), apps("E16s_v5", 4))
	var free rightsize.Option
	tell(t, "none", busy, func(s *story) { free = s.best() })
	isFree := func(o rightsize.Option) bool { return o.Size == free.Size }
	tellUnder(t, "the family has no quota", arm.Settings{Quotas: []arm.Quota{{Name: free.Size}}}, busy, func(s *story) {
		a := s.advice()
		if s.says(a, free.Size+" would hold the pods", "has 0 free"); slices.ContainsFunc(a.Options, isFree) {
			s.Error("it is offered")
		}
	})
	vCPUs := int(free.Allocatable.MilliCPU/int64(free.Count)/1000+1) * (free.Count + 2)
	tellUnder(t, "quota allows only a surge", arm.Settings{Quotas: []arm.Quota{{Name: free.Size, Limit: vCPUs}}}, busy, func(s *story) {
		if o := s.best(); !isFree(o) || o.Offer.Change.Drain.Surge != 2 {
			s.Errorf("the option is %s", o.Command)
		} else {
			s.carriesOut(o, 0)
		}
	})
	tellUnder(t, "the region's quota is used up", arm.Settings{Quotas: []arm.Quota{{Name: arm.RegionalQuota, Limit: 4*16 + 12}}}, estate.Of(web(4, "1", "1Gi"), apps("E16s_v5", 4)), func(s *story) {
		if a := s.advice(); len(a.Options) != 1 || a.Options[0].Offer.Change.Kind != ops.Scale {
			s.Error("only a scale-in needs no quota")
		}
	})
	system := estate.Pool("system", "D4s_v5", 2, estate.System, estate.AddOnsOnly, estate.InSubnet("system"))
	flat := estate.Of(web(30, "1", "1Gi"), system, apps("E16s_v5", 4, estate.InSubnet("nodes"))).With(estate.FlatNetwork)
	tellUnder(t, "the subnet is small", arm.Settings{Subnets: []arm.Subnet{{Name: "nodes", Addresses: 6*111 + 5}}}, flat, func(s *story) {
		if o := s.best(); o.Offer.Change.Drain.Surge == 0 {
			s.Errorf("the option is %s", o.Command)
		} else {
			s.carriesOut(o, 0)
		}
	})
	tellUnder(t, "a policy denies the size", arm.Settings{Policies: []arm.Policy{{Name: "sizes", Sizes: []string{free.Size}}}}, busy, func(s *story) {
		if slices.ContainsFunc(s.advice().Options, isFree) {
			s.Error("it is offered")
		}
	})
	tellUnder(t, "the size is restricted", arm.Settings{Restrictions: []arm.Restriction{{Size: free.Size}}}, busy, func(s *story) {
		if slices.ContainsFunc(s.advice().Options, isFree) {
			s.Error("it is offered")
		}
	})
	tellUnder(t, "a reader gets advice too", arm.Settings{Actions: []string{"*/read", "*/listClusterUserCredential/action"}}, busy, func(s *story) {
		s.says(s.advice(), free.Size, "Its plan")
	})
	tell(t, "the saving is too small", busy, func(s *story) {
		s.request.MinSaving = 0.9
		s.findsNothing(free.Size, "less than the minimum of 90%")
	})
}

func TestEveryKindOfPoolGetsAnAnswer(t *testing.T) {
	objects := web(2, "100m", "100Mi")
	single := estate.Props{"virtualMachinesProfile": estate.Props{"scale": estate.Props{"manual": []estate.Props{{"size": "Standard_D8s_v5", "count": 4}}}}}
	for name, c := range map[string]struct {
		pool     estate.Props
		says     string
		searched bool // or there is nothing to search for
	}{
		"stopped":       {apps("D8s_v5", 3, estate.Stopped), "is stopped", true},
		"empty":         {apps("D8s_v5", 0), "has no nodes", true},
		"Gateway":       {apps("D8s_v5", 3, estate.Props{"mode": "Gateway"}), "egress traffic", true},
		"managed":       {apps("D8s_v5", 3, estate.Props{"mode": "ManagedSystem"}), "AKS manages", true},
		"tight":         {apps("D2ls_v5", 2), "At today's size the pool needs 2 nodes", true},
		"busy":          {apps("D8s_v5", 3, estate.InState("Upgrading")), "it is Upgrading", false},
		"several sizes": {estate.MixedPool("apps"), "has several sizes", false},
	} {
		tell(t, name, estate.Of(objects, estate.Pool("system", "D4s_v5", 2, estate.System, estate.AddOnsOnly), c.pool), func(s *story) {
			if s.request.MinSaving = 0.2; (s.findsNothing(c.says).Err == nil) != c.searched {
				s.Error("the error is wrongly set or missing")
			}
		})
	}
	tell(t, "VirtualMachines", estate.Of(objects, estate.MixedPool("apps", single)), func(s *story) {
		s.says(s.advice(), "Only today's size is considered", "scale-profiles")
		s.carriesOut(s.best(), 0)
	})
	tell(t, "in a rotation", oversized, func(s *story) {
		s.operator.Start(ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.MaxPods, 50)}, Drain: ops.DrainOptions{Hold: true}}).Ends(ops.RunPaused)
		for _, s.request.Pool = range []string{"apps", "appstmp"} {
			if s.findsNothing("unfinished rotation", "rotation resume").Err == nil {
				s.Error("it should be an error")
			}
		}
	})
}

func TestWhatCannotBeReadIsNeverAnEmptyAnswer(t *testing.T) {
	denying := func(path string) *sim.Scenario {
		return estate.Scenario(sim.Settings{Faults: []sim.Fault{{Path: path, Status: http.StatusForbidden, Code: "AuthorizationFailed"}}}, oversized)
	}
	for path, source := range map[string]string{"/skus": "the VM sizes", "/api/retail/prices": "the prices"} {
		tellScenario(t, source, denying(path), func(s *story) {
			if a := s.findsNothing(source + " could not be read"); a.Err == nil || a.Requests.MilliCPU == 0 || !a.History.Known() {
				s.Errorf("there should be the use and an error: %+v", a)
			}
		})
	}
	tellScenario(t, "Kubernetes", denying("listClusterUserCredential"), func(s *story) {
		if _, err := s.search(); !strings.Contains(fmt.Sprint(err), "Kubernetes could not be read") {
			s.Errorf("the error is %v", err)
		}
	})
	for path, note := range map[string]string{"/locations/westeurope/usages": "The quota could not be read", "Microsoft.Insights/metrics": "There is no usage history"} {
		tellScenario(t, note, denying(path), func(s *story) { s.says(s.advice(), note, "binds") })
	}
	tell(t, "bad requests", oversized, func(s *story) {
		for _, s.request = range []rightsize.Request{{Pool: "aps"}, {MinSaving: -1}, {MinSaving: 1}, {MinSaving: math.NaN()}} {
			if _, err := s.search(); !errs.Is(err, errs.Invalid) {
				s.Errorf("%+v gives %v", s.request, err)
			}
		}
	})
}
