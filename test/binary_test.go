//go:build unix

// Package test runs the built binary against `akspool sim`, over TLS on loopback.
package test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	// What the binary is made of, so that a change there discards go test's cached result.
	_ "akspool/ui/simulator"
)

// awaitTimeout is for a loaded machine. No test waits this long unless it fails.
const awaitTimeout = 3 * time.Minute

var binary string

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are cores. The command line still has the last word.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	dir, err := os.MkdirTemp("", "akspool-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "akspool")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "..").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, output))
	}
	m.Run()
}

func eventually(t *testing.T, what string, holds func() bool, seen func() string) {
	t.Helper()
	for deadline := time.Now().Add(awaitTimeout); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s:\n%s", what, seen())
		}
	}
}

// machine is an operator's computer: an empty home, no program on its PATH, and only the given variables.
type machine struct {
	t    *testing.T
	home string
	env  []string
}

func newMachine(t *testing.T, env ...string) *machine {
	for _, source := range []string{"../main.go", "../simulator.go"} {
		_, _ = os.Stat(source) // as the blank imports, for what cannot be imported
	}
	home := t.TempDir()
	return &machine{t, home, append([]string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + home, "TERM=xterm-256color"}, env...)}
}

func (m *machine) command(line string) *exec.Cmd {
	cmd := exec.Command(binary, strings.Fields(line)...)
	cmd.Env = m.env
	return cmd
}

// process is a running akspool.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	out, err transcript
	ended    chan struct{}
}

func (m *machine) start(line string) *process {
	p := &process{t: m.t, cmd: m.command(line)}
	p.cmd.Stdout, p.cmd.Stderr = &p.out, &p.err
	p.supervise(p.cmd.Start())
	return p
}

// supervise sees to it that the process does not outlive the test.
func (p *process) supervise(started error) {
	if started != nil {
		p.t.Fatal(started)
	}
	p.ended = make(chan struct{})
	go func() {
		_ = p.cmd.Wait() // exits reads the code
		close(p.ended)
	}()
	p.t.Cleanup(func() {
		_ = p.cmd.Process.Kill() // it has usually ended
		<-p.ended
	})
}

func (p *process) String() string { return fmt.Sprintf("%v\n%s%s", p.cmd.Args[1:], &p.out, &p.err) }

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// reaches waits for something that the process has to be running for.
func (p *process) reaches(what string, holds func() bool) {
	p.t.Helper()
	eventually(p.t, what, func() bool { return holds() || p.hasEnded() }, p.String)
	if p.hasEnded() {
		p.t.Fatalf("ended while waiting for %s: %s", what, p)
	}
}

func (p *process) signal(s os.Signal) *process {
	p.t.Helper()
	if err := p.cmd.Process.Signal(s); err != nil {
		p.t.Fatalf("%v: %s", err, p)
	}
	return p
}

// killed is the exit code of a process that a signal ended.
const killed = -1

func (p *process) exits(code int) *process {
	p.t.Helper()
	eventually(p.t, "the exit", p.hasEnded, p.String)
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("exit %d, want %d: %s", got, code, p)
	}
	return p
}

func (p *process) says(texts ...string) *process {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.out.String()+p.err.String(), text) {
			p.t.Errorf("the output lacks %q: %s", text, p)
		}
	}
	return p
}

// transcript can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
