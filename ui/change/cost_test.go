package change_test

import (
	"net/http"
	"testing"
	"time"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

// In the simulator a node of D4s_v5 costs $167.90 a month.

func TestFormsPriceWhatIsTyped(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("s").Sees("VMs $504 a month · illustrative list prices").Type("5").Sees("VMs $840 a month (+$336)")
		op.Press("backspace").Lacks("VMs $840", "VMs $0").Type("1").Sees("VMs $168 a month (-$336)").Type("x").Lacks("VMs $168")
		op.Press("esc", "a").Sees("VMs $504 a month · range $504 to $1,007")
		goTo(t, op, "Minimum").Type("4").Sees("VMs $672 a month (+$168) · range $672 to $1,007")
		op.Press("esc", "r").Type("d8s_v5").SeesRow("▌", "Standard_D8s_v5", "$336").Sees("For 1 VM: $336 a month, $168 less than the VMs of apps.")
		op.Resize(160, 50).SeesRow("Standard_D8s_v5", "$336", "-$168").Resize(80, 24)
		op.Press("enter").Sees("VMs $1,007 a month (+$504)").Type("2").Sees("VMs $672 a month (+$168)").FitsAnySize()
	})
}

func TestThePickerPricesThePoolThatTheFormWouldAdd(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		goTo(t, op.Press("n").Sees("VMs $504 a month"), "Priority").Press("right").Sees("VMs $93 a month")
		goTo(t, op, "VM size").Type("d4s_v5").SeesRow("▌", "Standard_D4s_v5", "$31").Sees("Linux Spot VMs for a month, at illustrative list prices", "an hour")
		op.Press("esc").Type("b4ms").SeesRow("▌", "Standard_B4ms", "unknown").Press("enter").Sees("Cost unknown")
	})
}

func TestRaisingTheMinimumShowsTheNewRange(t *testing.T) {
	story{traits: estate.Autoscaled(2, 10)}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("s").Type("8").Sees("VMs $1,343 a month (+$840) · range $1,343 to $1,679")
		op.Press("tab", "right").Sees("VMs $1,343 a month (+$840) · illustrative")
	})
}

func TestARotationsCostStaysInSight(t *testing.T) {
	inRupees := func(s *wire.Settings) { s.Prices.Currency, s.Prices.Discount = "INR", 0.15 }
	story{traits: estate.Autoscaled(2, 10), wiring: inRupees}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r").Type("d8s_v5").SeesRow("▌", "Standard_D8s_v5", "INR 24,262").Press("enter")
		op.Sees("VMs INR 72,785 a month (+INR 36,392)", "range INR 48,523 to INR 242,616", "less 15%").FitsAnySize()
		summary := []string{"VMs INR 36,392 → INR 72,785 a month (+INR 36,392)", "range INR 48,523 to INR 242,616", "overlap INR", "illustrative list prices less 15%"}
		op.Press("enter").Sees(ready).Sees(summary...).FitsAnySize().Press("end").Sees(summary...)
	})
}

func TestAPlanGoesOnWithoutPrices(t *testing.T) {
	down := sim.Settings{Faults: []sim.Fault{{API: sim.Prices, Status: http.StatusForbidden}}}
	story{settings: down}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("s").Type("5").Sees("Cost unknown").Press("enter").Sees(ready, "Cost unknown").Press("end").Sees("403").Lacks("$").Press("y").Sees(done)
	})
}

func TestAPlanSaysWhenItsPricesHaveArrivedLate(t *testing.T) {
	slow := sim.Settings{Faults: []sim.Fault{{API: sim.Prices, Delay: 5 * time.Second}}}
	story{settings: slow}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("s").Type("5").Press("enter").Sees(ready, "Cost unknown").Lacks("arrived since").Sees("arrived since: press ctrl+r")
		op.Press("ctrl+r").Sees(ready, "VMs $504 → $840 a month (+$336)")
	})
}
