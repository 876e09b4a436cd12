package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/props"
	"akspool/sim/estate"
	m "akspool/sim/kubeapi/manifest"
)

func budget(name, app, rule, labels string) string {
	namespace, name, _ := strings.Cut(name, "/")
	return fmt.Sprintf("---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: %s, name: %s, labels: {%s}}, spec: {%s, selector: {matchLabels: {app: %s}}}}\n",
		namespace, name, labels, rule, app)
}

func TestBudgetsThatBlock(t *testing.T) {
	db := func(replicas int, rule string) string {
		return m.Deployment("shop/db", replicas) + budget("shop/db", "db", rule, "")
	}
	for name, c := range map[string]struct{ objects, says string }{
		"maxUnavailable 0":          {db(3, "maxUnavailable: 0"), "`kubectl --context aks-main patch pdb db --namespace shop --type merge --patch '{\"spec\":{\"minAvailable\":null,\"maxUnavailable\":1}}'`"},
		"minAvailable as replicas":  {db(2, "minAvailable: 2"), "covers 2 pods of Deployment shop/db"},
		"a single replica":          {db(1, "minAvailable: 1"), "`kubectl --context aks-main scale deployment/db --namespace shop --replicas 2`"},
		"a share that is rounded":   {db(3, "minAvailable: 80%"), "minAvailable 80%"},
		"two budgets":               {db(3, "maxUnavailable: 1") + budget("shop/more", "db", "maxUnavailable: 1", ""), "shop/db and shop/more"},
		"an operator's only pod":    {m.Operated("shop/pg", m.Switchover, []string{""}) + m.RoleBudgets("shop/pg", 1), "!kubectl"},
		"one's own, in kube-system": {m.Deployment("kube-system/agent", 1) + m.MinAvailable("kube-system/agent", 1), "kube-system/agent"},
	} {
		tell(t, name, kept(web+c.objects, apps()), func(s *story) { s.says(s.finds("medium blocking-budget")[0], c.says) })
	}
	automatic := kept(db(1, "minAvailable: 1"), apps()).With(estate.Props{"autoUpgradeProfile": estate.Props{"nodeOSUpgradeChannel": "NodeImage"}})
	tell(t, "with automatic upgrades", automatic, func(s *story) {
		s.finds("high blocking-budget")
		s.findsIn(engine.AuditScope{AzureOnly: true})
		s.Main().Apply(budget("shop/db", "db", "maxUnavailable: 1", ""))
		time.Sleep(time.Minute)
		s.finds()
	})
}

func TestBudgetsThatDoNotBlock(t *testing.T) {
	for name, objects := range map[string]string{
		"exhausted for now": m.Deployment("shop/db", 4, m.OnePerNode()) + m.MaxUnavailable("shop/db", 1),
		"over no pod":       m.Deployment("shop/db", 0) + m.MaxUnavailable("shop/db", 0),
		"over a DaemonSet":  m.DaemonSet("shop/agent") + m.MaxUnavailable("shop/agent", 0),
		"over a Job":        m.Job("shop/import") + m.MinAvailable("shop/import", 1),
		"with a switchover": m.Operated("shop/pg", m.Switchover, []string{"", "", ""}) + m.RoleBudgets("shop/pg", 3),
		"of AKS, by name":   m.Deployment("kube-system/coredns", 1) + budget("kube-system/coredns-pdb", "coredns", "minAvailable: 1", ""),
		"of AKS, by label":  m.Deployment("mesh/istiod", 1) + budget("mesh/istiod", "istiod", "minAvailable: 1", "kubernetes.azure.com/managedby: aks"),
	} {
		tell(t, name, kept(web+objects, apps()), func(s *story) { s.finds() })
	}
}

func TestEmptyPools(t *testing.T) {
	idle := func(traits ...estate.Props) estate.Cluster {
		return kept(web+m.DaemonSet("shop/agent", m.Tolerates("idle")), apps(), estate.Pool("idle", "D4s_v5", 2, estate.Tainted("idle=true:NoSchedule")).With(traits...))
	}
	for name, c := range map[string]struct {
		cluster estate.Cluster
		offers  int
	}{"fixed": {idle(), 3}, "held by its minimum": {idle(estate.Autoscaled(2, 4)), 2}} {
		for i := range c.offers {
			tell(t, fmt.Sprint(name, ", offer ", i), c.cluster, func(s *story) {
				s.operator.Does(s.finds("low empty-pool idle")[0].Offers[i].Change)
				s.finds()
				s.AssertNoHarm()
			})
		}
	}
	pending := func(traits ...m.Option) estate.Cluster {
		c := idle(estate.Labelled("for", "reports"))
		c.Objects += m.Deployment("shop/reports", 1, append(traits, m.Requests("64", "1Gi"), m.Tolerates("idle"))...)
		return c
	}
	tell(t, "the only one for a Pending pod", pending(m.Selects("for", "reports")), func(s *story) { s.finds() })
	tell(t, "one of several for a Pending pod", pending(), func(s *story) { s.finds("low empty-pool idle") })
	tell(t, "about to be scaled in", idle(estate.Autoscaled(0, 4)), func(s *story) { s.finds() })
	tell(t, "scaled to zero", idle(estate.Props{"count": 0}), func(s *story) { s.finds() })
	tell(t, "stopped", idle(estate.Stopped), func(s *story) { s.finds() })
	tell(t, "a gateway", idle(estate.Props{"mode": "Gateway"}), func(s *story) { s.finds() })
	tell(t, "just created", kept(web, apps()), func(s *story) {
		s.Main().Change("idle", estate.Props{"vmSize": "Standard_D4s_v5", "count": 2}.With(estate.Zonal))
		time.Sleep(20 * time.Minute)
		s.finds()
		time.Sleep(time.Hour)
		s.finds("low empty-pool idle")
	})
}

