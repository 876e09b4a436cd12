package diagnosis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/wire"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

// incident is a random cluster in the making.
type incident struct {
	*rand.Rand
	size     string
	count    int
	traits   []estate.Props
	replicas int // of pods that take one vCPU each
	objects  string
	azure    arm.Settings
	later    func(*story) // once the pods run
}

func (i *incident) overload(traits ...estate.Props) {
	i.replicas, i.traits = 3*i.count+1+i.IntN(8), append(i.traits, traits...)
}

func (i *incident) roomy() estate.Props { return estate.Autoscaled(i.count, 12) }

func (i *incident) sicken(node string) {
	i.traits = append(i.traits, oneOf(i.Rand, nil, i.roomy()))
	i.later = func(s *story) { s.cluster.Apply(node) }
}

// troubles make each cause that has an offer.
var troubles = []struct {
	cause string
	make  func(*incident)
}{
	{diagnose.AtMaximum, func(i *incident) { i.overload(estate.Autoscaled(1, i.count)) }},
	{diagnose.AutoscalerOff, func(i *incident) { i.overload() }},
	{diagnose.NoQuota, func(i *incident) {
		i.overload(oneOf(i.Rand, i.roomy(), estate.Autoscaled(1, i.count), nil))
		i.azure.Quotas = []arm.Quota{{Name: "Standard_" + i.size, Limit: 4 * i.count}}
	}},
	{diagnose.NoQuota, func(i *incident) { // for one node, but not for all that are needed
		i.replicas, i.azure.Quotas = 3*i.count+7, []arm.Quota{{Name: "Standard_" + i.size, Limit: 4*i.count + 4}}
	}},
	{diagnose.NoCapacity, func(i *incident) {
		i.overload(i.roomy())
		i.azure.Capacity = []arm.Capacity{{Size: "Standard_" + i.size}}
	}},
	{diagnose.TooLarge, func(i *incident) {
		i.objects = manifest.Deployment("large", 1+i.IntN(2), oneOf(i.Rand, manifest.Requests("6", "2Gi"), manifest.Requests("1", "40Gi"), manifest.Requests("20", "8Gi")))
	}},
	{diagnose.NoMatch, func(i *incident) {
		i.objects = manifest.Deployment("gold", 1+i.IntN(3), manifest.Selects("tier", "gold"))
	}},
	{diagnose.DiskZone, func(i *incident) {
		i.objects, i.traits = manifest.StatefulSet("db", []string{estate.Region + "-3"}), append(i.traits, estate.Props{"availabilityZones": []string{"1", "2"}})
	}},
	{diagnose.Stopped, func(i *incident) { i.traits = append(i.traits, estate.Stopped) }},
	{diagnose.NotJoined, func(i *incident) {
		if i.replicas = 3; i.IntN(2) == 0 { // only an autoscaler replaces such a machine
			i.replicas, i.traits = 3*i.count, append(i.traits, estate.Autoscaled(1, i.count))
		}
		i.azure.Unjoined = []arm.Unjoined{{Pool: "apps", Machines: 1}}
	}},
	{diagnose.Cordoned, func(i *incident) {
		i.later = func(s *story) {
			s.oncall.Does(ops.Change{Kind: ops.Cordon, Nodes: []string{s.cluster.Machines("apps")[0].Name}})
			s.cluster.Apply(manifest.Deployment("more", 3*i.count-i.replicas, manifest.Requests("1", "1Gi")))
		}
		i.replicas = 2
	}},
	{diagnose.NotReady, func(i *incident) { i.sicken(silent("apps/0")) }},
	{diagnose.NotReady, func(i *incident) { i.sicken(manifest.NodeCondition("apps/0", "Ready", "False", "KubeletNotReady", "")) }},
	{diagnose.Pressure, func(i *incident) {
		i.sicken(manifest.NodeCondition("apps/0", oneOf(i.Rand, "DiskPressure", "MemoryPressure", "KernelDeadlock"), "True", "", ""))
	}},
	{diagnose.Maintenance, func(i *incident) {
		i.replicas = oneOf(i.Rand, 2, 3*i.count)
		i.sicken(scheduled("apps/0", "Redeploy"))
	}},
	{diagnose.AutoscalerStuck, func(i *incident) {
		i.overload(i.roomy())
		i.objects = hungAutoscaler("")
	}},
	{diagnose.Unfinished, func(i *incident) {
		writes := 2 + i.IntN(6)
		i.later = func(s *story) {
			colleague := operator.New(s.T, s.World)
			colleague.Machine.DieAt(writes, true)
			colleague.Follow(colleague.Start(ops.Change{Kind: ops.Rotate, Pool: "apps"}).ID, nil)
		}
	}},
	{diagnose.Broken, func(i *incident) {
		i.traits = append(i.traits, estate.FailedWith("InternalOperationError", "Try again."))
	}},
}

