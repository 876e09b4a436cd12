package engine_test

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/doctor"
	"akspool/ops/engine"
	"akspool/ops/facts"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

// The simulator's prices of a D4s_v5 and of its disk of 128 GiB, for a month.
const (
	d4Monthly  = 0.23 * 730
	p10Monthly = 21.53
)

func withPricedPool(t *testing.T, pool estate.Props, test func(*testing.T, *simtest.World, *operator.Operator), tweaks ...func(*wire.Settings)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, estate.Of("", pool).With(estate.TakesWindows))
		test(t, w, operator.New(t, w, tweaks...))
	})
}

func changeOfApps(kind ops.ChangeKind, edits ...props.Edit) ops.Change {
	return ops.Change{Kind: kind, Pool: "apps", Edits: edits}
}

func toSize(size string) props.Edit { return props.Set(props.VMSize, "Standard_"+size) }

func isAbout(m ops.Money, want float64) bool { return m.Known && math.Abs(m.Amount-want) < 0.005 }

func TestEveryPlanHasItsCost(t *testing.T) {
	fixed, count := estate.Pool("apps", "D4s_v5", 3), func(n int) props.Edit { return props.Set(props.Count, n) }
	renamed := changeOfApps(ops.Rotate, toSize("d8S_v5"))
	renamed.NewName = "large"
	for name, c := range map[string]struct {
		pool   estate.Props
		change ops.Change
		// These count in D4s_v5 and their disks.
		from, to, most, overlap, disks float64
	}{
		"scale out":  {fixed, changeOfApps(ops.Scale, count(5)), 3, 5, 5, 0, 5},
		"scale in":   {fixed, changeOfApps(ops.Scale, count(1)), 3, 1, 1, 0, 1},
		"deallocate": {fixed.With(estate.Props{"scaleDownMode": "Deallocate"}), changeOfApps(ops.Scale, count(1)), 3, 1, 1, 0, 3},
		"no change":  {fixed, changeOfApps(ops.Scale, count(3)), 3, 3, 3, 0, 3},
		"autoscale":  {fixed, changeOfApps(ops.SetAutoscaler, ops.Autoscaler{On: true, Min: 1, Max: 9}.Edits()...), 3, 3, 9, 0, 3},
		"label":      {fixed, changeOfApps(ops.Update, props.Set(props.Labels, map[string]string{"a": "b"})), 3, 3, 3, 0, 3},
		"reimage":    {fixed, changeOfApps(ops.Update, props.Set(props.OSSKU, "AzureLinux")), 3, 3, 3, 1, 3},
		"rotate":     {fixed, changeOfApps(ops.Rotate, toSize("D8s_v5")), 3, 6, 6, 6, 3},
		"rename":     {fixed, renamed, 3, 6, 6, 3, 3},
		"stop":       {fixed, changeOfApps(ops.Stop), 3, 0, 0, 0, 0},
		"delete":     {fixed, changeOfApps(ops.Delete), 3, 0, 0, 0, 0},
		"add":        {fixed, ops.Change{Kind: ops.Add, Pool: "more", Edits: props.Edits{toSize("D4s_v5"), count(2)}}, 0, 2, 2, 0, 2},
	} {
		withPricedPool(t, c.pool, func(t *testing.T, _ *simtest.World, o *operator.Operator) {
			p := o.Plan(c.change)
			got, hours := p.Cost, time.Duration(p.Estimate()).Hours()
			if !isAbout(got.From, c.from*d4Monthly) || !isAbout(got.To, c.to*d4Monthly) || !isAbout(got.After.Max, c.most*d4Monthly) ||
				!isAbout(got.OneOff, c.overlap*0.23*hours) || !isAbout(got.After.Disks, c.disks*p10Monthly) ||
				got.Currency != "USD" || !got.Illustrative || got.Reason != "" {
				t.Errorf("%s: %+v", name, got)
			}
		})
	}
}

func TestTheCostOfAStartIsUnknown(t *testing.T) {
	withPricedPool(t, estate.Pool("apps", "D4s_v5", 3), func(t *testing.T, _ *simtest.World, o *operator.Operator) {
		o.Does(ops.Change{Kind: ops.Stop, Pool: "apps", Drain: ops.DrainOptions{None: true}})
		if got := o.Plan(changeOfApps(ops.Start)).Cost; !isAbout(got.From, 0) || got.To.Known || !strings.Contains(got.Reason, "stopped pool") {
			t.Errorf("%+v", got)
		}
		if records, _ := o.History(journal.Query{}); len(records) != 1 || !isAbout(records[0].Cost.From, 3*d4Monthly) {
			t.Errorf("the history has %+v", records)
		}
	})
}

