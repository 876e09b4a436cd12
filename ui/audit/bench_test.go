package audit

import (
	"fmt"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ui/screen"
)

// BenchmarkManyFindings has 5,000 findings of 1,000 clusters at 160x50.
func BenchmarkManyFindings(b *testing.B) {
	ctx := screen.NewContext(b.Context(), nil)
	Open(ctx, ops.ClusterID{}) // nothing runs the commands that it queues
	s := ctx.Top().(*findings)
	s.sweep = screen.BeginSweep(1000)
	var reports []audit.Report
	for c := range s.sweep.Of {
		r := audit.Report{Cluster: ops.ClusterID{Subscription: "s", Group: "rg", Name: fmt.Sprint("cluster-", c)}, Last: true}
		for f := range 5 {
			r.Findings = append(r.Findings, finding{
				Rule: fmt.Sprint("rule-", f), Severity: audit.Severity(1 + (c+f)%3), Cluster: r.Cluster, Pool: "apps",
				Brief: "it is old", Message: strings.Repeat("It is old. ", 20), Fix: "Renew it.",
			})
		}
		reports = append(reports, r)
	}
	s.add(reports)
	for name, step := range map[string]func(){"key": func() { s.Move(1) }, "batch": func() { s.add(nil) }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
				s.View(160, 46)
			}
		})
	}
}
