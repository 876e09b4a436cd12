package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// undoable has a pool apps with a setting that akspool has no field for, and the other pools that a story needs.
func undoable(more ...estate.Props) estate.Cluster {
	apps := estate.Pool("apps", "D4s_v5", 2, estate.Labelled("team", "shop"), estate.Tainted("a=1:PreferNoSchedule", "b=2:PreferNoSchedule"),
		estate.Props{"tags": estate.Props{"owner": "shop"}, "futureSetting": estate.Props{"kept": true}})
	return estate.Of(manifest.Deployment("web", 2), append(more, apps)...).Named("rg-shop", "shop")
}

func idle(name string, traits ...estate.Props) estate.Props {
	return estate.Pool(name, "D4s_v5", 2, estate.Tainted(name+"=only:NoSchedule")).With(traits...)
}

var (
	autoscaled = idle("idle", estate.Autoscaled(2, 6))
	behind     = idle("idle", estate.Props{"orchestratorVersion": "1.32.7", "currentOrchestratorVersion": "1.32.7"})
)

// stories runs each on a cluster of its own.
func stories(t *testing.T, cluster estate.Cluster, all map[string]func(*shell)) {
	for name, story := range all {
		t.Run(name, func(t *testing.T) { on(t, cluster, func(_ *testing.T, sh *shell) { story(sh) }) })
	}
}

// does carries a change out, and returns the ID of its run.
func (sh *shell) does(line string, more ...string) string {
	sh.t.Helper()
	return sh.endsWith(0, line, more...)
}

func (sh *shell) endsWith(code int, line string, more ...string) string {
	sh.t.Helper()
	if r := sh.run(line+" --yes", more...); r.code != code {
		sh.t.Fatalf("exit %d, want %d: %s", r.code, code, r)
	}
	return gjson.Get(sh.run("history -o json").out, "0.id").Str
}

// colleague is a shell on another computer.
func (sh *shell) colleague() *shell { return &shell{World: sh.World, t: sh.t, home: sh.t.TempDir()} }

// state is all that an undo has to put back.
func (sh *shell) state() map[string]any {
	state := map[string]any{"snapshots": sh.run("snapshots shop -o json").out}
	for _, name := range sh.Cluster("shop").Pools() {
		state[name] = settingsOf(sh.Cluster("shop").Pool(name))
	}
	for _, n := range sh.Cluster("shop").Kube().Nodes() {
		if n.Spec.Unschedulable {
			state[n.Name] = "cordoned"
		}
	}
	return state
}

// settingsOf leaves out the image, as a new node gets the latest.
func settingsOf(pool gjson.Result) any {
	settings, exists := pool.Value().(map[string]any)
	if !exists {
		return nil
	}
	for _, key := range []string{"name", "eTag", "nodeImageVersion", "virtualMachineNodesStatus"} {
		delete(settings, key)
	}
	return settings
}

// recorded compares the bodies in the latest record with the pool as it was and is.
func (sh *shell) recorded(before, after map[string]any) {
	sh.t.Helper()
	record := gjson.Get(sh.run("history -o json").out, "0")
	name, renamed := record.Get("request.pool").Str, record.Get(`changes.#(field=="name").to`)
	if !renamed.Exists() {
		renamed.Str = name
	}
	if diff := cmp.Diff([]any{before[name], after[renamed.Str]}, []any{settingsOf(record.Get("before")), settingsOf(record.Get("after"))}); diff != "" {
		sh.t.Errorf("the record's before and after (-want +got):\n%s", diff)
	}
}

func (sh *shell) isAt(want map[string]any) {
	sh.t.Helper()
	if diff := cmp.Diff(want, sh.state()); diff != "" {
		sh.t.Errorf("the cluster (-want +got):\n%s", diff)
	}
}

func (sh *shell) poolHas(pool, path, want string) {
	sh.t.Helper()
	if got := sh.Cluster("shop").Pool(pool).Get(path + "|@ugly").Raw; got != want {
		sh.t.Errorf("%s of %s is %s, want %s", path, pool, got, want)
	}
}

