package cli

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/test/operator"
)

func TestALiveRunnerIsNamedAndAnUnreadLeaseIsUnknown(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		colleague := operator.New(t, sh.World)
		running := colleague.Start(ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}}).Reaches("Create")
		holder := *sh.Main().Kube().Leases()[0].Spec.HolderIdentity
		sh.ForgetRequests()
		sh.run("rotation list").exits(0).prints("RUNNER", holder)
		sh.run("rotation list shop -o json").json("0.running", "true", "0.runner", `"`+holder+`"`)
		if loaded := sh.Calls(http.MethodGet, "/api/v1/"); len(loaded) > 0 {
			t.Errorf("the list read %s", loaded[0].Path)
		}
		const cause = `#(cause=="unfinished-rotation")`
		sh.run("why shop -o json").json(cause+".runner", `"`+holder+`"`, cause+".offers", "")
		if why := sh.run("why shop").prints("is being run by " + holder); strings.Contains(why.out, "rotation resume") {
			t.Errorf("a resume is offered: %s", why)
		}

		for _, fault := range []sim.Fault{{Status: http.StatusForbidden}, {Delay: time.Minute}} {
			fault.API, fault.Method, fault.Path = sim.Kube, http.MethodGet, "/leases/"
			lift := sh.Inject(fault)
			sh.run("rotation list").exits(0).prints("unknown").complains("whether anybody is working on pool apps is unknown")
			sh.run("rotation list -o json").json("0.running", "null")
			sh.run("why shop").prints("whether anybody is running it is unknown")
			lift()
		}

		sh.Inject(sim.Fault{API: sim.Kube, Method: http.MethodPut, Path: "/leases/", Drop: true})
		colleague.Pause(running.ID)
		running.Ends(ops.RunPaused)
		time.Sleep(time.Minute) // the Lease is left, as after kill -9
		sh.run("rotation list").prints("none")
		sh.run("rotation list -o json").json("0.running", "false", "0.runner", `""`)
		sh.run("why shop").prints("its runner, "+holder+", was killed", "rotation resume", "rotation rollback")
	})
}
