//go:build unix

package test

import (
	"bufio"
	"os"
	"syscall"
	"testing"
)

// pausedCleanly checks that the run ended by itself, and that it gave its Lease back.
func (s *simulator) pausedCleanly(operator *machine) {
	s.t.Helper()
	operator.start("history").exits(0).says("paused")
	operator.start("rotation list -o json").exits(0).says(`"running": false`)
}

func TestAClosedPipePausesARotation(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	sim.holdDrains()
	operator := sim.machine()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	rotation := &process{t: t, cmd: operator.command("rotate shop" + toLargerNodes)}
	rotation.cmd.Stdout, rotation.cmd.Stderr = writer, &rotation.err
	rotation.supervise(rotation.cmd.Start())
	writer.Close()
	bufio.NewScanner(reader).Scan()
	reader.Close()
	rotation.exits(4).says("akspool rotation resume rg-shop/shop apps")
	sim.pausedCleanly(operator)
}

func TestAClosedTerminalPausesARotation(t *testing.T) {
	t.Parallel()
	for name, begin := range map[string]func(*machine) *terminal{
		"command": func(m *machine) *terminal { return m.open("rotate shop" + toLargerNodes) },
		"UI": func(m *machine) *terminal {
			return m.open("shop").sees("apps", "2/2").press(down).sees("▌ apps").startRotation()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := startSimulator(t)
			held, _ := sim.holdDrains()
			operator := sim.machine()
			term := begin(operator)
			term.reaches("the drain", held)
			term.keyboard.(*os.File).Close()
			_ = term.cmd.Process.Signal(syscall.SIGHUP) // as a shell passes it on; the process may have ended
			term.exits(4)
			sim.pausedCleanly(operator)
		})
	}
}