// writesNothing runs a command with --yes.
func (sh *shell) writesNothing(code int, line string) result {
	sh.t.Helper()
	sh.ForgetRequests()
	r := sh.run(line + " --yes").exits(code)
	sh.AssertNoWrites()
	return r
}

func (sh *shell) withNode(line string) string {
	return strings.ReplaceAll(line, "NODE", sh.Cluster("shop").Machines("apps")[0].Name)
}

func TestAnUndoPutsBackWhatTheChangeFoundAndCanBeUndone(t *testing.T) {
	mixed := estate.MixedPool("idle", estate.Tainted("idle=only:NoSchedule"))
	for _, c := range []struct {
		pool           estate.Props
		first, line    string
		flags          string
		cannotBeRedone bool
	}{
		{line: "scale shop apps --node-count 4", flags: "--drain --batch 2"},
		{line: "scale shop apps --node-count 1 --drain"},
		{line: "autoscale shop apps --min-count 3 --max-count 5"},
		{pool: autoscaled, line: "autoscale shop idle --max-count 9"},
		{pool: autoscaled, line: "autoscale shop idle --off"},
		{pool: mixed, line: "scale shop idle --node-count 3 --node-vm-size Standard_D4s_v5"},
		{pool: mixed, line: "scale-profiles shop idle --remove-vm-sizes D2s_v5"},
		{pool: mixed, line: "scale-profiles shop idle --add-vm-sizes D8s_v5=1"},
		{line: "update shop apps --labels tier=web --add-tags owner=ops,cost=1 --remove-node-taints a --max-surge 33%"},
		{pool: idle("idle"), line: "update shop idle --add-labels tier=web --add-tags a=b"},
		{line: "update shop apps --mode System"},
		{line: "update shop apps --os-sku AzureLinux"},
		{line: "add shop more --like apps"},
		{line: "delete shop idle", pool: idle("idle", estate.Props{"futureSetting": estate.Props{"kept": true}, "tags": estate.Props{"a": "b"}})},
		{line: "delete shop idle", pool: idle("idle", estate.Autoscaled(1, 6), estate.Spot)},
		{line: "delete shop idle", pool: mixed},
		{line: "rotate shop apps --node-vm-size Standard_D8s_v5"},
		{line: "rotate shop apps --zones 1,2 --labels tier=web --node-count 3 --new-name next"},
		{pool: autoscaled, line: "rotate shop idle --node-vm-size Standard_D2s_v5 --keep-temp"},
		{pool: idle("idle"), line: "rotate shop idle --priority Spot"},
		{pool: idle("idle"), line: "stop shop idle"},
		{pool: idle("idle"), first: "stop shop idle", line: "start shop idle"},
		{pool: behind, line: "upgrade shop idle --kubernetes-version 1.33"},
		{line: "cordon shop NODE"},
		{line: "drain shop NODE"},
		{first: "cordon shop NODE", line: "uncordon shop NODE"},
		{line: "remove-node shop NODE"},
		{line: "create-snapshot shop apps --name good --tags a=b", cannotBeRedone: true},
		{first: "create-snapshot shop apps --name good --tags a=b", line: "tag-snapshot shop good --tags c=d"},
	} {
		cluster := undoable()
		if c.pool != nil {
			cluster = undoable(c.pool)
		}
		stories(t, cluster, map[string]func(*shell){c.line: func(sh *shell) {
			if c.first != "" {
				sh.does(sh.withNode(c.first))
			}
			before := sh.state()
			id := sh.does(sh.withNode(c.line))
			after := sh.state()
			if cmp.Equal(before, after) {
				sh.t.Fatal("the change did nothing")
			}
			sh.recorded(before, after)
			sh.run("undo --yes "+c.flags).exits(0).prints("(undo of "+id+")", "undoes        "+id)
			sh.isAt(before)
			sh.writesNothing(0, "undo "+id).prints("Nothing to do")
			if !c.cannotBeRedone {
				sh.does("undo")
				sh.isAt(after)
			}
			sh.AssertNoHarm()
		}})
	}
}

