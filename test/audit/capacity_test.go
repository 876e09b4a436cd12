package audit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/engine"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

func zones(zones ...string) estate.Props { return estate.Props{"availabilityZones": zones} }

func TestSystemPools(t *testing.T) {
	system := func(size string, count int, traits ...estate.Props) estate.Props {
		return estate.Pool("system", size, count, estate.System).With(traits...)
	}
	profile := func(kind string, profile estate.Props) estate.Props {
		return estate.MixedPool("system", estate.System, estate.Props{"virtualMachinesProfile": estate.Props{"scale": estate.Props{kind: []estate.Props{profile}}}})
	}
	for name, c := range map[string]struct {
		pool    estate.Props
		finding string
	}{
		"one node":                 {system("D4s_v5", 1), "high system-one-node"},
		"one node, autoscaled":     {system("D4s_v5", 1, estate.Autoscaled(1, 1)), "high system-one-node"},
		"a minimum of one":         {system("D4s_v5", 3, estate.Autoscaled(1, 5)), "medium system-one-node"},
		"one virtual machine":      {profile("manual", estate.Props{"size": "Standard_D4s_v5", "count": 1}), "high system-one-node"},
		"a profile's minimum of 1": {profile("autoscale", estate.Props{"size": "Standard_D4s_v5", "minCount": 1, "maxCount": 3}), "high system-one-node"},
		"burstable":                {system("B4s_v2", 2), "medium system-burstable"},
		"one zone":                 {system("D4s_v5", 3, zones("2")), "medium one-zone"},
	} {
		tell(t, name, kept(web, c.pool), func(s *story) {
			s.fixes(s.finds(c.finding + " system")[0])
			s.finds()
		})
	}
	tell(t, "two pools of one node, in two zones", kept("", system("D4s_v5", 1, zones("1")), system("E4s_v5", 1, zones("2"), estate.Props{"name": "second"})), func(s *story) { s.finds() })
	tell(t, "a burstable User pool of one node", kept(web, estate.Pool("apps", "B4s_v2", 1)), func(s *story) { s.finds() })
}

func TestZones(t *testing.T) {
	tell(t, "none", kept(web, apps(zones())), func(s *story) {
		s.fixes(s.finds("low one-zone apps")[0])
		s.finds()
	})
	inZone := func(zone string, traits ...estate.Props) estate.Props {
		return estate.Pool("apps"+zone, "D4s_v5", 1, zones(zone), estate.Labelled("place", "zone-"+zone)).With(traits...)
	}
	azure := engine.AuditScope{AzureOnly: true}
	tell(t, "a pool for each", kept("", inZone("1"), inZone("2"), inZone("3", estate.Tainted("db=true:NoSchedule"))), func(s *story) { s.findsIn(azure, "low one-zone apps3") })
	tell(t, "chosen by Azure", kept("", apps(zones("auto"))), func(s *story) { s.findsIn(azure) })
	tell(t, "a placement group", kept("", apps(zones("1"), estate.Props{"proximityPlacementGroupID": "/subscriptions/s/group"})), func(s *story) { s.findsIn(azure) })
	zoneless := at("1.36.0", estate.Of(web, apps()))
	zoneless.Region = "westus"
	tell(t, "a region without", zoneless, func(s *story) { s.finds() })
	var restricted sim.Settings
	restricted.Restrictions = []arm.Restriction{{Size: "Standard_E4s_v5", Zones: []string{"3"}}}
	setting{Settings: restricted}.tell(t, "only those that the size has", []estate.Cluster{kept(web, estate.Pool("apps", "E4s_v5", 2, zones("1")))}, func(s *story) {
		s.says(s.finds("low one-zone apps")[0], "--zones 1,2]")
	})
}

// quota limits the family of D4s_v5. The System pool and apps take 24 vCPUs of it.
func quota(limit int) (settings sim.Settings) {
	settings.Quotas = []arm.Quota{{Name: "Standard_D4s_v5", Limit: limit}}
	return settings
}