func TestTheFirstOfferEndsARandomIncidentAndHarmsNothing(t *testing.T) {
	for seed := range 3 * len(troubles) {
		trouble, random := troubles[seed%len(troubles)], rand.New(rand.NewPCG(uint64(seed), 0))
		i := &incident{Rand: random, size: oneOf(random, "D4as_v5", "D4s_v3", "D4ds_v5", "E4s_v5", "D4ps_v5"), count: 2 + random.IntN(3)}
		i.replicas, i.traits = 2+random.IntN(2*i.count), []estate.Props{oneOf(random, nil, estate.Zonal), oneOf(random, nil, estate.AzureLinux)}
		if slices.Contains([]string{"D4s_v3", "D4ds_v5"}, i.size) {
			i.traits = append(i.traits, oneOf(random, nil, estate.Ephemeral(100)))
		}
		trouble.make(i)
		i.azure.Restrictions = []arm.Restriction{{Size: oneOf(random, "Standard_D4ads_v5", "Standard_D4s_v5", "Standard_D8s_v5"), Zones: []string{"2"}}}
		objects := web(i.replicas) + oneOf(random, "", manifest.MinAvailable("web", 1)) + i.objects
		cluster := estate.Of(objects, estate.Pool("system", "D2s_v4", 2, estate.System, estate.AddOnsOnly), estate.Pool("apps", i.size, i.count, i.traits...))
		t.Run(fmt.Sprintf("%d %s", seed, trouble.cause), func(t *testing.T) {
			t.Parallel()
			tell(t, scenario(i.azure, cluster), func(s *story) {
				if time.Sleep(time.Minute); i.later != nil {
					i.later(s)
				}
				time.Sleep(20 * time.Minute)
				d := s.why("")
				s.everyOfferPasses(d)
				cause := s.leadsWith(d, trouble.cause)
				before := len(s.Harms()) // the incident's own
				s.repairs(cause)
				// A pool stays out of quota or stock, and a drained node keeps its event, but no pod waits for either.
				kind := cause.Offers[0].Change.Kind
				stays := kind == ops.Add && cause.Pool != "" || kind == ops.DrainNodes
				for _, rest := range s.why("").Causes {
					if rest.ID == cause.ID && (!stays || strings.Contains(fmt.Sprint(rest.Effects), "Pending")) {
						s.Errorf("after %q the cause is still there: %+v", cause.Offers[0].Label, rest)
					}
				}
				if harms := s.Harms(); len(harms) > before {
					s.Errorf("%q did harm: %+v", cause.Offers[0].Label, harms[before:])
				}
			})
		})
	}
}

func (s *story) everyOfferPasses(d diagnose.Diagnosis) {
	s.Helper()
	for _, cause := range d.Causes {
		for _, offer := range cause.Offers {
			if blockers := s.oncall.Plan(offer.Change).Blockers(); len(blockers) > 0 {
				s.Errorf("%q is offered, and blocked: %+v", offer.Label, blockers)
			}
		}
	}
}

func (s *story) offersNoPool(cause diagnose.Cause) {
	s.Helper()
	if slices.ContainsFunc(cause.Offers, func(o ops.Offer) bool { return o.Change.Kind == ops.Add }) {
		s.Errorf("a pool is offered: %+v", cause)
	}
}

