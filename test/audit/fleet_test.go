package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops/audit"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

func fleet(clusters, subscriptions int, c estate.Cluster) (all []estate.Cluster) {
	for i := range clusters {
		c.Subscription = fmt.Sprintf("%08d-0000-4000-8000-000000000000", i%subscriptions)
		all = append(all, c.Named("rg", fmt.Sprintf("aks-%03d", i)))
	}
	return all
}

func TestAFleetTakesNoRequestForEachCluster(t *testing.T) {
	requests := func(s *story, want map[string]int) {
		got := map[string]int{}
		for _, r := range s.Requests() {
			if kind := strings.ToLower(path.Base(r.Path)); r.API != sim.Login && kind != "subscriptions" && kind != "tenants" && kind != "managedclusters" {
				if strings.Contains(strings.ToLower(r.Path), "virtualnetworks") {
					kind = "networks"
				}
				got[kind]++
			}
		}
		if !maps.Equal(got, want) {
			s.Errorf("the requests are %v, want %v", got, want)
		}
	}
	growing := estate.Autoscaled(3, 5)
	clusters := fleet(60, 3, kept("", apps(growing), estate.Pool("a", "D4s_v5", 3, growing, estate.InSubnet("a")), estate.Pool("b", "D4s_v5", 3, growing, estate.InSubnet("b"))))
	clusters[0].Subscription = estate.Subscription // which has the network
	setting{}.tell(t, "autoscaled", clusters, func(s *story) {
		s.findsIn(engine.AuditScope{AzureOnly: true})
		requests(s, map[string]int{"kubernetesversions": 4, "skus": 1, "usages": 4, "networks": 4})
	})
	setting{}.tell(t, "with findings that need the sizes", fleet(60, 3, kept("", apps(zones("1")))), func(s *story) {
		s.findsIn(engine.AuditScope{AzureOnly: true}, slices.Repeat([]string{"low one-zone apps"}, 60)...)
		requests(s, map[string]int{"kubernetesversions": 3, "skus": 1})
	})
	setting{}.tell(t, "of fixed size", fleet(60, 3, kept("", apps())), func(s *story) {
		s.findsIn(engine.AuditScope{AzureOnly: true})
		requests(s, map[string]int{"kubernetesversions": 3})
	})
	setting{}.tell(t, "through Resource Graph", fleet(40, 20, kept("", apps())), func(s *story) {
		s.findsIn(engine.AuditScope{AzureOnly: true})
		requests(s, map[string]int{"kubernetesversions": 20, "resources": 1})
	})
}

func TestASubnetThatAKSMadeIsReadOrSaidToBeAssumed(t *testing.T) {
	var settings sim.Settings
	settings.Subnets = []arm.Subnet{{Name: "aks-subnet", Addresses: 11}}
	clusters := append(fleet(20, 1, kept("")), kept(web, apps(estate.Autoscaled(3, 10))))
	const finding = "medium autoscaler-subnet apps"
	setting{Settings: settings}.tell(t, "in 20 clusters", clusters[1:], func(s *story) { s.findsIn(engine.AuditScope{AzureOnly: true}, finding) })
	setting{Settings: settings}.tell(t, "in 21 clusters", clusters, func(s *story) {
		s.finds(finding)
		if all, quick := s.verdict(engine.AuditScope{}), s.verdict(engine.AuditScope{AzureOnly: true}); strings.Contains(all, "assumed") ||
			!strings.Contains(quick, "In 1 cluster, the subnet that AKS made is assumed") {
			s.Errorf("with all rules: %s\nwith those of Azure: %s", all, quick)
		}
	})
}

func TestTheRegionsFactsAreReadBesideTheListing(t *testing.T) {
	settings := sim.Settings{Latency: time.Second}
	settings.PageSize = 10
	setting{Settings: settings}.tell(t, "of three pages", fleet(30, 1, kept("", apps(estate.Autoscaled(3, 5)))), func(s *story) {
		took := func(work func()) time.Duration {
			began := time.Now()
			work()
			return time.Since(began)
		}
		list := func() { _, _ = s.operator.Fleet(s.Context()) }
		list() // which also signs in
		if listing, auditing := took(list), took(func() { s.findsIn(engine.AuditScope{AzureOnly: true}) }); auditing > listing {
			s.Errorf("in simulated time, listing takes %v and auditing %v", listing, auditing)
		}
	})
}

