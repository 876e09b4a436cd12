package diagnose_test

import (
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
)

func TestMarkdownKeepsForeignTextAsText(t *testing.T) {
	now := time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC)
	id := ops.ClusterID{Group: "rg", Name: "aks"}
	got := diagnose.Diagnosis{
		Cluster: id, Pool: "apps", At: now,
		Causes: []diagnose.Cause{{
			Summary:  "No quota for Standard_D8s_v5",
			Evidence: []diagnose.Evidence{{Source: "event", Text: "[x](y) <b>\n# __z__ @here \x1b`", At: now.Add(-5 * time.Minute)}},
			Fix:      "Ask for more.",
			Offers:   []ops.Offer{{Label: "Retry", Change: ops.Change{Kind: ops.Reconcile, Cluster: id, Pool: "apps"}}},
		}},
		Gaps: []diagnose.Gap{{Source: "activity log", Reason: "forbidden"}},
	}.Markdown()
	for _, want := range []string{
		"# Diagnosis of pool apps of cluster rg/aks\n",
		"## 1. No quota for Standard_D8s_v5\n",
		"- **event**, 5m ago: \\[x\\](y) \\<b\\> \\# \\_\\_z\\_\\_ \\@here \ufffd\\`\n",
		"```sh\nakspool reconcile rg/aks apps",
		"## Not checked\n\n- **activity log**: forbidden\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in:\n%s", want, got)
		}
	}
}