func TestAnUnfinishedRotation(t *testing.T) {
	rotate := ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}, Drain: ops.DrainOptions{Hold: true}}
	for i, name := range []string{"resumed", "rolled back"} {
		tell(t, name, kept(web, apps(estate.Autoscaled(3, 5))), func(s *story) {
			running := s.operator.Start(rotate).Reaches("Cordon")
			s.finds()
			running.Ends(ops.RunPaused)
			time.Sleep(2 * time.Hour)
			s.says(s.findsIn(engine.AuditScope{AzureOnly: true}, "medium unfinished-rotation apps")[0], "has not seen whether")
			f := s.finds("medium unfinished-rotation apps")[0]
			s.says(f, "Nobody is running it", "apps and appstmp", "autoscaler of apps is off")
			s.operator.Does(f.Offers[i].Change)
			s.finds()
			s.AssertNoHarm()
		})
	}
}

func TestLeftoverPools(t *testing.T) {
	spread := m.Deployment("shop/web", 6, m.OnePerNode())
	tell(t, "of Terraform", kept("", apps(), estate.Pool("appstmp", "D4s_v5", 3)), func(s *story) {
		s.fixes(s.findsIn(engine.AuditScope{AzureOnly: true}, "low leftover-pool appstmp")[0])
		s.findsIn(engine.AuditScope{AzureOnly: true})
	})
	tell(t, "only named so", kept(spread, apps(), estate.Pool("carrot", "D4s_v5", 3)), func(s *story) { s.finds() })
	tagged := func(intent string) estate.Cluster {
		return kept(web, apps(estate.Props{"tags": estate.Props{"team": "shop", ops.IntentTagPrefix + "1": intent}}))
	}
	tell(t, "copied tags", tagged(`{"v":2,"id":"a1","goal":"keep-name","role":"original","direction":"forward","pool":"other"}`), func(s *story) {
		s.fixes(s.finds("low leftover-pool apps")[0])
		s.finds()
		if tags := s.Main().Pool("apps").Get("tags").Raw; tags != `{"team":"shop"}` {
			s.Errorf("the tags are %s", tags)
		}
	})
	tell(t, "damaged tags", tagged(`{"v":2,"id`), func(s *story) { s.says(s.finds("medium leftover-pool apps")[0], "damaged") })
}

func TestLeftoverNodes(t *testing.T) {
	node := func(s *story) string {
		for _, n := range s.Main().Kube().Nodes() {
			if strings.Contains(n.Name, "-apps-") {
				return n.Name
			}
		}
		return ""
	}
	tell(t, "of an interrupted drain", kept(m.Deployment("shop/web", 6, m.StartsIn(time.Minute))+m.MaxUnavailable("shop/web", 1), apps()), func(s *story) {
		running := s.operator.Start(ops.Change{Kind: ops.DrainNodes, Nodes: []string{node(s)}})
		time.Sleep(30 * time.Second)
		s.finds()
		s.operator.Pause(running.ID)
		time.Sleep(2 * time.Hour)
		s.fixes(s.finds("medium leftover-node apps")[0])
		s.finds()
	})
	tell(t, "cordoned", kept(web+"---\n{apiVersion: v1, kind: Node, metadata: {name: apps/0}, spec: {unschedulable: true}}", apps()), func(s *story) {
		s.fixes(s.finds("low leftover-node apps")[0])
		s.operator.Does(ops.Change{Kind: ops.Cordon, Nodes: []string{node(s)}})
		time.Sleep(23 * time.Hour)
		s.finds()
		time.Sleep(2 * time.Hour)
		s.finds("low leftover-node apps")
	})
	tell(t, "quarantined", kept(web, apps()), func(s *story) {
		s.Main().Apply("{apiVersion: v1, kind: Node, metadata: {name: " + node(s) + ", labels: {kubernetes.azure.com/upgrade-status: Quarantined}}, spec: {unschedulable: true}}")
		s.fixes(s.finds("medium leftover-node apps")[0])
		time.Sleep(5 * time.Minute)
		s.finds()
	})
}
