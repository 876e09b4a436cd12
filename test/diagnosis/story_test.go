// Package diagnosis lets trouble happen in the simulator, asks why, and applies the fix that is offered.
package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/sim"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

type story struct {
	*testing.T
	*simtest.World
	cluster simtest.Cluster
	oncall  *operator.Operator
}

func tell(t *testing.T, scenario func() *sim.Scenario, told func(*story)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := simtest.Run(t, scenario())
		w.Main().Kube() // a cluster's clock starts when it is first looked at
		told(&story{t, w, w.Main(), operator.New(t, w)})
	})
}

func (s *story) why(pool string) diagnose.Diagnosis {
	s.Helper()
	d, err := s.oncall.Diagnose(s.Context(), s.oncall.Cluster().ID, pool, nil)
	if err != nil {
		s.Fatal(err)
	}
	return d
}

// leadsWith wants a cause ranked first, with dated evidence, and these texts somewhere in it.
func (s *story) leadsWith(d diagnose.Diagnosis, id string, texts ...string) diagnose.Cause {
	s.Helper()
	if len(d.Causes) == 0 || d.Causes[0].ID != id {
		s.Fatalf("the first cause is not %s:\n%+v", id, d)
	}
	cause := d.Causes[0]
	if len(cause.Evidence) == 0 || cause.Fix == "" || slices.ContainsFunc(cause.Evidence, func(e diagnose.Evidence) bool { return e.At.IsZero() }) {
		s.Errorf("the cause lacks a fix or dated evidence: %+v", cause)
	}
	for _, text := range texts {
		if !strings.Contains(fmt.Sprint(cause), text) {
			s.Errorf("the cause does not say %q: %+v", text, cause)
		}
	}
	return cause
}

func (s *story) pending() int {
	return len(slices.DeleteFunc(s.cluster.Kube().Pods(), func(p *corev1.Pod) bool { return p.Spec.NodeName != "" }))
}

// repairs applies the cause's first offer. The Pending pods must then run.
func (s *story) repairs(cause diagnose.Cause) {
	s.Helper()
	if len(cause.Offers) == 0 {
		s.Fatalf("no fix is offered: %+v", cause)
	}
	s.oncall.Does(cause.Offers[0].Change)
	time.Sleep(10 * time.Minute)
	if left := s.pending(); left > 0 {
		s.Errorf("%d pods are still Pending after %q:\n%+v", left, cause.Offers[0].Label, s.why(""))
	}
	for _, rest := range s.why("").Causes {
		if slices.ContainsFunc(rest.Offers, func(o ops.Offer) bool { return o.Change.Kind == ops.Add }) {
			s.Errorf("another pool is offered, although no pod needs one: %+v", rest)
		}
	}
}

// alarms reports whether the diagnosis has more than what is in progress.
func alarms(d diagnose.Diagnosis) bool {
	return slices.ContainsFunc(d.Causes, func(c diagnose.Cause) bool { return c.Severity > ops.Healthy })
}
