package change_test

import (
	"regexp"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui/change"
	"akspool/ui/screen"
	"akspool/ui/uitest"
)

const planningTime = 10 * time.Second

var mainID = ops.ClusterID{Subscription: estate.Subscription, Group: estate.Group, Name: estate.Name}

func TestThePlansOfAllOperationsNameRowsThatTheirFormsHave(t *testing.T) {
	edits := map[ops.ChangeKind]props.Edits{
		ops.Scale: {props.Set(props.Count, 1)}, ops.SetAutoscaler: {props.Set(props.MinCount, 1), props.Set(props.MaxCount, 2)},
		ops.Update: {props.Set(props.MaxPods, 50)}, ops.Rotate: {props.Set(props.VMSize, "Standard_D8s_v5")},
	}
	commandLine := regexp.MustCompile("\\B--[a-z]|`akspool|: akspool ")
	row := regexp.MustCompile(`"([A-Z][A-Za-z -]+)[:"]`)
	objects := manifest.Deployment("held", 2) + manifest.MinAvailable("held", 2) + manifest.Pod("debug")
	story{objects: objects}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Resize(400, 100)
		named := 0
		for _, operation := range plan.Operations {
			asked := ops.Change{Kind: operation.Kind, Cluster: mainID, Pool: "apps", Edits: edits[operation.Kind]}
			switch operation.Target {
			case plan.Nodes:
				asked.Pool, asked.Nodes = "", []string{world.Main().Machines("apps")[0].Name}
			case plan.NewPool:
				asked.Pool = "more"
			case plan.Snapshot:
				asked.Pool, asked.Snapshot = "", "absent"
			default:
			}
			op.With(func(ctx *screen.Context) { change.Review(ctx, asked) }).Sees("check again").Wait(planningTime).Lacks("Checking…").Press("p")
			shown := op.Frame()
			if found := commandLine.FindString(shown); found != "" {
				t.Errorf("the plan of %s shows %q:\n%s", operation.Kind, found, shown)
			}
			// A row that follows a key is in that key's form.
			if rows := row.FindAllStringSubmatch(regexp.MustCompile(`[Pp]ress(ing)? \S+ on .*`).ReplaceAllString(shown, ""), -1); len(rows) > 0 {
				op.Press("e")
				for _, label := range rows {
					if named++; !regexp.MustCompile(`│ [▌ ] ` + label[1] + ` `).MatchString(op.Frame()) {
						t.Errorf("the plan of %s names the row %q, which its form lacks:\n%s", operation.Kind, label[1], op.Frame())
					}
				}
				op.Press("esc")
			}
			op.Press("esc")
		}
		if named == 0 {
			t.Error("no plan names a row")
		}
		world.AssertNoWrites()
	})
}

func TestAStopIsEditedFromItsPlan(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("Z").Sees("Blocked", `"Pods: no drain"`).Press("e", "right", "enter").Sees(ready, "impact unknown").Press("y").Sees(done)
		expect(t, world, "apps", "powerState.code", "Stopped")
	})
}

func TestTheConsentThatAFixNamesCanBeGiven(t *testing.T) {
	story{objects: manifest.Deployment("held", 2) + manifest.MinAvailable("held", 2)}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Resize(160, 50).Press("r", "ctrl+s").Sees("Blocked", "[ ] Accept bypass-budget for default/held").Press("shift+tab", "enter")
		op.Sees(ready, "[x] Accept bypass-budget for default/held")
	})
}

func TestTheRotationFormShowsTheCountThatThePlanUses(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r").SeesRow("Node count", "3").SeesRow("Batch", "1 node").SeesRow("Soak", "none").SeesRow("Timeout", "30m")
		op.Type("D8s_v5").Sees("Standard_D8s_v5").Press("enter").SeesRow("Node count", "3", "12 → 24 vCPUs")
		op.Press("enter").Sees(ready, "growth warning").Press("e", "up").Type("D2s_v5").Sees("Standard_D2s_v5").Press("enter").Wait(planningTime)
		count := regexp.MustCompile(`Node count +(\d+)`).FindStringSubmatch(op.Frame())
		if count == nil || count[1] == "3" {
			t.Fatalf("smaller nodes need a higher count:\n%s", op.Frame())
		}
		op.Press("enter").Sees(ready).SeesRow("Node count", "3 → "+count[1])
	})
}

func TestTheSnapshotFormsNameTheSnapshot(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		name := regexp.MustCompile(`apps-\d+-\d+`).FindString(op.Press("B").Frame())
		if name == "" {
			t.Fatalf("the form suggests no name:\n%s", op.Frame())
		}
		op.Press("enter").Sees(ready, "Create snapshot "+name).Press("y").Sees(done).Press("esc", "O").Sees(name).Press("e").Sees("Tag " + name + " in")
	})
}
