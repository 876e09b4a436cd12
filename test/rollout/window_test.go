package rollout_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/window"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

// The stories begin at midnight on Saturday, 1 January 2000.
func maintained() []estate.Cluster {
	return []estate.Cluster{
		site("a1").Maintained(arm.NodeOSSchedule, "Saturday", "01:00", 4).Maintained(arm.ReleaseSchedule, "Saturday", "00:00", 24),
		site("b1").Maintained(arm.UpgradeSchedule, "Saturday", "06:00", 4),
	}
}

func TestEachClusterWaitsForItsOwnWindowAndTheTypedHours(t *testing.T) {
	tell(t, maintained(), growing, rollout.Strategy{Maintenance: window.Auto, Window: "03:00-09:00 Europe/Berlin"}, func(s *story) {
		s.poll = time.Minute
		s.apply(rollout.Options{}).Ends(ops.RunDone)
		for target, hour := range map[string]int{"a1/apps": 2, "b1/apps": 6} {
			if late := s.began(target).Sub(time.Date(2000, time.January, 1, hour, 0, 0, 0, time.UTC)); late < 0 || late > time.Minute {
				s.Errorf("%s began %v after its window opened", target, late)
			}
		}
		s.finished(0)
	})
}

func TestThePlanJudgesTheWindows(t *testing.T) {
	tell(t, maintained(), rotating, rollout.Strategy{}, func(s *story) {
		for strategy, want := range map[rollout.Strategy][]string{
			{Window: "00:00-12:00 UTC"}:                              nil,
			{Window: "Mon 22:00-06:00 Europe/Berlin"}:                {"warning a1, b1: the window next opens on Mon 3 Jan 2000 at 22:00 CET, in 2d"},
			{Window: "00:00-00:05 UTC"}:                              {"warning a1/apps, b1/apps: the change takes longer than the window, which is open for 5m"},
			{Maintenance: "default"}:                                 {"blocker b1: there is no maintenance configuration default"},
			{Maintenance: window.Auto, Window: "Sat 07:00-8:00 UTC"}: {"blocker a1: the window \"Sat 07:00-8:00 UTC\" and the maintenance window", "warning b1: the window next opens on Sat 1 Jan 2000 at 07:00 UTC"},
		} {
			strategy.MaxParallel = 1
			s.plans(strategy)
			got := seq.Map(s.plan.Findings, func(f ops.Finding) string { return string(f.Severity) + " " + f.Message })
			if !slices.EqualFunc(got, want, strings.HasPrefix) {
				s.Errorf("%+v: got %q, want %q", strategy, got, want)
			}
		}
	})
}

func TestAWindowThatCannotBeReadIsNotOpen(t *testing.T) {
	tell(t, maintained(), growing, rollout.Strategy{Maintenance: window.Auto}, func(s *story) {
		s.Azure.Set(func(settings *arm.Settings) { settings.Maintenance = settings.Maintenance[:2] })
		s.refuses(s.operator(), rollout.Options{}, errs.Refused, "cluster b1: there is no maintenance configuration")

		s.Inject(sim.Fault{Path: "/maintenanceConfigurations", Status: http.StatusForbidden})
		if _, err := s.operator().StartRollout(s.Context(), s.plan, rollout.Options{}); !errs.Is(err, errs.Forbidden) {
			s.Errorf("got %v", err)
		}
		if s.plans(*s.plan.Strategy); !s.plan.Blocked() {
			s.Errorf("the plan has only %+v", s.plan.Findings)
		}
	})
}

func TestAJobRefusesItsOwnPoolBeforeTheFirstWave(t *testing.T) {
	tell(t, []estate.Cluster{site("a1"), site("b1", "apps", "tools")}, rotating, rollout.Strategy{}, func(s *story) {
		self := ops.Self{Node: s.Cluster("b1").Machines("tools")[0].Name}
		inJob := func(w *wire.Settings) { w.Engine.Self = self }
		s.refuses(s.operator(inJob), rollout.Options{}, errs.Refused, "b1/tools", "akspool itself runs on node "+self.Node)

		request := rollout.Request{Change: s.goal.change, Select: "tools", Strategy: *s.plan.Strategy}
		if p, err := s.operator(inJob).PlanRollout(s.Context(), request, nil); err != nil || !p.Blocked() {
			s.Errorf("planned in the Job, the rollout is not blocked: %v", err)
		}
		s.spared = []string{"b1/tools"}
		s.operator(inJob).Rolls(s.plan, rollout.Options{Exclude: s.spared}).Ends(ops.RunDone)
		s.finished(0)
	})
}
