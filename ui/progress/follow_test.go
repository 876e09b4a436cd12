package progress_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
	"akspool/ui/uitest"
)

var toLargerNodes = ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}}

func TestAColleaguesRotationIsFollowedAndTakenOver(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		colleague := operator.New(t, world)
		running := colleague.Start(toLargerNodes)
		op.Sees("akspool is running it").Wait(time.Second) // the reading can arrive between the footer and the body of one frame
		op.Lacks("R resume").Press("p").Sees("running · following", "Create temporary pool", "by "+running.Now().By)
		op.Press("R").Sees("is being run by " + running.Now().By).Wait(time.Minute).Lacks("is being run by").Press("b").Sees("is being run by " + running.Now().By)
		op.Resize(160, 50).Sees("Workloads", "Standard_D4s_v5 → Standard_D8s_v5").SeesRow("shop/web", "9/9").FitsAnySize().Resize(80, 24)
		colleague.Pause(running.ID)
		op.Sees("■ paused", "paused on request", " of 12: ", "Resume it with R").Press("b").Sees("Roll back the rotation")
		apply(op).Sees(done)
		assertPools(t, world, "Standard_D4s_v5", "")
	})
}

func TestAColleaguesUpgradeIsFollowed(t *testing.T) {
	tell(t, manifest.MinAvailable("shop/web", 9), func(_ *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("p").Sees("No operation is running on pool apps")
		world.Main().Change("apps", estate.Props{"orchestratorVersion": "1.33.5"})
		op.Wait(time.Minute).Sees("Upgrading, begun 1m", "colleague@example.com", "0 of 3 nodes")
		op.Press("p").Sees("Obstacle", "shop/web").FitsAnySize()
		world.Main().Apply(manifest.MinAvailable("shop/web", 3))
		op.Sees("1 of 3 nodes upgraded").Lacks("Obstacle")
		world.AssertNoWrites()
	})
}

func TestAReportIsShownWithItsAge(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		operator.New(t, world).Start(toLargerNodes)
		op.Sees("akspool is running it").Press("p").Resize(160, 50).Sees("ago: waiting for").Lacks("Waits for")
		world.Inject(sim.Fault{API: sim.Kube, Method: http.MethodGet, Path: "/leases/", Delay: time.Minute})
		age := func(of string) int {
			seconds, _ := strconv.Atoi(regexp.MustCompile(of + ` (\d+)s ago`).FindStringSubmatch(op.Frame())[1])
			return seconds
		}
		report, advanced := age("last report"), age("last advanced")
		op.Wait(6*time.Second).Resize(160, 50)
		if age("last report") < report+5 || age("last advanced")-advanced != age("last report")-report {
			t.Errorf("the ages were %ds and %ds, six seconds before\n%s", report, advanced, op.Frame())
		}
		ago := fmt.Sprintf(" %ds ago", age("last report"))
		op.SeesRow("Steps", "as reported"+ago).SeesRow("Reported", ago+": waiting for")
	})
}

func TestARotationThatEndsWhileAzureIsDownIsNotShownAsPaused(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		running := operator.New(t, world).Start(toLargerNodes)
		op.Sees("akspool is running it").Press("p").Sees("running · following")
		running.Ends(ops.RunDone)
		lift := world.Inject(sim.Fault{Method: http.MethodGet, Status: http.StatusServiceUnavailable})
		op.Sees("unknown until Azure can be read").Lacks("paused", "Resume it")
		lift()
		op.Sees("ended · following", "3 x Standard_D8s_v5").Lacks("paused")
	})
}
