package fit_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/ops/fit"
)

// leave places the pods of a closed node, old1 in zone 1, on the others.
func leave(pods []*ops.Pod, others ...*ops.Node) fit.Result {
	k := &ops.Kube{
		Nodes:      append(others, node("old1", "1", pods...)),
		Namespaces: map[string]map[string]string{"shop": {"team": "sales"}},
		Claims: map[string]*ops.Claim{
			"shop/lrs": {Bound: true, AzureDisk: true, NodeAffinity: nodesWith(zone, "westeurope-3")},
			"shop/zrs": {Bound: true, AzureDisk: true},
		},
	}
	return fit.Place(k, pods, []string{"old1"}, nil)
}

func each(pods []*ops.Pod, change func(*ops.Pod)) []*ops.Pod {
	for _, p := range pods {
		change(p)
	}
	return pods
}

func TestPlace(t *testing.T) {
	type nodes = []*ops.Node
	web := func(count int, shape ops.PodShape) []*ops.Pod { return replicas("web", count, shape) }
	claiming := func(count int, claim string) []*ops.Pod {
		return each(web(count, cpu(1)), func(p *ops.Pod) { p.Claims = []string{claim} })
	}
	elsewhere := func(pods []*ops.Pod) []*ops.Pod { return each(pods, func(p *ops.Pod) { p.Namespace = "other" }) }
	tainted := func(effect corev1.TaintEffect) nodes {
		return nodes{changed(node("a1", "1"), func(n *ops.Node) { n.Taints = []corev1.Taint{{Key: "sku", Value: "gpu", Effect: effect}} })}
	}
	port := func(p corev1.ContainerPort) ops.PodShape { return ops.PodShape{HostPorts: []corev1.ContainerPort{p}} }
	gpu := ops.Resources{Extended: map[corev1.ResourceName]int64{"nvidia.com/gpu": 1}}
	one := func() nodes { return nodes{node("a1", "1")} }
	two := func() nodes { return nodes{node("a1", "1"), node("a2", "1")} }
	type constraint = corev1.TopologySpreadConstraint
	sales := term("web", host)
	sales.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"team": "sales"}}
	sameRevision := term("web", host)
	sameRevision.MatchLabelKeys = []string{"revision"}

	for _, c := range []struct {
		name   string
		pods   []*ops.Pod
		nodes  nodes
		left   int
		reason string
	}{
		{"exactly full", web(4, cpu(2000)), two(), 0, ""},
		{"the sum fits but no node does", web(3, cpu(2100)), two(), 1, "requests 2100m cpu, and the best node of pool a has 1900m left of 4000m"},
		{"memory", web(1, ops.PodShape{Requests: ops.Resources{Memory: 17 * gib}}), one(), 1, "17408Mi memory"},
		{"storage", web(2, ops.PodShape{Requests: ops.Resources{Storage: 60 * gib}}), one(), 1, "ephemeral-storage"},
		{"max pods", web(31, cpu(1)), one(), 1, "limit of 30 pods"},
		{"no GPU", web(1, ops.PodShape{Requests: gpu}), one(), 1, "1 nvidia.com/gpu, and pool a has none"},
		{"one GPU", web(2, ops.PodShape{Requests: gpu}), nodes{changed(node("a1", "1"), func(n *ops.Node) { n.Allocatable.Extended = gpu.Extended })}, 1, "0 left of 1"},
		{"no request on an overfull node", web(1, cpu(0)), nodes{node("a1", "1", replicas("big", 1, cpu(5000))...)}, 0, ""},
		{"a terminating pod gives way", web(1, cpu(4000)), nodes{node("a1", "1", each(replicas("big", 1, cpu(4000)), func(p *ops.Pod) { p.Terminating = true })...)}, 0, ""},
		{"a placeholder is preempted", web(1, cpu(4000)), nodes{node("a1", "1", replicas("spare", 1, ops.PodShape{Priority: -10, Requests: cpu(4000).Requests})...)}, 0, ""},
		{"not Ready", web(1, cpu(1)), nodes{changed(node("a1", "1"), func(n *ops.Node) { n.Ready = false })}, 1, "no other node"},
		{"cordoned", web(1, cpu(1)), nodes{changed(node("a1", "1"), func(n *ops.Node) { n.Cordoned = true })}, 1, "no other node"},

		{"selector", web(1, ops.PodShape{NodeSelector: map[string]string{"agentpool": "old", zone: "westeurope-1"}}), one(), 1, "its selector agentpool=old"},
		{"node affinity", web(1, ops.PodShape{Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: nodesWith("agentpool", "old"),
		}}}), one(), 1, "agentpool in (old)"},
		{"taint", web(1, cpu(1)), tainted(corev1.TaintEffectNoSchedule), 1, "taint sku=gpu:NoSchedule of pool a"},
		{"soft taint", web(1, cpu(1)), tainted(corev1.TaintEffectPreferNoSchedule), 0, ""},
		{"toleration", web(1, ops.PodShape{Tolerations: []corev1.Toleration{{Key: "sku", Value: "gpu"}}}), tainted(corev1.TaintEffectNoExecute), 0, ""},
		{"a toleration that compares no numbers", web(1, ops.PodShape{Tolerations: []corev1.Toleration{{Key: "sku", Operator: corev1.TolerationOpGt, Value: "1"}}}),
			tainted(corev1.TaintEffectNoSchedule), 1, "taint sku"},

		{"host port", web(3, port(corev1.ContainerPort{HostPort: 80})), two(), 1, "host port 80/TCP"},
		{"other protocol", web(1, port(corev1.ContainerPort{HostPort: 53})), nodes{node("a1", "1", replicas("dns", 1, port(corev1.ContainerPort{HostPort: 53, Protocol: "UDP"}))...)}, 0, ""},
		{"other address", web(1, port(corev1.ContainerPort{HostPort: 53, HostIP: "10.0.0.1"})), nodes{node("a1", "1", replicas("dns", 1, port(corev1.ContainerPort{HostPort: 53, HostIP: "10.0.0.2"}))...)}, 0, ""},
		{"zonal disk", claiming(1, "lrs"), two(), 1, "volume lrs needs a node in zone 3"},
		{"zonal disk in its zone", claiming(1, "lrs"), nodes{node("a1", "3")}, 0, ""},
		{"disk slots", claiming(3, "zrs"), nodes{changed(node("a1", "1"), func(n *ops.Node) { n.MaxDisks = 2 })}, 1, "0 of its 2 data disk slots"},

		{"anti-affinity", web(3, ops.PodShape{Affinity: apart(term("web", host))}), two(), 1, "anti-affinity of pods app=web by kubernetes.io/hostname"},
		{"anti-affinity by zone", web(2, ops.PodShape{Affinity: apart(term("web", zone))}), two(), 1, "by " + zone},
		{"anti-affinity by a label that no node has", web(3, ops.PodShape{Affinity: apart(term("web", "rack"))}), one(), 0, ""},
		{"a resident's anti-affinity", web(1, cpu(1)), nodes{node("a1", "1", replicas("db", 1, ops.PodShape{Affinity: apart(term("web", host))})...)}, 1, "anti-affinity"},
		{"that of another namespace", web(1, cpu(1)), nodes{node("a1", "1", elsewhere(replicas("db", 1, ops.PodShape{Affinity: apart(term("web", host))}))...)}, 0, ""},
		{"one that selects namespaces", web(1, cpu(1)), nodes{node("a1", "1", elsewhere(replicas("db", 1, ops.PodShape{Affinity: apart(sales)}))...)}, 1, "anti-affinity"},
		{"matchLabelKeys", each(web(2, ops.PodShape{Affinity: apart(sameRevision)}), func(p *ops.Pod) { p.Labels = map[string]string{"app": "web", "revision": p.Name} }), one(), 0, ""},
		{"affinity to a pod that moves too", slices.Concat(web(2, ops.PodShape{Affinity: near(term("db", host))}), replicas("db", 1, cpu(1))), two(), 0, ""},
		{"affinity to nothing", web(1, ops.PodShape{Affinity: near(term("db", zone))}), two(), 1, "affinity needs pods app=db"},
		{"affinity to itself", web(3, ops.PodShape{Requests: cpu(2000).Requests, Affinity: near(term("web", host))}), two(), 1, "affinity needs pods app=web"},
		{"one neighbour must match all terms", web(1, ops.PodShape{Affinity: near(term("db", host), term("cache", host))}),
			nodes{node("a1", "1", slices.Concat(replicas("db", 1, cpu(1)), replicas("cache", 1, cpu(1)))...)}, 1, "affinity"},

		{"spread", web(6, ops.PodShape{Spread: spread("web", zone)}), nodes{node("a1", "1"), node("a2", "2")}, 0, ""},
		{"a cordoned node is a domain", web(3, ops.PodShape{Spread: spread("web", host)}), two(), 1, "skew of 2, above maxSkew 1"},
		{"unless taints are honoured", web(3, ops.PodShape{Spread: spread("web", host, func(c *constraint) { c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) })}), two(), 0, ""},
		{"or the selector leaves it out", web(3, ops.PodShape{NodeSelector: map[string]string{"agentpool": "a"}, Spread: spread("web", host)}), two(), 0, ""},
		{"minDomains", web(2, ops.PodShape{Spread: spread("web", zone, func(c *constraint) { c.MinDomains = new(int32(2)) })}), two(), 1, "skew of 2"},
		{"soft spread", web(3, ops.PodShape{Spread: spread("web", host, func(c *constraint) { c.WhenUnsatisfiable = corev1.ScheduleAnyway })}), one(), 0, ""},
		{"spread over a missing label", web(1, ops.PodShape{Spread: spread("web", "rack")}), one(), 1, "needs the node label rack"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := leave(c.pods, c.nodes...)
			if len(result.Unplaced) != c.left || len(result.Tight)+len(result.Unknown) > 0 {
				t.Fatalf("got %+v, want %d unplaced", result, c.left)
			}
			if c.left > 0 && !strings.Contains(result.Unplaced[0].Reason, c.reason) {
				t.Errorf("reason %q lacks %q", result.Unplaced[0].Reason, c.reason)
			}
		})
	}
}

