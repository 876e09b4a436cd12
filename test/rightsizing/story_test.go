// Package rightsizing searches through the engine against the simulator, and carries out what it finds.
package rightsizing

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

type story struct {
	*testing.T
	*simtest.World
	operator *operator.Operator
	request  rightsize.Request
}

func tell(t *testing.T, name string, cluster estate.Cluster, told func(*story)) {
	t.Helper()
	tellUnder(t, name, arm.Settings{}, cluster, told)
}

func tellUnder(t *testing.T, name string, settings arm.Settings, cluster estate.Cluster, told func(*story)) {
	t.Helper()
	tellScenario(t, name, estate.Scenario(sim.Settings{Settings: settings}, cluster), told)
}

func tellScenario(t *testing.T, name string, scenario *sim.Scenario, told func(*story)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := simtest.Run(t, scenario)
			o := operator.New(t, w, func(s *wire.Settings) { s.Engine.Poll = 30 * time.Second })
			told(&story{t, w, o, rightsize.Request{Pool: "apps", MinSaving: rightsize.DefaultMinSaving}})
		})
	})
}

func web(replicas int, cpu, memory string, options ...manifest.Option) string {
	return manifest.Deployment("web", replicas, append(options, manifest.Requests(cpu, memory))...)
}

func apps(size string, count int, traits ...estate.Props) estate.Props {
	return estate.Pool("apps", size, count, traits...)
}

func (s *story) search() (rightsize.Report, error) {
	return s.operator.Rightsize(s.Context(), s.operator.Cluster().ID, s.request, nil)
}

func (s *story) advice() rightsize.Advice {
	s.Helper()
	report, err := s.search()
	if err != nil || len(report.Pools) != 1 || len(report.Pending) > 0 {
		s.Fatalf("the search gives %+v, %v", report, err)
	}
	a := report.Pools[0]
	if (a.WhyNone == "") == (len(a.Options) == 0) {
		s.Fatalf("there must be either options or a reason:\n%s", describe(a))
	}
	for _, o := range a.Options {
		if math.Abs(a.Today.Monthly.Amount-o.Monthly.Amount-o.Saving.Amount)+math.Abs(a.Today.DiskMonthly.Amount-o.DiskMonthly.Amount-o.DiskSaving.Amount) > 1e-6 {
			s.Errorf("the savings of %+v are not the differences from %+v", o, a.Today)
		}
		if now, then := a.Today, o.Layout; now.Autoscaler.On && costAtMaximum(then) > costAtMaximum(now)+0.01 {
			s.Errorf("at its maximum, %s costs more than today's pool", o.Command)
		}
	}
	s.Log(describe(a))
	return a
}

func costAtMaximum(l rightsize.Layout) float64 {
	return l.Total().Amount / float64(l.Count) * float64(l.Autoscaler.Max)
}

func describe(a rightsize.Advice) string {
	lines := []string{fmt.Sprintf("today %d x %s for %.0f. %s", a.Today.Count, a.Today.Size, a.Today.Total().Amount, a.WhyNone)}
	for _, o := range a.Options {
		lines = append(lines, fmt.Sprintf("%d x %s (%s) for %.0f, saving %.0f, %s binds", o.Count, o.Size, o.Autoscaler, o.Total().Amount, o.Saving.Amount, o.Binds))
		lines = append(lines, o.Notes...)
	}
	return strings.Join(append(lines, a.Notes...), "\n")
}

func (s *story) best() rightsize.Option {
	s.Helper()
	a := s.advice()
	if len(a.Options) == 0 {
		s.Fatalf("there is no option: %s", a.WhyNone)
	}
	return a.Options[0]
}

func (s *story) says(a rightsize.Advice, texts ...string) {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(describe(a), text) {
			s.Errorf("the advice lacks %q", text)
		}
	}
}

func (s *story) findsNothing(texts ...string) rightsize.Advice {
	s.Helper()
	a := s.advice()
	if len(a.Options) > 0 {
		s.Errorf("there is an option: %s", a.Options[0].Command)
	}
	s.says(a, texts...)
	return a
}

// carriesOut checks that the pool ends as promised, and that every pod has a node then and when one node is out.
func (s *story) carriesOut(o rightsize.Option, lost int) {
	s.Helper()
	s.operator.Does(o.Offer.Change)
	if o.Offer.Change.Kind == ops.SetAutoscaler {
		time.Sleep(time.Hour) // for the autoscaler to remove nodes
	}
	pool, _ := s.operator.Cluster().Pool(o.Pool)
	if pool.Size != o.Size || pool.Count != o.Count || pool.Autoscaler != o.Autoscaler || pool.Spot != o.Spot {
		s.Errorf("the pool ends as %s with autoscaler %s", pool.DescribeSizes(), pool.Autoscaler)
	}
	s.nonePending("after the change")
	for _, h := range s.Harms() {
		if !slices.ContainsFunc(o.Offer.Change.Accept, func(c ops.Consent) bool { _, object := c.Parts(); return strings.HasPrefix(h.Object, object) }) {
			s.Errorf("harm: %+v", h)
		}
	}
	kube, machines := s.Main().Kube(), s.Main().Machines(o.Pool)
	node := machines[lost%len(machines)].Name
	s.must(kube.Cordon(node, true))
	for _, p := range kube.Pods() {
		if p.Spec.NodeName == node && (len(p.OwnerReferences) == 0 || p.OwnerReferences[0].Kind != "DaemonSet") {
			s.must(kube.Delete("Pod", p.Namespace+"/"+p.Name))
		}
	}
	s.nonePending("without " + node)
}

func (s *story) nonePending(when string) {
	s.Helper()
	time.Sleep(90 * time.Second) // too short for the autoscaler to help
	for _, p := range seq.Filter(s.Main().Kube().Pods(), func(p *corev1.Pod) bool { return p.Spec.NodeName == "" }) {
		s.Errorf("%s, pod %s is Pending: %v", when, p.Name, p.Status.Conditions)
	}
}

func (s *story) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}
