package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/facts"
)

// DiagnoseNode says what is wrong with a node, or with a machine that never joined. progress is as for Plan.
func (e *Engine) DiagnoseNode(ctx context.Context, id ops.ClusterID, node string, progress func(diagnose.Diagnosis)) (diagnose.Diagnosis, error) {
	return e.diagnose(ctx, id, func(set *facts.Set) (diagnose.Diagnosis, error) { return diagnose.RunNode(set, node) }, progress)
}
