package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"akspool/ops"
	"akspool/ops/journal"
	"akspool/sim"
)

func (sh *shell) historyLines() []string {
	content, err := os.ReadFile(filepath.Join(sh.home, historyFile))
	if err != nil {
		sh.t.Fatal(err)
	}
	return slices.Collect(strings.Lines(string(content)))
}

func TestUndoFindsARunByTheStartOfItsID(t *testing.T) {
	on(t, undoable(), func(_ *testing.T, sh *shell) {
		sh.writesNothing(2, "undo").complains("the history has no run", "this computer")
		first, second := sh.does("scale shop apps --node-count 3"), sh.does("update shop apps --add-labels a=b")
		sh.write(historyFile, strings.NewReplacer(first, "abc111111111", second, "abc222222222").Replace(strings.Join(sh.historyLines(), "")))

		sh.run("history").prints("ID", "abc111111111  Scale apps")
		sh.run("__complete undo abc").prints("abc222222222\tUpdate apps in shop\nabc111111111\tScale apps in shop\n")
		sh.writesNothing(2, "undo abc").complains("abc222222222, abc111111111", "Give more of the ID")
		sh.writesNothing(2, "undo shop").complains(`no run "shop"`, "akspool history")
		sh.run("undo --yes", "").exits(2).complains("ID is missing")
		sh.does("undo ABC1")
		sh.poolHas("apps", "[count,nodeLabels.a]", `[2,"b"]`)
		sh.run("undo abc1 --out", filepath.Join(sh.home, "undo.json")).exits(0).complains("no file was written")
		sh.run("undo abc1 --yes -o json").exits(0).events("0.plan.steps", "[]", "1.unchanged", "true")
	})
}

func TestADamagedOrLaterRecordLeadsToNoWrite(t *testing.T) {
	on(t, undoable(idle("idle")), func(t *testing.T, sh *shell) {
		sh.does("update shop apps --add-labels a=b")
		sh.does("scale shop apps --node-count 3")
		lines := sh.historyLines()
		earlier, start, end := lines[0]+lines[1], lines[2], lines[3]
		with := func(path string, value any) string {
			edited, _ := sjson.Set(end, path, value)
			return edited
		}
		for line, complaint := range map[string]string{
			with("version", 2):                "newer akspool",
			with("request.kind", "teleport"):  "newer akspool",
			with("request", "of a new shape"): "line 3",
			start[:40]:                        "line 3",
			with("version", 0):                "damaged",
			with("request.cluster", nil):      "names no cluster",
			with("request.pool", "idle"):      "one pool throughout",
			with("request.kind", "add"):       "one pool throughout",
			with("changes.0.from", "0"):       "do not start from the pool",
			with("changes.0.from", "-1"):      "no value of count",
			with("before", "text"):            "damaged",
		} {
			sh.write(historyFile, earlier+line)
			sh.writesNothing(3, "undo").complains(complaint)
			sh.run("history").exits(0).prints("Update apps")
		}
		sh.write(historyFile, earlier+with("outcome", journal.NothingToDo))
		sh.writesNothing(0, "undo").prints("changed nothing")
		sh.write(historyFile, earlier+with("request.kind", "start"))
		sh.writesNothing(0, "undo").prints("neither stopped nor started")

		// As after a crash, the run has no end.
		sh.write(historyFile, earlier+start+end[:len(end)/2])
		sh.does("undo")
		sh.hasCount("apps", 2)
	})
}

// The files are what two earlier versions wrote while they made these changes. The first records no pool's body.
func TestTheHistoryOfEarlierVersionsCanBeUndone(t *testing.T) {
	for file, hasBodies := range map[string]bool{"without-bodies.jsonl": false, "with-bodies.jsonl": true} {
		t.Run(file, func(t *testing.T) {
			scenario, err := sim.Load("../../test/testdata/shop")
			stored, readErr := os.ReadFile(filepath.Join("testdata", "history", file))
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			within(t, scenario, func(_ *testing.T, sh *shell) {
				before := sh.state()
				sh.write(historyFile, string(stored))
				records, _ := journal.Journal(filepath.Dir(filepath.Join(sh.home, historyFile))).Read(journal.Query{})
				for _, record := range slices.Backward(records) {
					if record.Change.Drain = (ops.DrainOptions{}); record.Change.Kind != ops.Resume { // nothing pauses here
						sh.colleague().does(string(record.Change.Kind), record.Change.Args()[1:]...)
					}
				}
				for _, record := range records {
					if record.Change.Kind == ops.Delete && !hasBodies {
						sh.writesNothing(3, "undo "+record.ID).prints("did not record its settings")
						continue
					}
					// The pool that an undo has made again is not the one that was added.
					sh.does("undo --accept same-pool=spare --accept same-pool=extra " + record.ID)
				}
				sh.isAt(before)
				if n := gjson.Get(sh.run("history -o json").out, "#").Int(); int(n) <= len(records) {
					sh.t.Errorf("the history has %d runs", n)
				}
			})
		})
	}
}