func TestPodsThatFitInOneOrderOnlyAreTight(t *testing.T) {
	result := leave(slices.Concat(replicas("big", 1, cpu(4000)), replicas("small", 2, cpu(1000))), node("a1", "1"), node("a2", "1"))
	if len(result.Unplaced) > 0 || len(result.Tight) != 1 || result.Tight[0].Pod.Name != "big-0" || result.Fits() {
		t.Errorf("got %+v, want big-0 to be tight", result)
	}
}

func TestPodsThatAreDrawnIntoTooSmallAZoneAreTight(t *testing.T) {
	follower := ops.PodShape{Requests: cpu(1500).Requests, Affinity: near(term("cache", zone))}
	place := func(staying ops.PodShape) fit.Result {
		return leave(slices.Concat(replicas("cache", 12, cpu(100)), replicas("web", 2, follower)),
			node("a1", "1"), node("b1", "1", replicas("api", 1, staying)...), node("a2", "2"), node("a3", "2"), node("a4", "2"))
	}
	if result := place(cpu(4000)); !result.Fits() {
		t.Errorf("with nothing to draw the caches to zone 1, got %+v", result)
	}
	result := place(ops.PodShape{Requests: cpu(4000).Requests, Affinity: follower.Affinity})
	if len(result.Unplaced) > 0 || len(result.Tight) != 1 || result.Tight[0].Pod.Owner.Name != "web" {
		t.Errorf("got %+v, want one pod of web to be tight", result)
	}
}