func TestAutoscalerQuota(t *testing.T) {
	one := []estate.Cluster{kept(web, apps(estate.Autoscaled(3, 10)))}
	setting{Settings: quota(52)}.tell(t, "just enough", one, func(s *story) { s.finds() })
	setting{Settings: quota(51)}.tell(t, "one vCPU short", one, func(s *story) {
		f := s.finds("medium autoscaler-quota apps")[0]
		s.says(f, "--max-count 9", "`az quota update --resource-name standardDSv5Family --resource-type dedicated --scope /subscriptions/"+
			estate.Subscription+"/providers/Microsoft.Compute/locations/westeurope --limit-object value=52`")
		s.fixes(f)
		s.finds()
	})
	setting{Settings: quota(27)}.tell(t, "used up", one, func(s *story) { s.finds("high autoscaler-quota apps") })

	two := []estate.Cluster{one[0], one[0].Named("rg-main", "other"), one[0].Named("rg-main", "elsewhere")}
	two[2].Region = "northeurope"
	setting{Settings: quota(48 + 28)}.tell(t, "enough for either cluster, and not for both", two, func(s *story) {
		s.finds("low autoscaler-quota apps", "low autoscaler-quota apps")
		f := s.findsIn(engine.AuditScope{Cluster: new(s.operator.Cluster())}, "low autoscaler-quota apps")[0]
		s.says(f, "2 autoscaled pools in 2 clusters", "value=104", "--max-count 6")
		s.fixes(f)
		s.findsIn(engine.AuditScope{Cluster: new(s.operator.Cluster())})
	})

	managed := kept(web, apps(estate.Autoscaled(3, 5)))
	managed.Pools[0] = estate.Pool("managed", "D4s_v5", 3, estate.Autoscaled(3, 10), estate.Props{"mode": "ManagedSystem"})
	setting{Settings: quota(24 + 28)}.tell(t, "beside a pool that AKS manages, which keeps its share", []estate.Cluster{managed}, func(s *story) {
		s.says(s.findsIn(engine.AuditScope{AzureOnly: true}, "low autoscaler-quota apps")[0], "--max-count 3")
	})

	var limited sim.Settings
	limited.Quotas = []arm.Quota{{Name: "Standard_D4s_v3", Limit: 20}, {Name: arm.SpotQuota, Limit: 8}}
	setting{Settings: limited}.tell(t, "a series that gets no more", []estate.Cluster{kept(web, estate.Pool("apps", "D4s_v3", 3, estate.Autoscaled(3, 10)))}, func(s *story) {
		s.says(s.finds("medium autoscaler-quota apps", "low size-retirement apps")[0], "grants no more quota", "!az quota", "--max-count 5", "akspool rotate")
	})
	setting{Settings: limited}.tell(t, "Spot", []estate.Cluster{kept("", estate.Pool("spot", "D4s_v5", 0, estate.Spot, estate.Autoscaled(0, 10)))}, func(s *story) {
		s.says(s.finds("medium autoscaler-quota spot")[0], "lowPriorityCores --resource-type lowPriority", "--max-count 2")
	})
	var denied sim.Settings
	denied.NotActions = []string{"Microsoft.Compute/locations/usages/read"}
	setting{Settings: denied}.tell(t, "unreadable", one, func(s *story) { s.finds("unread the quota") })
}

func TestAfterEveryOfferAllMaximumsFitTheQuota(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		var pools []estate.Props
		used, wanted := 12, 12
		for i := range 2 + random.IntN(4) {
			vCPUs, count, more := 2<<random.IntN(4), 1+random.IntN(2), 1+random.IntN(9)
			pools = append(pools, estate.Pool(fmt.Sprint("pool", i), fmt.Sprintf("D%ds_v5", vCPUs), count, estate.Autoscaled(count, count+more)))
			used, wanted = used+count*vCPUs, wanted+(count+more)*vCPUs
		}
		limit := used + random.IntN(wanted-used)
		setting{Settings: quota(limit)}.tell(t, fmt.Sprint("seed ", seed), []estate.Cluster{kept("", pools...)}, func(s *story) {
			scope := engine.AuditScope{AzureOnly: true}
			for fixed := []string{}; ; {
				found := audit.Findings(s.reports(scope))
				if len(found) == 0 {
					break
				}
				f := found[random.IntN(len(found))]
				if slices.Contains(fixed, f.Pool) {
					s.Fatalf("the finding is back: %+v", f)
				}
				fixed = append(fixed, f.Pool)
				s.fixes(f)
			}
			for _, use := range s.operator.QuotasOf(s.Context(), s.operator.Cluster()).Uses {
				if use.AtMaximum > use.Limit {
					s.Errorf("%s would need %d of %d", use.Name, use.AtMaximum, use.Limit)
				}
			}
		})
	}
}

func TestAutoscalerSubnet(t *testing.T) {
	subnet := func(name string, addresses int) (settings sim.Settings) {
		settings.Subnets = []arm.Subnet{{Name: name, Addresses: addresses}}
		return settings
	}
	growing := apps(estate.Autoscaled(3, 10), estate.Props{"maxPods": 30})
	flat := kept(web, growing.With(estate.InSubnet("apps"))).With(estate.FlatNetwork)
	setting{Settings: subnet("apps", 310)}.tell(t, "just enough", []estate.Cluster{flat}, func(s *story) { s.finds() })
	setting{Settings: subnet("apps", 251)}.tell(t, "too small", []estate.Cluster{flat}, func(s *story) {
		f := s.finds("medium autoscaler-subnet apps")[0]
		s.says(f, "subnet apps has 158 free", "--max-count 8")
		s.fixes(f)
		s.finds()
	})
	setting{Settings: subnet("apps", 507)}.tell(t, "shared", []estate.Cluster{flat, flat.Named("rg-main", "other")}, func(s *story) {
		s.finds("low autoscaler-subnet apps", "low autoscaler-subnet apps")
	})
	ofPods := kept(web, growing.With(estate.InSubnet("nodes"), estate.Props{"podSubnetID": estate.SubnetID("pods")})).With(estate.FlatNetwork)
	setting{Settings: subnet("pods", 123)}.tell(t, "of the pods", []estate.Cluster{ofPods}, func(s *story) {
		s.says(s.finds("medium autoscaler-subnet apps")[0], "subnet pods", "--max-count 7")
	})
	setting{Settings: subnet("aks-subnet", 11)}.tell(t, "that AKS made", []estate.Cluster{kept(web, growing)}, func(s *story) {
		s.says(s.finds("medium autoscaler-subnet apps")[0], "the cluster's subnet", "--max-count 8")
	})
	kubenet := estate.Network(estate.Props{"networkPlugin": "kubenet", "networkPluginMode": nil, "podCidr": "10.244.0.0/21"})
	tell(t, "the pod range", kept(web, growing).With(kubenet), func(s *story) {
		f := s.finds("medium autoscaler-subnet apps")[0]
		if s.fixes(f); f.Offers[0].Change.Kind != ops.SetAutoscaler {
			s.Errorf("the offer is %+v", f.Offers[0])
		}
		s.finds()
	})
}
