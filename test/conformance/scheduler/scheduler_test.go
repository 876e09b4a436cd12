//go:build conformance

// Package scheduler_test holds the plan's pod fit to what the real kube-scheduler does.
package scheduler_test

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/kube"
	"akspool/ops/plan"
)

var (
	firstSeed = flag.Int("first-seed", 1, "the seed of the first scenario")
	scenarios = flag.Int("scenarios", 300, "the number of scenarios")
)

type verdict string

const (
	passed  verdict = "passed"
	warned  verdict = "warned" // the pods fit in some orders only
	blocked verdict = "blocked"
)

// constraints are the words by which a blocker shows what it is about. Each must decide some scenario.
var constraints = []string{
	" cpu,", " memory,", "ephemeral-storage", "nvidia.com/gpu", "its selector", "taint", "its volume",
	"data disk slots", "host port", "its affinity", "anti-affinity", "its spread",
}

func TestThePlanAgreesWithTheScheduler(t *testing.T) {
	s := newStage(t)
	var conn *kube.Conn
	fitted, stuck, decided := map[verdict]int{}, map[verdict]int{}, map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*scenarios; seed++ {
		sc := newScenario(seed)
		outgoing, pods := s.build(sc)
		if conn == nil {
			conn = s.connect(sc)
		}
		said, findings := s.predict(conn, sc, pods)
		left := s.carryOut(sc, outgoing, pods)
		if left == nil {
			fitted[said]++
		} else {
			stuck[said]++
		}
		switch {
		case said == passed && left != nil:
			t.Logf("seed %d: false pass: %s stays Pending: %s", seed, left.Name, asJSON(left.Spec))
		case said == blocked && left == nil:
			t.Logf("seed %d: false blocker: %s", seed, findings)
		case said == blocked:
			for _, words := range constraints {
				decided[words] += min(1, strings.Count(findings, words))
			}
		}
		s.remove(s.nodes)
	}

	for _, v := range []verdict{passed, warned, blocked} {
		t.Logf("the plan %s %d: the pods fitted in %d, and not in %d", v, fitted[v]+stuck[v], fitted[v], stuck[v])
	}
	blockers := fitted[blocked] + stuck[blocked]
	t.Logf("false passes: %d; false blockers: %d, %.1f%% of the blockers", stuck[passed], fitted[blocked], 100*float64(fitted[blocked])/float64(max(1, blockers)))
	t.Logf("true blockers by constraint: %v", decided)
	if stuck[passed] > 0 || 50*fitted[blocked] >= max(1, blockers) {
		t.Error("want no false pass, and under 2% false blockers")
	}
	if *scenarios < 300 {
		return // too few to judge the mix
	}
	if 10*blockers < 3**scenarios || 10*fitted[passed] < 3**scenarios || 100*(fitted[warned]+stuck[warned]) > 15**scenarios {
		t.Error("want at least 30% each of passes and blockers, and at most 15% warnings")
	}
	for _, words := range constraints {
		if decided[words] == 0 {
			t.Errorf("no scenario was blocked by %q", words)
		}
	}
}

// build leaves out the pods that do not fit to begin with.
func (s *stage) build(sc scenario) (outgoing []*corev1.Node, pods map[string]*corev1.Pod) {
	for _, p := range sc.pools {
		outgoing = s.addPool(p, sc.dice)
	}
	s.catchUp()
	pending := s.schedule(sc.pods)
	pods = map[string]*corev1.Pod{}
	for _, p := range sc.pods {
		if !slices.Contains(pending, p) {
			pods[p.Name] = p
		}
	}
	return outgoing, pods
}

func (s *stage) connect(sc scenario) *kube.Conn {
	config, err := kube.LoadKubeconfig(s.Kubeconfig, "")
	if err != nil {
		s.t.Fatal(err)
	}
	conn := kube.Connect(kube.Options{Cluster: sc.cluster(), Kubeconfig: config})
	s.t.Cleanup(conn.Close)
	return conn
}

