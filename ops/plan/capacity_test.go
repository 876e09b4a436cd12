package plan_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

var otherSystem = estate.Pool("system", "D4as_v5", 3, estate.System, estate.AddOnsOnly)

func familyQuota(limit int) arm.Settings {
	return arm.Settings{Quotas: []arm.Quota{{Name: "standardDSv5Family", Limit: limit}}}
}

func TestQuotaIsShownAsArithmetic(t *testing.T) {
	eleven := pools(otherSystem, estate.Pool("apps", "D8s_v5", 11))
	story(t, "scale", familyQuota(100), eleven, func(o operator) {
		change := ask(ops.Scale, "apps", "node-count=15")
		f := o.blocked(change, "quota", "32 vCPUs needed, 12 free", "can reach 12 nodes", "limit of 120")
		o.forced(ask(ops.Scale, "apps", "node-count=13"), "quota", "InsufficientVCPUQuota")
		o.do(o.offer(f.Offers, "12 nodes"))
		o.has("apps", "count=12")
	})
	rotation := ask(ops.Rotate, "apps", "node-vm-size=D16s_v5", "node-count=6")
	story(t, "rotation", familyQuota(100), eleven, func(o operator) {
		if f := o.blocked(rotation, "quota", "peaks at 192 and ends at 96", "limit of 192"); slices.ContainsFunc(f.Offers, func(o ops.Offer) bool { return o.Change.Drain.Surge > 0 }) {
			o.Errorf("not one new node fits, yet %v", f.Offers)
		}
	})
	story(t, "a vCPU short of the peak", familyQuota(191), eleven, func(o operator) {
		o.forced(rotation, "quota", "InsufficientVCPUQuota", "its pods are on appstmp")
	})
	story(t, "just the peak", familyQuota(192), eleven, func(o operator) {
		o.do(rotation)
		o.has("apps", "count=6", "vmSize=Standard_D16s_v5")
	})
	story(t, "the region", arm.Settings{Quotas: []arm.Quota{{Name: arm.RegionalQuota, Limit: 110, UsedElsewhere: 7}}}, eleven, func(o operator) {
		change := ask(ops.Add, "mem", "node-vm-size=E4s_v5", "node-count=1")
		o.blocked(change, "quota", "Regional", "4 vCPUs needed, 3 free")
		o.forced(change, "quota", "InsufficientVCPUQuota")
	})
	story(t, "a maximum out of reach", familyQuota(100), eleven, func(o operator) {
		p := o.plan(ask(ops.SetAutoscaler, "apps", "min-count=2", "max-count=20"))
		o.finding(p, "quota", ops.Warning, "grow to 12 nodes", "maximum of 20")
		o.apply(p)
		o.blocked(ask(ops.SetAutoscaler, "apps", "min-count=13"), "quota", "16 vCPUs needed")
	})
	story(t, "a pool that is over its quota can shrink", familyQuota(40), eleven, func(o operator) {
		o.do(ask(ops.Scale, "apps", "node-count=10"))
	})
}

func TestTheLargestSurgeThatFitsIsOffered(t *testing.T) {
	for size, want := range map[string]int{"D4s_v5": 3, "D8s_v5": 1} {
		cluster := estate.Of(manifest.Deployment("web", 6), otherSystem, estate.Pool("apps", "D4s_v5", 6))
		story(t, size, familyQuota(39), cluster, func(o operator) {
			count := map[string]string{"D4s_v5": "6", "D8s_v5": "3"}[size]
			f := o.blocked(ask(ops.Rotate, "apps", "node-vm-size="+size, "node-count="+count, "max-pods=120"), "quota", fmt.Sprint("--surge ", want))
			change := o.offer(f.Offers, "--surge")
			more := change
			more.Drain.Surge++
			o.blocked(more, "quota")
			o.do(change)
			o.has("apps", "count="+count, "maxPods=120")
			o.world.AssertNoHarm()
			o.onlyPools("apps", "system")
		})
	}
}

func TestASizeThatIsNotOffered(t *testing.T) {
	azure := arm.Settings{Restrictions: []arm.Restriction{{Size: "Standard_NC4as_T4_v3", Zones: []string{"3"}}, {Size: "Standard_E8s_v5"}}}
	story(t, "in a zone", azure, pools(), func(o operator) {
		change := ask(ops.Add, "gpu", "node-vm-size=nc4as_t4_v3", "zones=1,2,3")
		f := o.blocked(change, "size", "zone 3", "--zones 1,2")
		if strings.Contains(f.Message+f.Fix, "quota") {
			o.Errorf("quota would not help: %+v", f)
		}
		o.forced(change, "size", "AvailabilityZoneNotSupported")
		o.do(o.offer(f.Offers, "zones 1,2"))
		o.has("gpu", `availabilityZones=["1","2"]`, "vmSize=Standard_NC4as_T4_v3", "count=3")
	})
	story(t, "in the region", azure, pools(threeApps), func(o operator) {
		o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8s_v55"), "size", "Did you mean Standard_D8s_v5?")
		change := ask(ops.Add, "mem", "node-vm-size=E8s_v5")
		o.blocked(change, "size", "not offered to this subscription in westeurope")
		o.forced(change, "size", "Standard_E8s_v5")
	})
}

