package engine

import (
	"context"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

// AuditScope says what to audit. The zero value lists the fleet, and applies every rule to all of it.
type AuditScope struct {
	Fleet     *ops.Fleet   // that has been listed already
	Cluster   *ops.Cluster // audit only this one
	AzureOnly bool         // leave out the rules that need Kubernetes
	Rules     []string     // apply only those of these names, if there are any
}

// Audit calls found with each report as soon as it is made, never concurrently, and returns after the last. What could not be
// listed or read is a gap. It fails only if the subscriptions cannot be listed, or the context ends.
func (e *Engine) Audit(ctx context.Context, scope AuditScope, found func(audit.Report)) (err error) {
	fleet := scope.Fleet
	if scope.Cluster != nil {
		fleet = &ops.Fleet{Clusters: []*ops.Cluster{scope.Cluster}}
	} else if fleet == nil {
		if fleet, err = e.Fleet(ctx); err != nil {
			return err
		}
	}
	for _, gap := range unlisted(fleet) {
		found(audit.Report{At: time.Now(), Gaps: []audit.Gap{{Source: gap.Source, Reason: gap.Reason}}})
	}
	rules := seq.Filter(audit.Rules, func(r *audit.Rule) bool { return len(scope.Rules) == 0 || slices.Contains(scope.Rules, r.Name) })
	for _, c := range fleet.Clusters {
		report := audit.Run(&facts.Set{Now: time.Now(), Cluster: *c}, rules, e.opts.Silences)
		report.Last = true
		found(report)
	}
	return ctx.Err()
}