func TestAnUnfinishedRotationIsBilledForBothPools(t *testing.T) {
	withPricedPool(t, estate.Pool("apps", "D4s_v5", 3), func(t *testing.T, _ *simtest.World, o *operator.Operator) {
		held := changeOfApps(ops.Rotate, toSize("D8s_v5"))
		held.NewName, held.Drain.Hold = "large", true
		o.Start(held).Ends(ops.RunPaused)
		for kind, to := range map[ops.ChangeKind]float64{ops.Resume: 6, ops.Rollback: 3} {
			if got := o.Plan(changeOfApps(kind)).Cost; !isAbout(got.From, 9*d4Monthly) || !isAbout(got.To, to*d4Monthly) || got.OneOff.Amount <= 0 {
				t.Errorf("%s: %+v", kind, got)
			}
		}
	})
}

func TestOnlyARiseThatWasNotAskedForIsAWarning(t *testing.T) {
	fixed, count := estate.Pool("apps", "D4s_v5", 3), func(n int) props.Edit { return props.Set(props.Count, n) }
	rotate := func(edits ...props.Edit) ops.Change { return changeOfApps(ops.Rotate, edits...) }
	profiles := func(items ...string) ops.Change {
		return changeOfApps(ops.ScaleProfiles, props.VMScale.SetItems(items))
	}
	for name, c := range map[string]struct {
		pool   estate.Props
		change ops.Change
		warns  string
	}{
		"twice the size":          {fixed, rotate(toSize("D8s_v5")), "its VMs would cost $1,007 a month instead of $504 (+100%)"},
		"twice the size, counted": {fixed, rotate(toSize("D8s_v5"), count(3)), "(+100%)"},
		"more memory":             {fixed, rotate(toSize("E4s_v5")), "(+35%)"},
		"a GPU":                   {fixed, rotate(toSize("NC4as_T4_v3")), "more expensive"},
		"huge disks":              {fixed, rotate(props.Set(props.DiskSize, 2048)), "its VMs and disks would cost"},
		"no more Spot":            {fixed.With(estate.Spot), rotate(props.Set(props.Priority, "Regular")), "more expensive"},
		"an empty pool":           {estate.Pool("apps", "D4s_v5", 0, estate.Autoscaled(0, 5)), rotate(toSize("D16s_v5")), "autoscaler's maximum"},
		"the next generation":     {fixed, rotate(toSize("D4s_v6")), ""},
		"half as many":            {estate.Pool("apps", "D4s_v5", 6), rotate(toSize("D8s_v5"), count(3)), ""},
		"more nodes by rotation":  {fixed, rotate(toSize("D4s_v6"), count(9)), ""},
		"more nodes":              {fixed, changeOfApps(ops.Scale, count(9)), ""},
		"more of one profile":     {estate.MixedPool("apps"), profiles("Standard_D2s_v5=2", "Standard_D4s_v5=6"), ""},
	} {
		withPricedPool(t, c.pool, func(t *testing.T, _ *simtest.World, o *operator.Operator) {
			p := o.Plan(c.change)
			said := seq.Filter(p.Findings, func(f ops.Finding) bool { return strings.Contains(f.Message, "would cost") })
			if len(p.Steps) == 0 || len(said) != min(1, len(c.warns)) || c.warns != "" && (said[0].Severity != ops.Warning || !strings.Contains(said[0].Message, c.warns)) {
				t.Errorf("%s: %+v", name, p.Findings)
			}
		})
	}
}

