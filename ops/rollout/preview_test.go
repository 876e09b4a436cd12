package rollout

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
)

func TestAChangeInAFewWords(t *testing.T) {
	for want, diffs := range map[string][]props.Diff{
		"Labels -tier=web +tier=api":            {{Field: props.Labels.Path, From: "team=shop,tier=web", To: "team=shop,tier=api"}},
		"Node image 202612.03.0 -> 202612.24.0": {{Field: props.Image.Path, From: "AKSUbuntu-2404-202612.03.0", To: "AKSUbuntu-2404-202612.24.0"}},
		"Autoscaler on -> off":                  {{Field: props.Autoscale.Path, From: "true", To: "false"}, {Field: props.MinCount.Path, From: "1"}},
		"name apps -> next":                     {{Field: "name", From: "apps", To: "next"}},
	} {
		if got := MemberOf(ops.Plan{Diffs: diffs}, 1).ChangeWords(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTotalsFollowTheScheduleAndLeaveOutUnknownPrices(t *testing.T) {
	member := func(wave int, cluster string, minutes int, rise ops.Money) Member {
		return MemberOf(ops.Plan{
			Change: ops.Change{Cluster: ops.ClusterID{Name: cluster}}, Steps: []ops.Step{{Estimate: ops.Duration(time.Duration(minutes) * time.Minute)}},
			Cost: ops.Cost{PriceTerms: ops.PriceTerms{Currency: "USD"}, From: ops.Amount(100), To: rise.Plus(ops.Amount(100))},
		}, wave)
	}
	// Wave 3 takes 25 minutes: b's pools follow each other, and d starts when c has ended.
	totals := Plan{Strategy: &Strategy{MaxParallel: 2, Soak: ops.Duration(time.Hour)}, Members: []Member{
		member(1, "a", 10, ops.Amount(50)),
		member(3, "b", 10, ops.Amount(-10)), member(3, "b", 10, ops.Money{}), member(3, "c", 15, ops.Amount(0)), member(3, "d", 10, ops.Amount(5)),
	}}.Totals()
	if totals.TimeWords() != "1h35m" || totals.CostWords() != "+$45" || totals.Unpriced != 1 {
		t.Errorf("got %s, %s and %d without a price", totals.TimeWords(), totals.CostWords(), totals.Unpriced)
	}
}
