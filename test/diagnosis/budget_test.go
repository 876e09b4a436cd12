package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/props"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestABudgetIsBypassedForOneWorkloadAndAnOperatorsIsLeftAlone(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(2), apps(2))), func(s *story) {
		running := s.oncall.Start(ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}}).Reaches("Create")
		shut := manifest.MinAvailable("web", 2)
		s.cluster.Apply(shut)
		running.Reaches("budget")
		s.oncall.Pause(running.ID)
		running.Ends(ops.RunPaused)
		accepts := func(c diagnose.Cause) (all ops.Consents) {
			for _, offer := range c.Offers {
				all = all.With(offer.Change.Accept...)
			}
			return all
		}
		cause := s.leadsWith(s.why(""), diagnose.BudgetBlocks, "relax the budget")
		if got := accepts(cause); !slices.Equal(got, ops.Consents{"bypass-budget=default/web"}) {
			t.Errorf("the offers accept %v", got)
		}

		s.cluster.Apply(strings.Replace(shut, `"name":"web"`,
			`"name":"web","ownerReferences":[{"apiVersion":"postgresql.cnpg.io/v1","kind":"Cluster","name":"web","uid":"1"}]`, 1))
		time.Sleep(time.Minute)
		cause = s.leadsWith(s.why(""), diagnose.BudgetBlocks, "An operator owns this budget")
		if len(accepts(cause)) > 0 || strings.Contains(fmt.Sprint(cause), "relax") {
			t.Errorf("an operator's budget is to be overruled: %+v", cause)
		}
	})
}