func TestAnUndoLeavesTheAutoscalerItsCount(t *testing.T) {
	stories(t, undoable(autoscaled), map[string]func(*shell){
		"it has grown the pool since": func(sh *shell) {
			sh.does("scale shop idle --node-count 3 --raise-min")
			if err := sh.Main().Grow("idle", 1); err != nil {
				sh.t.Fatal(err)
			}
			time.Sleep(5 * time.Minute)
			sh.does("undo")
			sh.poolHas("idle", "[minCount,maxCount,count]", "[2,6,4]")
		},
		"it was switched off": func(sh *shell) {
			sh.does("scale shop idle --node-count 4 --autoscaler-off")
			sh.does("undo")
			sh.poolHas("idle", "[enableAutoScaling,minCount,maxCount]", "[true,2,6]")
		},
		"it was switched on, and has grown the pool": func(sh *shell) {
			sh.does("autoscale shop apps --min-count 2 --max-count 6")
			if err := sh.Main().Grow("apps", 2); err != nil {
				sh.t.Fatal(err)
			}
			time.Sleep(5 * time.Minute)
			sh.does("undo")
			sh.poolHas("apps", "[enableAutoScaling,count]", "[false,2]")
		},
	})
}

func TestAnUndoGivesAnUpgradeSettingThatWasAbsentItsDefault(t *testing.T) {
	on(t, undoable(behind), func(_ *testing.T, sh *shell) {
		id := sh.does("upgrade shop idle --kubernetes-version 1.33 --node-soak-duration 5 --upgrade-drain-timeout 60")
		sh.run("undo --yes").exits(0).prints("Undo the same run again")
		sh.run("undo --yes " + id).exits(0).prints("Upgrade soak was not set")
		sh.poolHas("idle", "[currentOrchestratorVersion,upgradeSettings.nodeSoakDurationInMinutes,upgradeSettings.drainTimeoutInMinutes]", `["1.32.7",0,30]`)
		sh.writesNothing(0, "undo "+id)
	})
}

