package cli

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/follow"
	"akspool/ops/props"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/demo"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

var toLargerNodes = ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}}

func TestWhoTakesOverLearnsTheOwnerTheChangeTheStepAndTheReason(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		running := operator.New(t, sh.World).Start(toLargerNodes).Reaches("Create")
		sh.Main().Apply(manifest.MinAvailable("web", 4))
		running.Reaches("Drain")
		time.Sleep(12 * time.Minute)
		owner := running.Now().By
		sh.run("rotation list -o json").json("0.state", `"running"`, "0.next", `["akspool rotation watch rg-shop/shop apps"]`).prints("last advanced 1")
		sh.run("rotation rollback shop apps --dry-run").prints("is not paused", "for "+owner)
		sh.run("rotation rollback shop apps --dry-run -o json").json(`findings.#(check=="state").severity`, `"warning"`, `passed.#(=="state")`, "")
		if refused := sh.run("scale shop apps --node-count 4 --dry-run").prints("is not paused"); strings.Contains(refused.out, "Resume the rotation") {
			t.Errorf("a resume is offered: %s", refused)
		}
		sh.run("why shop apps").prints("last advanced 1")

		running.Ends(ops.RunPaused)
		time.Sleep(5 * time.Minute)
		sh.run("rotation list -o json").json("0.state", `"paused"`, "0.running", "false", "0.owner", strconv.Quote(owner), "0.changes.0.to", `"Standard_D8s_v5"`,
			"0.next.0", `"akspool rotation resume rg-shop/shop apps"`).prints(": Drain apps", "stopped 5m ago: waited 30m for", "default/web")
		sh.run("rotation watch shop appstmp").exits(4).prints("by "+owner, "waited 30m for").complains("akspool rotation rollback")
		sh.run("rotation rollback shop apps --yes").exits(0).prints("Nobody is running the rotation of apps")
		if left := sh.Main().Kube().Leases(); len(left) > 0 {
			t.Errorf("the Lease %s is left", left[0].Name)
		}
	})
}

func TestTheStepOfARotationWithoutAReportComesFromItsTagsAndNodes(t *testing.T) {
	scenario, err := demo.Load("budget")
	if err != nil {
		t.Fatal(err)
	}
	within(t, scenario, func(_ *testing.T, sh *shell) {
		// An older akspool has taken over the Lease, and has left the last report on it.
		sh.Cluster(demo.MainCluster).Apply(`{apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {holderIdentity: old/7/ab, renewTime: "1999-12-31T23:20:00.000000Z"},
 metadata: {namespace: kube-system, name: akspool-apps, annotations: {akspool/progress: '{"v":1,"rotation":"5e1f0a9c27b4","holder":"new/1/cd","steps":[{"title":"Outdated"}]}'}}}`)
		sh.run("rotation list "+demo.MainCluster).exits(0).prints("abandoned").
			complains("step 3 of", "Cordon apps", "old/7/ab, was killed", "40m ago", "Standard_D4s_v5 → Standard_D8s_v5", "budget shop/ledger holds pod")
		sh.AssertNoWrites()
	})
}

func TestWatchFollowsAColleagueToTheEnd(t *testing.T) {
	on(t, shop(estate.Pool("old", "D4s_v5", 3, estate.Props{"orchestratorVersion": "1.32.7"})), func(t *testing.T, sh *shell) {
		sh.run("rotation watch shop apps").exits(0).prints("No operation is running")
		sh.run("rotation watch shop aps").exits(2)

		running := operator.New(t, sh.World).Start(toLargerNodes).Reaches("Create")
		sh.run("rotation watch shop apps").exits(0).prints("running", "Create the new pool apps", "pool apps is Succeeded, with 3 x Standard_D8s_v5")
		running.Ends(ops.RunDone)

		sh.Main().Change("old", estate.Props{"orchestratorVersion": "1.33.5"})
		time.Sleep(time.Minute)
		sh.ForgetRequests()
		sh.run("rotation watch shop old").exits(0).prints("1m ago, by colleague@example.com", "1 of 3 nodes upgraded", "at version 1.33.5")
		if reads := sh.Calls(http.MethodGet, "eventtypes"); len(reads) != 1 {
			t.Errorf("the activity log was read %d times", len(reads))
		}
		sh.AssertNoWrites()
	})
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestWatchDoesNotJudgeARotationWhileAzureCannotBeRead(t *testing.T) {
	for name, status := range map[string]int{"down": http.StatusServiceUnavailable, "without pools": http.StatusOK} {
		t.Run(name, func(t *testing.T) {
			on(t, shop(), func(t *testing.T, sh *shell) {
				running := operator.New(t, sh.World).Start(toLargerNodes).Reaches("Create")
				began, azure := time.Now(), sh.Transport()
				sh.toAzure = roundTrip(func(r *http.Request) (*http.Response, error) {
					if since := time.Since(began); since < 2*time.Minute || since > time.Hour || !strings.HasSuffix(r.URL.Path, "/managedClusters/shop") {
						return azure.RoundTrip(r)
					}
					body := `{"id":"` + r.URL.Path + `","name":"shop","properties":{"provisioningState":"Succeeded"}}`
					return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
				})
				watched := sh.run("rotation watch shop apps").exits(0).prints("pool apps is Succeeded, with 3 x Standard_D8s_v5")
				if running.Ends(ops.RunDone); strings.Count(watched.out, "unknown until Azure can be read") != 1 {
					t.Errorf("want one warning: %s", watched)
				}
			})
		})
	}
}

func TestARotationThatEndsBeforeItsLeaseIsReadIsNotPaused(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		colleague := operator.New(t, sh.World)
		running := colleague.Start(toLargerNodes).Reaches("Create")
		stale := colleague.Cluster()
		running.Ends(ops.RunDone)
		if p := colleague.Progress(t.Context(), stale, "appstmp", follow.Progress{}); p.Activity != follow.Idle || !strings.Contains(p.Outcome, "pool apps is Succeeded") {
			t.Errorf("it is %s: %s%s", p.Activity, p.Account, p.Outcome)
		}
	})
}