func TestAFullSubnet(t *testing.T) {
	flat := pools(estate.Pool("system", "D4s_v5", 2, estate.System, estate.InSubnet("nodes"))).With(estate.FlatNetwork)
	small := arm.Settings{Subnets: []arm.Subnet{{Name: "nodes", Addresses: 251}}}
	change := ask(ops.Add, "apps", "node-count=2", "max-pods=30")
	story(t, "flat", small, flat, func(o operator) {
		o.blocked(change, "subnet", "subnet nodes", "62 addresses needed", "29 free")
		o.forced(change, "subnet", "InsufficientSubnetSize")
		o.do(ask(ops.Add, "apps", "node-count=1", "max-pods=28"))
	})
	story(t, "overlay", arm.Settings{Subnets: []arm.Subnet{{Name: "aks-subnet", Addresses: 11}}}, pools(threeApps), func(o operator) {
		f := o.blocked(ask(ops.Scale, "apps", "node-count=9"), "subnet", "6 addresses needed at 1 per node, 5 free")
		o.forced(ask(ops.Scale, "apps", "node-count=9"), "subnet", "Subnet")
		o.do(o.offer(f.Offers, "8 nodes"))
	})
}

func TestWhatCannotBeReadIsUnknownAndStopsNothing(t *testing.T) {
	for path, check := range map[string]ops.Check{"Microsoft.Network": "subnet", "westeurope/usages": "quota", "/skus": "size"} {
		story(t, string(check), ample, pools(), func(o operator) {
			o.world.Inject(sim.Fault{Path: path, Status: http.StatusForbidden})
			p := o.plan(ask(ops.Add, "apps"))
			o.finding(p, check, ops.Unknown, "not checked")
			if !slices.Contains(p.Passed, "pod-range") || p.After.Nodes != 3 || p.After.SizeKnown != (check != "size") {
				o.Errorf("passed %v, after %+v", p.Passed, p.After)
			}
			o.apply(p)
		})
	}
}

func TestTheOverlayRangeCountsMaximums(t *testing.T) {
	story(t, "add", ample, autoscaled(4).With(estate.Network(estate.Props{"podCidr": "10.244.0.0/20"})), func(o operator) {
		change := ask(ops.Add, "more", "min-count=1", "max-count=6")
		f := o.blocked(change, "pod-range", "at least 19 blocks of /24 needed of 16", "7 in use", "system 3", "apps 10 (its maximum)", "more 6", "Lower a pool's maximum")
		o.forced(change, "pod-range")
		o.do(o.offer(f.Offers, "maximum to 3"))
	})
}

func TestOutboundPortsLimitTheNodeCount(t *testing.T) {
	ports := func(perNode int) estate.Cluster {
		balancer := estate.Props{"managedOutboundIPs": estate.Props{"count": 1}, "allocatedOutboundPorts": perNode}
		return pools(estate.Pool("apps", "D4s_v5", 8)).With(estate.Network(estate.Props{"loadBalancerProfile": balancer}))
	}
	change := ask(ops.Rotate, "apps", "node-vm-size=D8s_v5")
	story(t, "fixed", ample, ports(4000), func(o operator) {
		o.blocked(change, "outbound-ports", "88000 are needed", "each of 22 nodes", "addresses to 2", "ports to 2904")
		o.forced(change, "outbound-ports", "Ports")
	})
	story(t, "fixed, a few nodes at a time", ample, ports(4000), func(o operator) {
		o.do(o.offer(o.blocked(change, "outbound-ports").Offers, "--surge"))
	})
	story(t, "automatic", ample, ports(0), func(o operator) {
		if p := o.plan(change); !slices.Contains(p.Passed, "outbound-ports") || p.Peak.Nodes != 16 {
			o.Errorf("passed %v, peak %+v", p.Passed, p.Peak)
		}
	})
}

func TestLimitsAndVersions(t *testing.T) {
	story(t, "pools", ample, pools(threeApps).With(estate.Props{"maxAgentPools": 2}), func(o operator) {
		o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"), "limits", "may have 2 pools, and would have 3")
		o.forced(ask(ops.Add, "more"), "limits")
	})
	story(t, "version skew", ample, pools(), func(o operator) {
		o.blocked(ask(ops.Add, "new", "kubernetes-version=1.34", "accept=version"), "version", "newer than the control plane's 1.33.5")
		old := ask(ops.Add, "old", "kubernetes-version=1.29")
		o.blocked(old, "version", "4 minor versions behind")
		o.forced(old, "version")
		o.do(ask(ops.Add, "old", "kubernetes-version=1.32"))
	})
}