func TestAnUndoKeepsOrReportsTheChangesOfOthers(t *testing.T) {
	blocks := func(mine, theirs, consent, message, pool, path, restored string) func(*shell) {
		return func(sh *shell) {
			id := sh.does(mine)
			for line := range strings.SplitSeq(theirs, ";") {
				sh.colleague().does(line)
			}
			sh.writesNothing(3, "undo").prints(message).complains("akspool undo "+id, "--accept "+consent)
			sh.run("undo --dry-run -o json").exits(3).json(`findings.#(severity=="blocker").accept`, fmt.Sprintf("[%q]", consent))
			sh.does("undo --accept " + consent)
			sh.poolHas(pool, path, restored)
		}
	}
	stories(t, undoable(autoscaled), map[string]func(*shell){
		"the count": blocks("scale shop apps --node-count 3", "scale shop apps --node-count 5",
			"changed-since=apps", "it was 2, the run set 3, and it is now 5", "apps", "count", "2"),
		"the autoscaler of a pool that was scaled": blocks("scale shop apps --node-count 3", "autoscale shop apps --min-count 3 --max-count 5",
			"changed-since=apps", "it is now on", "apps", "[enableAutoScaling,count]", "[false,2]"),
		"a bound": blocks("autoscale shop idle --max-count 8", "autoscale shop idle --min-count 1 --max-count 9",
			"changed-since=idle", "it was 6, the run set 8, and it is now 9", "idle", "[minCount,maxCount]", "[1,6]"),
		"a label": blocks("update shop apps --add-labels team=web", "update shop apps --add-labels team=ops,new=1",
			"changed-since=apps", "it was team=shop, the run set team=web, and it is now team=ops", "apps", "nodeLabels", `{"new":"1","team":"shop"}`),
		"an added pool": blocks("add shop more --like idle", "update shop more --add-labels use=etl",
			"changed-since=more", "it is now use=etl", "more", "count", ""),
		"a snapshot's tags": blocks("create-snapshot shop apps --name good", "tag-snapshot shop good --tags stage=approved",
			"changed-since=good", "it is now stage=approved", "apps", "count", "2"),
		"an added pool that was made again": blocks("add shop more --like idle", "delete shop more;add shop more --like idle",
			"same-pool=more", "deleted one of that name", "more", "count", ""),
		"a pool that was rotated elsewhere": blocks("scale shop apps --node-count 3", "rotate shop apps --max-pods 200",
			"same-pool=apps", "Max pods: 110 → 200", "apps", "[count,maxPods]", "[2,200]"),
		"a property of an added pool that has no field": func(sh *shell) {
			sh.does("add shop more --like apps")
			sh.Cluster("shop").Change("more", estate.Props{"futureSetting": estate.Props{"kept": false}})
			time.Sleep(time.Hour)
			sh.writesNothing(3, "undo").prints(`"futureSetting.kept" of more has changed since`)
			sh.does("undo --accept changed-since=more")
		},
		"a bound that the old one no longer fits": func(sh *shell) {
			sh.does("autoscale shop idle --max-count 9")
			sh.colleague().does("autoscale shop idle --min-count 7")
			sh.writesNothing(3, "undo").prints("the minimum of 7 is above the maximum of 6")
			sh.does("undo --min-count 2")
			sh.poolHas("idle", "[minCount,maxCount]", "[2,6]")
			sh.writesNothing(2, "undo --max-count 1")
		},
		"other fields and entries are kept": func(sh *shell) {
			sh.does("update shop apps --labels tier=web --add-node-taints c=3:PreferNoSchedule")
			sh.colleague().does("update shop apps --add-labels new=1 --remove-node-taints a --max-surge 2")
			sh.does("undo")
			sh.poolHas("apps", "[nodeLabels,nodeTaints,upgradeSettings.maxSurge]", `[{"new":"1","team":"shop"},["b=2:PreferNoSchedule"],"2"]`)
		},
		"a rotation back keeps them too": func(sh *shell) {
			sh.does("rotate shop apps --node-vm-size Standard_D8s_v5")
			sh.colleague().does("scale shop apps --node-count 3")
			sh.does("undo")
			sh.poolHas("apps", "[vmSize,count]", `["Standard_D4s_v5",3]`)
		},
		"a pool that was rotated here is the same": func(sh *shell) {
			id := sh.does("scale shop apps --node-count 3")
			sh.does("rotate shop apps --max-pods 200")
			sh.does("undo " + id)
			sh.poolHas("apps", "[count,maxPods]", "[2,200]")
		},
		"the activity log cannot be read": func(sh *shell) {
			sh.does("scale shop apps --node-count 3")
			sh.Inject(sim.Fault{Path: "eventtypes", Status: 403})
			sh.run("undo --dry-run -o json").exits(0).json(`findings.#(check=="same-pool").severity`, `"unknown"`)
		},
		"a change after the plan was saved": func(sh *shell) {
			file := filepath.Join(sh.t.TempDir(), "undo.json")
			sh.does("scale shop apps --node-count 3")
			sh.colleague().does("scale shop apps --node-count 4")
			sh.run("undo --out", file).exits(3)
			sh.run("undo --accept changed-since=apps --out", file).exits(0)
			sh.colleague().does("scale shop apps --node-count 5")
			sh.colleague().writesNothing(3, "apply "+file)
			sh.colleague().does("scale shop apps --node-count 4")
			sh.colleague().does("apply " + file)
			sh.hasCount("apps", 2)
		},
	})
}

func TestTheWayBackOfAPlanHasTheWholeOldList(t *testing.T) {
	on(t, undoable(), func(_ *testing.T, sh *shell) {
		sh.run("update shop apps --add-labels a=b --dry-run -o json").json("wayBack.change.edits.nodeLabels|@ugly", `{"team":"shop"}`)
	})
}

