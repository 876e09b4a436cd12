package rightsizing

import (
	"testing"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/engine"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func TestAutoscaledPools(t *testing.T) {
	tell(t, "keep their greatest capacity", estate.Of(web(24, "1", "1Gi"), apps("E8s_v5", 5, estate.Autoscaled(2, 10))), func(s *story) {
		o := s.best()
		if each := o.Allocatable.MilliCPU / int64(o.Count); !o.Autoscaler.On || o.Autoscaler.Min > o.Count || each*int64(o.Autoscaler.Max) < 10*7820 {
			s.Error("the bounds are wrong")
		}
		s.carriesOut(o, 0)
	})
	tell(t, "get no option for what the autoscaler would save", estate.Of(web(4, "100m", "100Mi"), apps("D2as_v5", 9, estate.Autoscaled(1, 10))), func(s *story) {
		s.findsNothing("could run on 1 node of today's size")
	})
	tell(t, "get one that saves more", estate.Of(web(4, "100m", "100Mi"), apps("D16s_v5", 5, estate.Autoscaled(1, 10))), func(s *story) {
		s.says(s.advice(), "could run on 1 node of today's size", "2 x Standard_D2")
	})
}

func TestTodaysSizeOnAnAutoscaledPool(t *testing.T) {
	for name, c := range map[string]struct {
		objects string
		way     ops.ChangeKind
		count   int
	}{
		"needs only a lower minimum":                     {web(4, "100m", "100Mi"), ops.SetAutoscaler, 2},
		"also if its pods select it":                     {web(4, "100m", "100Mi", manifest.Selects("agentpool", "apps")), ops.SetAutoscaler, 2},
		"or a rotation, if the nodes are over half full": {web(16, "450m", "100Mi"), ops.Rotate, 5},
	} {
		tell(t, name, estate.Of(c.objects, apps("D2as_v5", 7, estate.Autoscaled(7, 10))), func(s *story) {
			o, _ := seq.Find(s.advice().Options, func(o rightsize.Option) bool { return o.Size == "Standard_D2as_v5" })
			if o.Offer.Change.Kind != c.way || o.Count != c.count || o.Autoscaler != (ops.Autoscaler{On: true, Min: c.count, Max: 10}) {
				s.Fatalf("it is offered as %+v", o)
			}
			s.carriesOut(o, 0)
		})
	}
}

func TestTheNewMaximumIsWithinReach(t *testing.T) {
	objects, large := web(8, "500m", "2Gi"), apps("D16s_v5", 5, estate.Autoscaled(5, 10), estate.InSubnet("nodes"))
	system := estate.Pool("system", "D4s_v5", 2, estate.System, estate.AddOnsOnly, estate.InSubnet("system"))
	other := estate.Pool("other", "D4as_v5", 1, estate.Autoscaled(1, 5), estate.Tainted("other=true:NoSchedule"), estate.InSubnet("system"))
	plain := estate.Of(objects, system, large)
	quota := arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D2as_v5", Limit: 40}}}
	for name, c := range map[string]struct {
		cluster  estate.Cluster
		settings arm.Settings
		says     string
	}{
		"its cost":       {plain, arm.Settings{}, "would cost more than today's"},
		"a quota":        {plain, quota, "maximum of 20 holds"},
		"a shared quota": {estate.Of(objects, system, large, other), quota, "maximum of 10 holds"},
		"the subnet":     {plain.With(estate.FlatNetwork), arm.Settings{Subnets: []arm.Subnet{{Name: "nodes", Addresses: 2048}}}, "subnet nodes leaves no room"},
		"the pod range":  {plain.With(estate.Network(estate.Props{"podCidr": "10.244.0.0/19"})), arm.Settings{}, "maximum of 15 holds"},
	} {
		tellUnder(t, name, c.settings, c.cluster, func(s *story) {
			a := s.advice()
			if s.says(a, c.says); a.Options[0].Size != "Standard_D2as_v5" {
				s.Fatal("the limit should not change the size")
			}
			s.carriesOut(a.Options[0], 0)
			s.must(s.operator.Audit(s.Context(), engine.AuditScope{Rules: []string{"autoscaler-quota", "autoscaler-subnet"}}, func(r audit.Report) {
				if len(r.Findings)+len(r.Gaps) > 0 {
					s.Errorf("the audit reports %+v", r)
				}
			}))
		})
	}
	quota.Usage = []link.Usage{{Pool: "apps", PeakNodes: 3}}
	tellUnder(t, "and holds what the pool has grown to", quota, plain, func(s *story) {
		a := s.advice()
		if s.says(a, "has grown to 8 nodes"); a.Options[0].Size == "Standard_D2as_v5" {
			s.Error("its quota is too small for the busy hours")
		}
	})
}
