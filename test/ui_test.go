//go:build unix

package test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// openApps starts the UI on the cluster shop, with the pool apps selected.
func (s *simulator) openApps() *terminal {
	s.t.Helper()
	return s.machine().open("shop").sees("apps", "2/2").press(down).sees("▌ apps")
}

// apply confirms the plan on screen, and returns to the pools when its run has ended.
func (term *terminal) apply(title string) *terminal {
	term.t.Helper()
	return term.sees("✓ Ready").press("y").finish(title)
}

func (term *terminal) finish(title string) *terminal {
	term.t.Helper()
	return term.sees(title, "✓ done").press(escape).sees("POOL", "VM SIZE")
}

// startRotation picks a larger size, and confirms by typing the pool's name.
func (term *terminal) startRotation() *terminal {
	term.t.Helper()
	term.press("r").sees("Rotate apps in shop").press("D8s_v5").sees("▌", "D8s_v5", "32").press(enter)
	term.sees("VM size", "Standard_D8s_v5").press(ctrlS).sees("Standard_D4s_v5 → Standard_D8s_v5")
	return term.sees("✓ Ready").press("y").sees("Type apps to confirm").press("apps", enter)
}

func TestTheFourOperationsInARealTerminal(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	term := sim.openApps()

	term.press("s").sees("Scale apps in shop").press(ctrlU, "3", enter).sees("2 → 3").apply("Scale apps")
	term.sees("▌ apps", "3/3")

	term.press("a").sees("Minimum").press(down, down, ctrlU, "7", enter).apply("apps")
	term.sees("▌ apps", "3", "7")

	term.startRotation().finish("Rotate apps")
	term.sees("apps", "D8s_v5", "3/3")

	term.press("n").sees("Add a pool to shop").press("extra", ctrlS).apply("extra")
	term.sees("extra", "3/3").press("q").exits(0)
	eventually(t, "the terminal to be restored", term.restored, term.screen)
	sim.endsWith("shop", "apps Standard_D8s_v5 3 3 7", "extra Standard_D4s_v5 3", systemPool)
}

func TestEndingTheUIPausesItsRotation(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	held, _ := sim.holdDrains()
	term := sim.openApps().startRotation()
	term.reaches("the drain", held)
	term.signal(syscall.SIGTERM).exits(4)
	term.sees("akspool rotation rollback rg-shop/shop apps")
	if !term.restored() {
		t.Error("the terminal is not restored")
	}
}

func TestACommandAsksOnATerminal(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	const scale = "scale shop apps --node-count 3"
	if sim.machine("NO_COLOR=1").open(scale).sees("[y/N]").styled() {
		t.Error("the plan is styled in spite of NO_COLOR")
	}
	term := sim.machine().open(scale).sees("[y/N]")
	if !term.styled() {
		t.Error("the plan is not styled")
	}
	term.press(ctrlC).exits(3)
	sim.machine().start(scale).exits(3).says("no terminal")
	if writes := sim.requests(`method=="PUT"`); len(writes) > 0 {
		t.Errorf("written without consent: %q", writes)
	}
	sim.machine().open(scale).sees("[y/N]").press("y", enter).sees("Done", "3 Ready").exits(0)
}

func TestTheDemoIgnoresTheOperatorsAzureAndKeepsNothing(t *testing.T) {
	t.Parallel()
	azure := startSimulator(t)
	operator := azure.machine("AKSPOOL_SUBSCRIPTIONS=00000000-0000-0000-0000-000000000001", "AKSPOOL_CLOUD=china")
	term := operator.open("demo").sees("DEMO").sees("shop-prod-weu")
	term.press("I").sees("▌", "quota").press(down, down, down).sees("▌", "abandoned").press(enter)
	term.sees("unfinished").press("q").exits(0)
	if asked := azure.file("requests.jsonl"); asked != "" {
		t.Errorf("the demo used the operator's Azure:\n%s", asked)
	}
	if left, _ := filepath.Glob(operator.home + "/akspool-demo*"); len(left) > 0 {
		t.Errorf("the demo left %q", left)
	}
}

func TestNoLoginNamesBothWaysOn(t *testing.T) {
	t.Parallel()
	// No request should be sent without a token. If one were, it would stay on loopback.
	operator := newMachine(t, "AKSPOOL_ARM_ENDPOINT="+startSimulator(t).env["AKSPOOL_ARM_ENDPOINT"])
	operator.start("clusters").exits(1).says("not installed", "az login", "akspool demo")

	const signedOut = "#!/bin/sh\necho \"ERROR: Please run 'az login' to setup account.\" >&2\nexit 1\n"
	if err := os.WriteFile(filepath.Join(operator.home, "az"), []byte(signedOut), 0o700); err != nil {
		t.Fatal(err)
	}
	operator.start("scale shop apps --node-count 1 --yes").exits(1).says("has no login", "az login", "akspool demo")
	operator.open("").sees("az login").sees("akspool demo").press("q").exits(0)
}