func TestWatchEndsIfItCannotLearnWhoRunsAnIdleRotation(t *testing.T) {
	for reason, noDrain := range map[string]bool{"holds no Lease": true, "akspool-apps": false} {
		t.Run(reason, func(t *testing.T) {
			on(t, shop(), func(t *testing.T, sh *shell) {
				colleague, change := operator.New(t, sh.World), toLargerNodes
				change.Drain.None = noDrain
				running := colleague.Start(change).Reaches("Create")
				time.Sleep(10 * time.Second)
				colleague.Pause(running.ID)
				running.Ends(ops.RunPaused)
				lift := sh.Inject(sim.Fault{API: sim.Kube, Method: http.MethodGet, Path: "/leases/", Status: http.StatusForbidden})
				began := time.Now()
				sh.run("rotation watch shop apps").exits(1).complains("idle for 3m", reason, "rotation resume")
				if took := time.Since(began); took < 4*time.Minute || took > 10*time.Minute {
					t.Errorf("it ended after %s, and Azure takes minutes to create the pool", took)
				}
				if lift(); noDrain {
					colleague.Start(ops.Change{Kind: ops.Resume, Pool: "apps"})
					sh.run("rotation watch shop apps").exits(0).prints("pool apps is Succeeded, with 3 x Standard_D8s_v5")
				}
			})
		})
	}
}

func TestThePlanCountsTheWaitForALostLease(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		state := t.TempDir()
		colleague := operator.New(t, sh.World, func(s *wire.Settings) { s.Engine.StateDir = state })
		running := colleague.Start(toLargerNodes).Reaches("Create")
		lift := sh.Inject(sim.Fault{API: sim.Kube, Method: http.MethodPut, Path: "/leases/", Drop: true})
		colleague.Pause(running.ID)
		running.Ends(ops.RunPaused)
		lift()
		time.Sleep(5 * time.Minute)
		resume := ops.Change{Kind: ops.Resume, Pool: "apps"}
		if more := operator.New(t, sh.World).Plan(resume).Estimate() - colleague.Plan(resume).Estimate(); time.Duration(more) != 30*time.Second {
			t.Errorf("it takes %s longer than where the runner died", time.Duration(more))
		}
		sh.run("rotation rollback shop apps --dry-run").prints("first waits 30s")
	})
}

func TestASickNodeHasItsConditionsAndEvents(t *testing.T) {
	cluster := shop()
	cluster.Objects += manifest.NodeCondition("apps/0", "Ready", "False", "KubeletNotReady", "PLEG is not healthy") +
		manifest.NodeCondition("apps/1", "DiskPressure", "True", "KubeletHasDiskPressure", "") + manifest.Warning("Node", "apps/1", "FreeDiskSpaceFailed", "no image to free")
	on(t, cluster, func(t *testing.T, sh *shell) {
		const fault = "conditions.#(problem==true)."
		sh.run("nodes shop apps -o json").json("0."+fault+"reason", `"KubeletNotReady"`, "0."+fault+"seconds", "720",
			`1.events.#(warning==true)#|#(reason=="FreeDiskSpaceFailed").message`, `"no image to free"`, "2.events", "", "2."+fault+"type", "")
		table := sh.run("nodes shop apps").prints("Ready,DiskPressure", "CPU-REQUESTED").complains("Ready=False for 12m (KubeletNotReady): PLEG is not healthy", "no image to free")
		if lines := strings.Count(table.out, "\n"); lines != 4 {
			t.Errorf("the table has %d lines: %s", lines, table)
		}
		node := sh.Main().Machines("apps")[0].Name
		sh.run("nodes shop -o json --node", node).json("#", "1", "0.machine.power", `"running"`, "0.labels.agentpool", `"apps"`)
		sh.run("nodes shop --node", node+"x").exits(2).complains("Did you mean " + node)

		sh.Inject(sim.Fault{API: sim.Kube, Path: "/events", Status: http.StatusForbidden})
		sh.Inject(sim.Fault{API: sim.ARM, Path: "instanceView", Status: http.StatusForbidden})
		sh.run("nodes shop -o json --node", node).exits(0).json("0.unread", `["events","machine"]`, "0.events", "").complains("could not be read")
	})
}