func TestASavedUndoNeedsNoHistory(t *testing.T) {
	for _, line := range []string{"delete shop idle", "rotate shop apps --max-pods 50 --new-name next", "update shop apps --labels a=b", "add shop more"} {
		stories(t, undoable(idle("idle", estate.Props{"futureSetting": estate.Props{"kept": true}})), map[string]func(*shell){line: func(sh *shell) {
			before, file := sh.state(), filepath.Join(sh.t.TempDir(), "undo.json")
			sh.does(line)
			sh.writesNothing(0, "undo --out "+file)
			sh.colleague().does("apply " + file)
			sh.isAt(before)
			sh.colleague().writesNothing(0, "apply "+file)
		}})
	}
}

func TestASavedUndoHoldsNoSecret(t *testing.T) {
	for _, line := range []string{"delete shop idle", "update shop idle --remove-tags password"} {
		stories(t, undoable(idle("idle", estate.Props{"tags": estate.Props{"password": "hunter2hunter2"}})), map[string]func(*shell){line: func(sh *shell) {
			sh.does(line)
			sh.run("undo --out", filepath.Join(sh.t.TempDir(), "undo.json")).exits(3).complains(`"tags"`, "holds no secret")
		}})
	}
	on(t, undoable(idle("idle", estate.Props{"future": "text"})), func(t *testing.T, sh *shell) {
		sh.does("delete shop idle")
		sh.run("undo --out", filepath.Join(t.TempDir(), "undo.json")).exits(3).complains(`"future"`, "holds no secret")
	})
}

func TestAnUndoSaysWhenThereIsNoWayBack(t *testing.T) {
	refuses := func(lines, why, closest string) func(*shell) {
		return func(sh *shell) {
			mine, theirs, _ := strings.Cut(sh.withNode(lines), "|")
			for line := range strings.SplitSeq(mine, ";") {
				sh.does(line)
			}
			if theirs != "" {
				sh.colleague().does(theirs)
			}
			sh.writesNothing(3, "undo").prints(why, closest)
		}
	}
	stories(t, undoable(behind, idle("auto", estate.Autoscaled(2, 6))), map[string]func(*shell){
		"a deleted snapshot":   refuses("create-snapshot shop apps --name good;delete-snapshot shop good", "cannot restore the deleted snapshot", "create-snapshot"),
		"an abort":             refuses("scale shop apps --node-count 5 --no-wait;abort shop apps", "has been aborted", "akspool reconcile rg-shop/shop apps"),
		"a reconcile":          refuses("scale shop apps --node-count 5 --no-wait;abort shop apps;reconcile shop apps", "only retries", "Undo the change"),
		"a backoff":            refuses("clear-backoff shop auto", "changes no setting", "by itself"),
		"a replaced node":      refuses("remove-node shop NODE --replace", "cannot bring it back", "akspool scale"),
		"replaced nodes":       refuses("rotate shop idle", "changed no setting", "Another rotation"),
		"a pool that is gone":  refuses("scale shop idle --node-count 1|delete shop idle", "no longer exists", "undo that first"),
		"a name that is taken": refuses("delete shop idle|add shop idle", "another pool has the name", "delete it"),
		"a second upgrade": refuses("upgrade shop idle --kubernetes-version 1.33.3|upgrade shop idle --kubernetes-version 1.33.5",
			"rolls back only the last upgrade", "akspool rotate rg-shop/shop idle --kubernetes-version 1.32.7"),
		"a value that only a rotation can unset": refuses(`update shop auto --localdns-config {"mode":"Required"}`, "it needs a rotation", "akspool rotate rg-shop/shop auto --localdns-config ''"),
		"a size that is no longer offered": func(sh *shell) {
			id := sh.does("rotate shop apps --node-vm-size D8s_v5")
			sh.Azure.Set(func(a *arm.Settings) { a.Restrictions = []arm.Restriction{{Size: "Standard_D4s_v5"}} })
			time.Sleep(48 * time.Hour) // the list of sizes is cached
			sh.writesNothing(3, "undo").prints("Standard_D4s_v5", "akspool undo "+id+" --node-vm-size ")
			sh.does("undo --node-vm-size D4as_v5")
			sh.poolHas("apps", "vmSize", `"Standard_D4as_v5"`)
		},
		"an old upgrade": func(sh *shell) {
			sh.does("upgrade shop idle --kubernetes-version 1.33")
			time.Sleep(7*24*time.Hour + time.Hour)
			sh.writesNothing(3, "undo").prints("seven days", "akspool rotate rg-shop/shop idle --kubernetes-version 1.32.7")
		},
	})
	stories(t, undoable(idle("idle", estate.Props{"orchestratorVersion": "1.32.1", "currentOrchestratorVersion": "1.32.1"})), map[string]func(*shell){
		"a version that is no longer offered": func(sh *shell) {
			id := sh.does("delete shop idle")
			sh.writesNothing(3, "undo").prints("no longer creates pools at 1.32.1", "akspool undo "+id+" --kubernetes-version 1.32.")
			sh.run("undo --yes --kubernetes-version 1.32.7").exits(0).prints("The data on its old nodes is not restored")
			sh.poolHas("idle", "[orchestratorVersion,nodeTaints]", `["1.32.7",["idle=only:NoSchedule"]]`)
		},
	})
}