func TestALargeFleetStaysWithinTheRequestLimits(t *testing.T) {
	setting{}.tell(t, "of one subscription", fleet(70, 1, kept("")), func(s *story) {
		reports := s.reports(engine.AuditScope{})
		if done, gaps := seq.Count(reports, audit.Report.EndsCluster), audit.Gaps(reports); done != 70 || len(gaps) > 0 {
			s.Errorf("%d clusters are done, with the gaps %+v", done, gaps)
		}
		if granted := seq.Count(s.Calls("POST", "listClusterUserCredential"), func(r sim.Request) bool { return r.Status == http.StatusOK }); granted != 70 {
			s.Errorf("%d credentials were fetched", granted)
		}
	})
}

func TestSilentClustersHoldUpNoOther(t *testing.T) {
	setting{}.tell(t, "ten of twelve", fleet(12, 1, kept(web, apps(zones("1")))), func(s *story) {
		for i := range 10 {
			s.Cluster(fmt.Sprintf("aks-%03d", i)).Kube().SlowLists("pods", time.Hour)
		}
		began, gaps, findings := time.Now(), 0, 0
		err := s.operator.Audit(s.Context(), engine.AuditScope{}, func(r audit.Report) {
			if gaps, findings = gaps+len(r.Gaps), findings+len(r.Findings); len(r.Gaps) == 0 && time.Since(began) > time.Second {
				s.Errorf("the report of %s came after %v", r.Cluster.Name, time.Since(began))
			}
		})
		if err != nil || gaps != 10 || findings != 12 || time.Since(began) > 10*time.Second {
			s.Errorf("after %v there are %d gaps and %d findings: %v", time.Since(began), gaps, findings, err)
		}

		ctx, cancel := context.WithTimeout(s.Context(), time.Second)
		defer cancel()
		if err := s.operator.Audit(ctx, engine.AuditScope{}, func(audit.Report) {}); !errors.Is(err, context.DeadlineExceeded) {
			s.Errorf("an audit that is cut short ends with %v", err)
		}
	})
}

func TestWhatCannotBeReadIsAGap(t *testing.T) {
	clusters := fleet(2, 2, kept(web, apps(zones("1"))).With(estate.Private))
	var settings sim.Settings
	settings.Unreachable, settings.Subscriptions = []string{"aks-000"}, []arm.Subscription{{ID: clusters[1].Subscription, Name: "Closed", Forbidden: true}}
	setting{Settings: settings}.tell(t, "a private cluster and a subscription", clusters, func(s *story) {
		s.finds("low one-zone apps", "unread the clusters of subscription Closed", "unread Kubernetes")
	})
	silences := seq.Map([]string{"one-zone", "blocking-budget", "empty-pool", "leftover-node"}, func(rule string) audit.Silence {
		return audit.Silence{Rule: rule, Cluster: "aks-*", Reason: "accepted"}
	})
	setting{Settings: settings, silences: silences}.tell(t, "unless its rules are silenced", clusters[:1], func(s *story) {
		if f := s.findsIn(engine.AuditScope{Cluster: new(s.operator.Cluster())}, "low one-zone apps")[0]; f.Silenced != "accepted" {
			s.Errorf("the finding is %+v", f)
		}
	})
	tell(t, "a row without its pools is read again", kept(web, apps(zones("1"))), func(s *story) {
		partial := s.operator.Cluster()
		partial.Pools, partial.Partial = nil, true
		s.findsIn(engine.AuditScope{Cluster: &partial}, "low one-zone apps")
		partial.ID.Name = "gone"
		s.findsIn(engine.AuditScope{Cluster: &partial, AzureOnly: true}, "unread the cluster in Azure")
	})
}
