package cli

import (
	"fmt"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/errs"
)

// printed is what a function writes to the two streams of a shell that is no terminal.
func printed(t *testing.T, write func(*app)) result {
	var out, stderr strings.Builder
	noEnv := func(string) string { return "" }
	a := &app{out: newPrinter(&out, noEnv), err: newPrinter(&stderr, noEnv)}
	write(a)
	if err := a.out.flush(); err != nil {
		t.Fatal(err)
	}
	return result{t: t, out: out.String(), err: stderr.String()}
}

func (r result) lacks(texts ...string) result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.out+r.err, text) {
			r.t.Errorf("the output has %q: %s", text, r)
		}
	}
	return r
}

func TestTheRefusalRepeatsTheFixBeforeItOffersAConsent(t *testing.T) {
	plan := ops.Plan{Findings: []ops.Finding{{Check: "size", Severity: ops.Blocker, Overridable: true,
		Message: "there is no size Standard_D8s_v55", Fix: "Did you mean Standard_D8s_v5?", Accept: ops.Consents{"size=apps"}}}}
	printed(t, func(a *app) { a.report(errs.From(a.blocked(plan))) }).complains("Did you mean Standard_D8s_v5? Nothing was written.\n")
}

func TestLongListsAreCutInTextButNotInTheCommandThatConsents(t *testing.T) {
	plan := ops.Plan{Change: ops.Change{Kind: ops.Delete, Cluster: ops.ClusterID{Group: "rg", Name: "shop"}, Pool: "apps"}}
	command := "akspool delete rg/shop apps"
	for i := range 30 {
		name := fmt.Sprintf("shop/db%02d", i)
		plan.Findings = append(plan.Findings, ops.Finding{Check: ops.CheckLocalData, Severity: ops.Blocker, Overridable: true,
			Message: name + " keeps data", Fix: "Back it up.", Objects: []string{name}, Accept: ops.Consents{ops.CheckLocalData.For(name)}})
		plan.Impact = append(plan.Impact, ops.Impact{Workload: name, Kind: "StatefulSet", Replicas: 1, Moves: 2, Effect: ops.DataLost})
		command += " --accept local-data=" + name
	}
	for i := range 5 {
		plan.Impact = append(plan.Impact, ops.Impact{Workload: fmt.Sprint("shop/web", i), Effect: ops.Reduced})
	}
	r := printed(t, func(a *app) {
		a.out.plan(plan)
		a.report(errs.From(a.blocked(plan)))
	})
	r.prints("  shop/db29  StatefulSet  1         2      loses data  none\n", "and 5 more: 5 have fewer pods", "22 more like these, about shop/db08,").
		lacks("shop/db08 keeps data", "shop/web0").complains("  " + command + "\n")
	if n := strings.Count(r.out, "Back it up."); n != 1 {
		t.Errorf("the shared advice shows %d times: %s", n, r)
	}
}

func TestForeignNamesAreQuotedInTheCommandThatConsents(t *testing.T) {
	plan := ops.Plan{Change: ops.Change{Kind: ops.Delete, Pool: "apps"}, Findings: []ops.Finding{
		{Check: "state", Severity: ops.Blocker},
		{Check: ops.CheckBarePod, Severity: ops.Blocker, Accept: ops.Consents{ops.CheckBarePod.For("a/$(b)\x1b[2J")}},
	}, Impact: []ops.Impact{{Workload: "a/\x1b[2J", Effect: ops.Down}}}
	printed(t, func(a *app) {
		a.out.plan(plan)
		a.report(errs.From(a.blocked(plan)))
	}).prints("--accept 'bare-pod=a/$(b)").complains("No consent overrides state", "--accept 'bare-pod=a/$(b)").lacks("\x1b")
}

func TestARunThatDidUnplannedHarmLeadsWithItAndIsNotDone(t *testing.T) {
	web := ops.ObservedImpact{Impact: ops.Impact{Workload: "shop/web", Replicas: 3, Effect: ops.Reduced}, Planned: ops.Reduced, LowestReady: 2}
	end := func(a *app) {
		a.out.ending(ops.Run{State: ops.RunDone, Impact: []ops.ObservedImpact{web}}, ops.Event{Message: "deleted pool apps"})
	}
	printed(t, end).prints("2 of 3", "had fewer pods", "Done: deleted pool apps").lacks("Worse")
	web.Effect, web.LowestReady, web.Worse = ops.Down, 0, "was down"
	printed(t, end).prints("Worse than planned\n  - shop/web was down; the plan said that it has fewer pods.\n\nWhat happened", "deleted pool apps").lacks("Done")
}

func TestALongListWithinAMessageEndsInACount(t *testing.T) {
	for count, want := range map[int]string{9: "a/w8 (tmp, run); that is all", 40: "a/w7 (tmp, run) and 32 more; that is all"} {
		var objects []string
		for i := range count {
			objects = append(objects, fmt.Sprint("a/w", i))
		}
		f := ops.Finding{Objects: objects, Message: "scratch, it seems: " + strings.Join(objects, " (tmp, run), ") + " (tmp, run); that is all"}
		printed(t, func(a *app) { a.out.findings(ops.Plan{Findings: []ops.Finding{f}}) }).prints(want)
	}
}