func TestAnUndoJudgesAnUnfinishedRunByWhatAzureShows(t *testing.T) {
	const rotate, remove = "rotate shop apps --node-vm-size Standard_D8s_v5 --hold-before-delete", "delete shop idle --hold-before-delete"
	// goesOn pauses a run, lets someone go on with it, and undoes it on the computer that began it, or else the latest run of the other.
	goesOn := func(line, next string, elsewhere, latest bool) func(*shell) {
		return func(sh *shell) {
			before, id, other := sh.state(), sh.endsWith(4, line), sh
			if elsewhere {
				other = sh.colleague()
			}
			if next != "" {
				other.does(next)
			}
			if latest {
				other.does("undo")
			} else {
				sh.does("undo " + id)
			}
			sh.isAt(before)
			sh.writesNothing(0, "undo "+id)
			sh.AssertNoHarm()
		}
	}
	const here, elsewhere, first, latest = false, true, false, true
	stories(t, undoable(idle("idle", estate.Autoscaled(2, 6))), map[string]func(*shell){
		"a paused rotation":                   goesOn(rotate, "", here, first),
		"rolled back":                         goesOn(rotate, "rotation rollback shop apps", elsewhere, first),
		"resumed with another count":          goesOn(rotate, "rotation resume shop apps --node-count 3", here, latest),
		"resumed elsewhere":                   goesOn(rotate, "rotation resume shop apps", elsewhere, first),
		"resumed and undone elsewhere":        goesOn(rotate, "rotation resume shop apps", elsewhere, latest),
		"kept on its temporary pool":          goesOn(rotate, "rotation keep shop apps", here, latest),
		"kept elsewhere":                      goesOn(rotate, "rotation keep shop apps", elsewhere, first),
		"a paused deletion":                   goesOn(remove, "", here, first),
		"a deletion that was resumed":         goesOn(remove, "rotation resume shop idle", here, latest),
		"a deletion that was begun elsewhere": goesOn(remove, "rotation resume shop idle", elsewhere, latest),
		"killed, and kept elsewhere": func(sh *shell) {
			before := sh.state()
			sh.endsWith(4, rotate)
			sh.write(historyFile, sh.historyLines()[0])
			sh.run("undo --dry-run -o json").json("request.kind", `"rollback"`)
			sh.colleague().does("rotation keep shop apps")
			sh.does("undo")
			sh.isAt(before)
		},
		"a rollback": func(sh *shell) {
			sh.endsWith(4, rotate)
			sh.does("undo")
			sh.does("undo")
			sh.poolHas("apps", "vmSize", `"Standard_D8s_v5"`)
		},
		"another's rotation": func(sh *shell) {
			sh.does("scale shop apps --node-count 3")
			sh.colleague().endsWith(4, rotate)
			sh.writesNothing(3, "undo").prints("akspool rotation resume rg-shop/shop apps")
		},
		"a write that Azure refused": func(sh *shell) {
			lift := sh.Inject(sim.Fault{Method: "PUT", Path: "agentPools", Status: 400, Code: "BadRequest"})
			scale, add := sh.endsWith(1, "scale shop apps --node-count 3"), sh.endsWith(1, "add shop more")
			lift()
			sh.writesNothing(0, "undo "+scale).prints("Nothing to do")
			sh.writesNothing(0, "undo "+add).prints("Nothing to do")
			sh.colleague().does("add shop more")
			sh.writesNothing(3, "undo "+add).prints("not known to have created it")
		},
		"an aborted scale, and its settling": func(sh *shell) {
			id := sh.does("scale shop apps --node-count 5 --no-wait")
			sh.writesNothing(3, "undo").prints("another operation is running")
			sh.does("abort shop apps")
			sh.does("settle shop apps")
			sh.does("undo")
			sh.hasCount("apps", 5)
			sh.does("undo " + id)
			sh.hasCount("apps", 2)
		},
		"changes that were left to Azure": func(sh *shell) {
			for _, line := range []string{"add shop more --like apps", "delete shop idle"} {
				before := sh.state()
				sh.does(line + " --no-wait")
				sh.writesNothing(3, "undo")
				time.Sleep(5 * time.Minute)
				sh.does("undo")
				sh.isAt(before)
			}
		},
		"a removal that paused": func(sh *shell) {
			before := sh.state()
			sh.Main().Apply(manifest.MaxUnavailable("web", 0))
			sh.endsWith(4, sh.withNode("remove-node shop NODE --drain-timeout 1m --accept budget"))
			sh.does("undo")
			sh.isAt(before)
		},
	})
}