// predict plans from what akspool's own watch has seen.
func (s *stage) predict(conn *kube.Conn, sc scenario, pods map[string]*corev1.Pod) (verdict, string) {
	set := &facts.Set{Now: time.Now(), Cluster: sc.cluster()}
	facts.Sizes.Put(set, "", ops.ReadingOf(catalogue, nil))
	s.until("akspool to see the scenario", func() bool {
		seen, _ := conn.View()
		facts.Kubernetes.Put(set, "", seen)
		return seen.Known() && s.shownBy(seen.Value, pods)
	})
	p, err := plan.Make(sc.change, set)
	if err != nil {
		s.t.Fatalf("seed %d: %v", sc.seed, err)
	}
	said, text := passed, ""
	for _, f := range p.Findings {
		if f.Check == ops.CheckPodFit && said != blocked {
			said = map[ops.Severity]verdict{ops.Blocker: blocked, ops.Warning: warned}[f.Severity]
		}
		if f.Check == ops.CheckPodFit {
			text += f.Message + ". "
		}
	}
	if said == "" || said == passed && !slices.Contains(p.Passed, ops.CheckPodFit) {
		s.t.Fatalf("seed %d: pod fit was not judged: %+v", sc.seed, p.Findings)
	}
	return said, text
}

func (s *stage) shownBy(k *ops.Kube, pods map[string]*corev1.Pod) bool {
	live := map[string]bool{}
	for _, p := range s.livePods(func(p *corev1.Pod) bool { return p.Spec.NodeName != "" && pods[modelOf(p)] != nil }) {
		live[string(p.UID)] = true
	}
	seen := 0
	for _, n := range k.Nodes {
		if !slices.ContainsFunc(s.nodes, func(want *corev1.Node) bool { return want.Name == n.Name && len(want.Spec.Taints) == len(n.Taints) }) {
			return false
		}
	}
	for p := range k.Pods {
		if p.Moves() && (!live[p.UID] || p.Node == "") {
			return false
		} else if p.Moves() {
			seen++
		}
	}
	return len(k.Nodes) == len(s.nodes) && seen == len(pods)
}

// carryOut does what a rotation does, without its caution: it cordons the outgoing nodes, and empties them batch by
// batch, the least busy first. It returns the first pod that stays Pending.
func (s *stage) carryOut(sc scenario, outgoing []*corev1.Node, pods map[string]*corev1.Pod) *corev1.Pod {
	for i, to := range sc.moves {
		incoming := s.addPool(to, sc.dice)
		each(s, outgoing, func(n *corev1.Node) error { return s.patch(n, true) })
		s.catchUp()
		all, leaving := map[string]int{}, map[string][]*corev1.Pod{}
		for _, p := range s.livePods(func(p *corev1.Pod) bool { return isDaemon(p) || pods[modelOf(p)] != nil }) {
			if all[p.Spec.NodeName]++; !isDaemon(p) {
				leaving[p.Spec.NodeName] = append(leaving[p.Spec.NodeName], pods[modelOf(p)])
			}
		}
		order := slices.DeleteFunc(slices.Sorted(maps.Keys(leaving)), func(name string) bool {
			return !slices.ContainsFunc(outgoing, func(n *corev1.Node) bool { return n.Name == name })
		})
		slices.SortStableFunc(order, func(a, b string) int { return all[a] - all[b] })
		for names := range slices.Chunk(order, sc.change.Drain.Batch.Nodes) {
			var batch []*corev1.Pod
			for _, name := range names {
				batch = append(batch, leaving[name]...)
			}
			s.delete(s.madeFrom(batch))
			if pending := s.schedule(batch); len(pending) > 0 {
				return pending[0]
			}
		}
		if i+1 < len(sc.moves) {
			s.remove(outgoing)
			outgoing = incoming
		}
	}
	return nil
}
