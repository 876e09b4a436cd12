package rehearsal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rehearsal"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/link"
	"akspool/sim/simtest"
	"akspool/test/operator"
	"akspool/test/wiretest"
)

const shared = "../../../shared/"

var changes = map[string]ops.Change{
	"rotate":  {Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D16s_v5")}},
	"upgrade": {Kind: ops.Upgrade, Pool: "apps"},
}

// foretells rehearses a change with every consent that it asks for, and then makes it.
func foretells(t *testing.T, scenario *sim.Scenario, change ops.Change) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := simtest.Run(t, scenario)
		o := operator.New(t, w)
		plan := o.Plan(change)
		change.Cluster, change.Accept = plan.Change.Cluster, plan.MissingConsents()
		script, err := rehearsal.Prepare(t.Context(), o.Engine, change)
		if err != nil {
			t.Fatal(err)
		}
		got, err := script.Play(t.Context(), wiretest.Rehearsals, rehearsal.WhatIf{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		run, err := o.Try(change)
		if errs.Is(err, errs.Refused) {
			run.State = ops.RunState(rehearsal.Refused)
		}
		if string(got.Outcome) != string(run.State) {
			t.Fatalf("the rehearsal is %s (%s), and the run %s (%s, %v)", got.Outcome, got.Message, run.State, run.Outcome, err)
		}
		foretold := seq.Distinct(seq.Map(got.Harm, func(h rehearsal.Harm) string { return h.Kind }))
		if real := seq.Distinct(seq.Map(w.Harms(), func(h link.Harm) string { return string(h.Kind) })); !slices.Equal(foretold, real) {
			t.Errorf("the rehearsal did the harm %v, and the run %v", foretold, real)
		}
		effect := func(i ops.ObservedImpact) string { return fmt.Sprintln(i.Workload, i.Effect, i.Worse) }
		foretold, real := seq.Map(got.Impact, effect), seq.Map(run.Impact, effect)
		if got.Outcome == rehearsal.Refused || change.Kind == ops.Upgrade { // the run reports no impact, as it drains nothing itself
			foretold, real = disturbed(got, w)
		}
		if !slices.Equal(foretold, real) {
			t.Errorf("the rehearsal had the impact\n%v\nand the run\n%v", foretold, real)
		}
		if took := run.Ended.Sub(run.Started); (took - got.Took()).Abs() > took/10 {
			t.Errorf("the rehearsal took %s, and the run %s", got.Took(), took)
		}
	})
}

// disturbed lists the workloads that lost a pod in the rehearsal and in the world, and whether each had none left.
func disturbed(got rehearsal.Result, w *simtest.World) (foretold, real []string) {
	for _, i := range got.Impact {
		if got.Nodes != nil && i.Moves > 0 {
			foretold = append(foretold, fmt.Sprintln(i.Workload, i.Kind, i.LowestReady == 0))
		}
	}
	for _, a := range w.Main().Kube().Availabilities() {
		if a.Stops > 0 {
			real = append(real, fmt.Sprintln(a.Name, a.Kind, a.Lowest == 0))
		}
	}
	slices.Sort(foretold)
	slices.Sort(real)
	return foretold, real
}

func TestARehearsalEndsAsTheRunDoesOnAwkwardWorkloads(t *testing.T) {
	folders, _ := filepath.Glob(shared + "failing/*")
	if len(folders) == 0 {
		t.Skip("the scenarios are not beside the repository")
	}
	for _, folder := range folders {
		if strings.HasSuffix(folder, "stuck-autoscaler") {
			continue // the autoscaler of a copy always works
		}
		scenario, err := sim.Load(folder)
		if err != nil {
			t.Fatal(err)
		}
		for name, change := range changes {
			t.Run(filepath.Base(folder)+"/"+name, func(t *testing.T) { foretells(t, scenario, change) })
		}
	}
}

func TestARehearsalEndsAsTheRunDoesOnPublicAddOns(t *testing.T) {
	files, _ := filepath.Glob(shared + "workloads/*.yaml")
	more, _ := filepath.Glob(shared + "workloads/k*/*.yaml")
	if len(files) == 0 {
		t.Skip("the public manifests are not beside the repository")
	}
	var objects string
	for _, file := range slices.Concat(files, more) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		objects += "\n---\n" + string(text)
	}
	scenario := estate.Scenario(sim.Settings{}, estate.Of(objects, estate.Pool("apps", "D8s_v5", 4)))
	for name, change := range changes {
		t.Run(name, func(t *testing.T) { foretells(t, scenario, change) })
	}
}