func TestARolloutIsUndonePoolByPool(t *testing.T) {
	within(t, estate.Scenario(sim.Settings{}, undoable(), undoable().Named("rg-shop", "two"), undoable().Named("rg-shop", "three")), func(t *testing.T, sh *shell) {
		sh.does("rollout scale --select apps --node-count 3")
		ids := gjson.Get(sh.run("history -o json").out, "#.id").Array()
		if len(ids) != 3 {
			t.Fatalf("the runs are %v", ids)
		}
		for _, id := range ids {
			sh.does("undo " + id.Str)
		}
		sh.run("pools --filter apps -o json").json("#.count", "[2,2,2]")
	})
}

func TestAnUndoNeedsItsOwnConsentAndAccess(t *testing.T) {
	stories(t, undoable(), map[string]func(*shell){
		"consents": func(sh *shell) {
			sh.Main().Apply(manifest.Deployment("carts", 2, manifest.EmptyDirAt("data", "/data")))
			time.Sleep(time.Minute)
			id := sh.does("rotate shop apps --max-pods 200 --accept local-data=default/carts --batch 2")
			sh.writesNothing(3, "undo").complains("akspool undo " + id + " --accept local-data=default/carts")
			sh.run("undo --dry-run -o json --accept local-data=default/carts --surge 1 --no-wait").exits(0).
				json("request.kind", `"rotate"`, "request.drain", `{"surge":1}`, "request.undoes.id", `"`+id+`"`, `notes.#(%"--no-wait*")`, `"--no-wait has no effect, because rotate does not take it."`)
		},
		"access": func(sh *shell) {
			sh.does("scale shop apps --node-count 3")
			sh.writesNothing(3, "undo --read-only").complains("read-only")
			sh.writesNothing(0, "undo --export az").prints("az aks nodepool scale", "--node-count 2")
			sh.run("undo").exits(3).complains("--yes")
			sh.configure("clusters: {protected: [shop]}")
			sh.writesNothing(3, "undo").complains("--confirm shop")
			sh.run("undo --yes --confirm shop -o json").exits(0).events("0.plan.request.kind", `"scale"`, "@reverse.0.event", `"done"`)
		},
	})
}