func TestWhatIsNotModelledIsUnknown(t *testing.T) {
	pods := slices.Concat(
		replicas("batch", 1, ops.PodShape{Unmodelled: "the scheduler volcano", Requests: cpu(9000).Requests}),
		each(replicas("db", 1, cpu(1)), func(p *ops.Pod) { p.Claims = []string{"unread"} }),
	)
	result := leave(pods, node("a1", "1"))
	if !result.Fits() || len(result.Unknown) != 2 || !strings.Contains(result.Unknown[0].Reason, "volcano") || !strings.Contains(result.Unknown[1].Reason, "unread") {
		t.Errorf("got %+v, want both unknown", result)
	}
}

func TestDaemonSetsTakeRoomOnAddedNodes(t *testing.T) {
	k := &ops.Kube{Workloads: daemonSets(map[string]ops.PodShape{
		"logs":    cpu(500),
		"windows": {Requests: cpu(3000).Requests, NodeSelector: map[string]string{corev1.LabelOSStable: "windows"}},
	})}
	if why := fit.WhyNot(k, cluster, pool("apps"), d4, replicas("web", 1, cpu(3360))[0]); why != "" {
		t.Errorf("3360m does not fit: %s", why)
	}
	if why := fit.WhyNot(k, cluster, pool("apps"), d4, replicas("web", 1, cpu(3361))[0]); !strings.Contains(why, "3360m left of 3860m") {
		t.Errorf("3361m: %q", why)
	}
	starting := changed(node("a1", "1"), func(n *ops.Node) {
		n.Taints = []corev1.Taint{{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoExecute}}
	})
	if got := fit.Daemons(k, starting); len(got) != 1 || got[0].Name != "logs" {
		t.Errorf("daemons of a starting node: %v", got)
	}
}
