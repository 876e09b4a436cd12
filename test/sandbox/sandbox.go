//go:build unix

// Package sandbox runs akspool and third-party programs in an empty home from which they reach loopback alone.
package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const commandTimeout = 10 * time.Minute // of one command, on a busy machine

// Main builds akspool, puts its path in binary, and runs the tests.
func Main(m *testing.M, binary *string) {
	dir, err := os.MkdirTemp("", "akspool-sandbox")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	*binary = filepath.Join(dir, "akspool")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", *binary, "akspool").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building akspool: %v\n%s", err, out))
	}
	m.Run()
}

// Box is a folder and an environment. Its methods fail the test on an error.
type Box struct {
	*testing.T
	Dir string
	Env map[string]string
}

// New makes an empty box. The caller adds the simulator's variables to Env.
func New(t *testing.T) *Box {
	// Whatever is not for loopback goes to this proxy, and no further.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		t.Errorf("a program tried to reach %s", req.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	b := &Box{T: t, Dir: t.TempDir()}
	b.Env = map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": b.Dir, "LANG": "C.UTF-8",
		"HTTPS_PROXY": proxy.URL, "HTTP_PROXY": proxy.URL, "NO_PROXY": "127.0.0.1",
	}
	return b
}

// Must fails the test on an error.
func (b *Box) Must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// Write makes a file, and its folder.
func (b *Box) Write(name, content string) {
	b.Helper()
	path := filepath.Join(b.Dir, name)
	b.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	b.Must(os.WriteFile(path, []byte(content), 0o600))
}

// Read is empty for a file that is not there.
func (b *Box) Read(name string) string {
	content, _ := os.ReadFile(filepath.Join(b.Dir, name))
	return string(content)
}

// Await polls until done.
func (b *Box) Await(what string, done func() bool) {
	b.Helper()
	for deadline := time.Now().Add(commandTimeout); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Command is a program in the box, not yet started.
func (b *Box) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = b.Dir, time.Second
	for name, value := range b.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Background starts a program, which lives until kill is called or the test ends.
func (b *Box) Background(program string, args ...string) (kill func()) {
	b.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	cmd := b.Command(ctx, program, args...)
	cmd.Stderr = b.Output()
	// OpenTofu's provider is a child process, which has to die with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	b.Must(cmd.Start())
	kill = func() {
		cancel()
		_ = cmd.Wait() // says that it was killed
	}
	b.Cleanup(kill)
	return kill
}

// Simulate starts the simulator, and adds its variables to Env.
func (b *Box) Simulate(binary string, flags ...string) {
	b.Helper()
	b.Background(binary, append([]string{"sim", "--dir", "sim"}, flags...)...)
	b.Await("the simulator is ready", func() bool { return b.Read("sim/env") != "" })
	for entry := range strings.SplitSeq(b.Run("sh", "-c", ". sim/env && env -0"), "\x00") {
		if name, value, _ := strings.Cut(entry, "="); name != "" && b.Env[name] == "" {
			b.Env[name] = value
		}
	}
}

// Result is how a program ended.
type Result struct {
	Out, Errors string
	Code        int
}

// Try runs a program to its end. One that is missing fails the test.
func (b *Box) Try(program string, args ...string) Result {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), commandTimeout)
	defer cancel()
	var out, errors bytes.Buffer
	cmd := b.Command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &out, &errors
	if err := cmd.Run(); cmd.ProcessState == nil {
		b.Fatalf("%v; .ci/run installs the programs that these tests need", err)
	}
	return Result{out.String(), errors.String(), cmd.ProcessState.ExitCode()}
}

// Run is the output of a program that has to succeed.
func (b *Box) Run(program string, args ...string) string {
	b.Helper()
	got := b.Try(program, args...)
	if got.Code != 0 {
		b.Fatalf("%s %q exited with %d:\n%s%s", filepath.Base(program), args, got.Code, got.Out, got.Errors)
	}
	return got.Out
}