func TestLatePricesNeitherDelayNorSpoilAnApproval(t *testing.T) {
	for _, wait := range []time.Duration{0, time.Minute} { // whether they arrive before the apply
		withPricedPool(t, estate.Pool("apps", "D4s_v5", 3), func(t *testing.T, w *simtest.World, o *operator.Operator) {
			w.Inject(sim.Fault{Path: "/api/retail/prices", Delay: 10 * time.Second})
			began := time.Now()
			shown := o.Plan(changeOfApps(ops.Rotate, toSize("E4s_v5")))
			took := time.Since(began)
			if took >= time.Second || len(shown.Pending)+len(shown.Findings) > 0 || shown.Cost.Loading {
				t.Errorf("after %s: %+v", took, shown)
			}
			stored, _ := json.Marshal(approval.Of(shown, ""))
			if !strings.Contains(string(stored), `"cost":{"currency":"USD","from":null,"to":null,"oneOff":null`) {
				t.Errorf("%s", stored)
			}
			var approved approval.Approval
			if err := json.Unmarshal(stored, &approved); err != nil {
				t.Fatal(err)
			}
			time.Sleep(wait)
			began = time.Now()
			o.Plan(shown.Change)
			id, err := o.Apply(t.Context(), approved)
			if err != nil || time.Since(began) >= facts.PricesWait {
				t.Fatalf("%v after %s", err, time.Since(began))
			}
			if run := o.Follow(id, nil); run.State != ops.RunDone || run.Plan.Cost.To.Known != (wait > 0) {
				t.Errorf("%s, with %+v", run.State, run.Plan.Cost)
			}
		})
	}
}

func priceProbe(t *testing.T, o *operator.Operator) doctor.Probe {
	probes, _ := o.Doctor(t.Context(), estate.Name)
	probe, _ := seq.Find(probes, func(p doctor.Probe) bool { return p.Check == "prices" })
	return probe
}

func TestTheDoctorDoesNotWaitForADeadPriceList(t *testing.T) {
	withPricedPool(t, estate.Pool("apps", "D4s_v5", 3), func(t *testing.T, w *simtest.World, o *operator.Operator) {
		w.Inject(sim.Fault{API: sim.Prices, Delay: time.Hour})
		began := time.Now()
		probe := priceProbe(t, o)
		if o.Close(); probe.Health != doctor.Unproven || time.Since(began) > time.Second {
			t.Errorf("%+v after %s", probe, time.Since(began))
		}
	})
}

// The simulator's transport takes a request for any host, so one for Azure's own list would show in its log.
func TestWhenPricesAreAskedOfAzure(t *testing.T) {
	for name, c := range map[string]struct {
		tweak  func(*wire.Settings)
		reason string
	}{
		"another ARM": {func(s *wire.Settings) { s.Prices.Endpoint = "" }, "no prices endpoint"},
		"off":         {func(s *wire.Settings) { s.Prices.Off = true }, "switched off"},
		"China":       {func(s *wire.Settings) { s.Prices.Endpoint, s.ARMEndpoint, s.Cloud = "", "", "china" }, "China"},
		"public":      {func(s *wire.Settings) { s.Prices.Endpoint, s.ARMEndpoint = "", "" }, ""},
	} {
		withPricedPool(t, estate.Pool("apps", "D4s_v5", 3), func(t *testing.T, w *simtest.World, o *operator.Operator) {
			prices := engine.Read(t.Context(), o.Engine, facts.Prices, ops.Cluster{Location: "West Europe"}, "standard_d4s_v5")
			asked := w.Calls(http.MethodGet, "/api/retail/prices")
			if c.reason == "" {
				if !prices.Known() || slices.ContainsFunc(asked, func(r sim.Request) bool { return r.API != sim.Prices || r.Header.Get("Authorization") != "" }) {
					t.Errorf("%s: %v, %+v", name, prices.Err, asked)
				}
			} else if prices.Err == nil || !strings.Contains(prices.Err.Message, c.reason) || len(w.Requests()) > 0 {
				t.Errorf("%s: %v, %+v", name, prices.Err, w.Requests())
			}
		}, c.tweak)
	}
}

func TestEverySizeOfTheSimulatorHasItsPrices(t *testing.T) {
	withPricedPool(t, estate.Pool("apps", "L8as_v3", 1), func(t *testing.T, _ *simtest.World, o *operator.Operator) {
		prices := engine.Read(t.Context(), o.Engine, facts.Prices, o.Cluster(), "").Value
		sizes := engine.Read(t.Context(), o.Engine, facts.Sizes, o.Cluster(), "").Value
		for _, size := range sizes {
			if r := prices.VMs[strings.ToLower(size.Name)]; r.Linux == 0 || r.LinuxSpot > r.Linux/5 || !size.Arm64 && r.Windows <= r.Linux {
				t.Errorf("%s: %+v", size.Name, r)
			}
		}
		if len(sizes) < 100 || len(prices.Disks) != 16 {
			t.Errorf("%d sizes, and the disks %v", len(sizes), prices.Disks)
		}
	})
}
