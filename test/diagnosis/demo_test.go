package diagnosis

import (
	"testing"
	"time"

	"akspool/ops/diagnose"
	"akspool/sim"
	"akspool/sim/demo"
)

func TestEachIncidentOfTheDemoIsDiagnosedAndRepaired(t *testing.T) {
	causes := map[string]string{
		"quota": diagnose.NoQuota, "zone": diagnose.NoCapacity, "budget": diagnose.BudgetBlocks,
		"abandoned": diagnose.Unfinished, "unjoined": diagnose.NotJoined,
	}
	for _, incident := range demo.Incidents {
		t.Run(incident.Name, func(t *testing.T) {
			t.Parallel()
			tell(t, demoOf(t, incident.Name), func(s *story) {
				time.Sleep(20 * time.Minute)
				s.repairs(s.leadsWith(s.why(demo.MainPool), causes[incident.Name]))
				s.AssertNoHarm()
			})
		})
	}
}

func TestTheDemoWithoutAnIncidentIsHealthy(t *testing.T) {
	tell(t, demoOf(t, ""), func(s *story) {
		time.Sleep(5 * time.Minute)
		s.findsOnly("")
		for range 40 { // its load makes the autoscaler add and remove nodes
			if d := s.why(""); alarms(d) || len(d.Gaps) > 0 {
				s.Fatal(d.Markdown())
			}
			time.Sleep(70 * time.Second)
		}
	})
}

func demoOf(t *testing.T, incident string) func() *sim.Scenario {
	return func() *sim.Scenario {
		scenario, err := demo.Load(incident)
		if err != nil {
			t.Error(err)
		}
		return scenario
	}
}
