package rotation

import (
	"testing"

	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/wire"
	"akspool/sim/estate"
	"akspool/test/operator"
)

func TestTheEngineGuardsAProtectedCluster(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		o := operator.New(s.T, s.World, func(w *wire.Settings) { w.Engine.ProtectedClusters = []string{"aks-*"} })
		plan := o.Plan(rotate)
		for _, typed := range []string{"", "y", "apps", "aks-other/apps"} {
			if _, err := o.Apply(s.Context(), approval.Of(plan, typed)); !errs.Is(err, errs.Refused) {
				s.Errorf("confirmed with %q, the plan gave %v", typed, err)
			}
		}
		s.AssertNoWrites()
		id, err := o.Apply(s.Context(), approval.Of(plan, plan.TypeToConfirm))
		if err != nil {
			s.Fatal(err)
		}
		o.Follow(id, nil)
		s.rotated()
	})
}