func TestOnlyAComparableSizeIsOffered(t *testing.T) {
	for _, c := range []struct{ pool, ample, says, never string }{
		{"D4s_v5", "NC4as_T4_v3", "No comparable size has quota for the pods. Request more quota.", ""},
		{"E8s_v5", "F8s_v2", "No comparable size has quota", ""},
		{"D4s_v5", "B4s_v2", "No comparable size has quota", ""},
		{"D4s_v5", "D4ps_v5", "No comparable size has quota", ""},
		{"D4s_v3", "D4_v3", "Azure grants no more quota for the Dv3 and Dsv3 series", "Request"},
		{"NC4as_T4_v3", "NC24ads_A100_v4", "no vCPU quota", ""},
	} {
		t.Run(c.pool+" "+c.ample, func(t *testing.T) {
			t.Parallel()
			scarce := arm.Settings{Quotas: []arm.Quota{{Limit: 0}, {Name: "Standard_" + c.ample, Limit: 500}}}
			tell(t, scenario(scarce, estate.Of(web(20), estate.Pool("apps", c.pool, 2, roomToGrow))), func(s *story) {
				time.Sleep(5 * time.Minute)
				cause := s.leadsWith(s.why(""), diagnose.NoQuota, c.says)
				if s.offersNoPool(cause); c.never != "" && strings.Contains(cause.Fix, c.never) {
					s.Error(cause.Fix)
				}
			})
		})
	}
}

func TestOrdinaryPodsAreNotOfferedACopyOfAGPUPool(t *testing.T) {
	cluster := estate.Of(web(2, manifest.Selects("tier", "gold")), estate.Pool("ai", "NC4as_T4_v3", 1), apps(2))
	tell(t, scenario(arm.Settings{}, cluster), func(s *story) {
		time.Sleep(5 * time.Minute)
		s.leadsWith(s.why(""), diagnose.NoMatch, "like apps")
	})
}

func TestASizeThatAPolicyDeniesGivesWayToTheNext(t *testing.T) {
	settings := outOfQuota
	settings.Policies = []arm.Policy{{Name: "no-amd", Sizes: []string{"Standard_D4as_v5"}}}
	tell(t, scenario(settings, estate.Of(web(12), apps(2, roomToGrow))), func(s *story) {
		time.Sleep(5 * time.Minute)
		s.repairs(s.leadsWith(s.why(""), diagnose.NoQuota, "Standard_D4ds_v5 (same vCPUs and memory, a local disk of 150 GiB)"))
	})
}

func TestAnOfferThatItsPlanWouldRefuseIsDroppedAndTheFixSaysWhy(t *testing.T) {
	full := estate.Of(web(12), apps(2, roomToGrow)).With(estate.Props{"maxAgentPools": 2})
	tell(t, scenario(outOfQuota, full), func(s *story) {
		time.Sleep(5 * time.Minute)
		s.offersNoPool(s.leadsWith(s.why(""), diagnose.NoQuota, "is not offered, because its plan would be refused", "2 pools"))
		s.AssertNoWrites()
	})
}

func TestAReadOnlyClusterKeepsItsOffers(t *testing.T) {
	tell(t, scenario(outOfQuota, estate.Of(web(12), apps(2, roomToGrow))), func(s *story) {
		time.Sleep(5 * time.Minute)
		s.oncall = operator.New(s.T, s.World, func(settings *wire.Settings) { settings.Engine.ReadOnly = true })
		s.leadsWith(s.why(""), diagnose.NoQuota, "Add pool apps2")
	})
}

func TestAFixThatCostsDataIsDescribedButNotOffered(t *testing.T) {
	objects := web(2, manifest.OnePerNode(), manifest.EmptyDirAt("uploads", "/data")) + manifest.NodeCondition("apps/0", "KernelDeadlock", "True", "", "")
	tell(t, scenario(arm.Settings{}, estate.Of(objects, apps(2))), func(s *story) {
		time.Sleep(time.Minute)
		cause := s.leadsWith(s.why(""), diagnose.Pressure, "needs your consent to the loss of the local data of default/web", "akspool remove-node")
		if strings.Contains(fmt.Sprint(cause), "local-data=") || len(cause.Offers) > 0 {
			s.Errorf("the consent is given in advance: %+v", cause)
		}
	})
}
