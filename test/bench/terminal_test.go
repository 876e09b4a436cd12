//go:build bench && linux

package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
)

const (
	settling = 5 * time.Second
	idleSpan = 20 * time.Second
)

// terminal is a program on a pseudo-terminal. Its output is searched as it comes: an emulator would add its own time.
type terminal struct {
	*rig
	cmd    *exec.Cmd
	device *os.File
	began  time.Time
	quit   func()

	mu      sync.Mutex
	output  []byte
	arrived chan struct{}
}

// open starts a program without a cache, so that its first rows come from the server.
func (r *rig) open(command ...string) *terminal {
	r.Must(os.RemoveAll(r.cacheDir()))
	return r.openAgain(command...)
}

// openAgain keeps what an earlier start has cached.
func (r *rig) openAgain(command ...string) *terminal {
	ctx, cancel := context.WithCancel(r.Context())
	term := &terminal{rig: r, cmd: r.Command(ctx, command[0], command[1:]...), began: time.Now(), arrived: make(chan struct{}, 1)}
	var err error
	term.device, err = pty.StartWithSize(term.cmd, &pty.Winsize{Cols: 160, Rows: 45})
	r.Must(err)
	go func() { _, _ = io.Copy(term, term.device) }() // it ends with the program
	term.quit = sync.OnceFunc(func() {
		cancel()
		_, _ = term.cmd.Wait(), term.device.Close() // it was killed
	})
	r.Cleanup(term.quit)
	return term
}

func (term *terminal) Write(output []byte) (int, error) {
	term.mu.Lock()
	term.output = append(term.output, output...)
	term.mu.Unlock()
	select {
	case term.arrived <- struct{}{}:
	default:
	}
	return len(output), nil
}

// sees is the time from the launch until the text has been written, since the last key.
func (term *terminal) sees(text string) float64 {
	term.Helper()
	for timeout := time.After(3 * time.Minute); ; {
		term.mu.Lock()
		output := term.output
		term.mu.Unlock()
		if bytes.Contains(output, []byte(text)) {
			return since(term.began)
		}
		select {
		case <-term.arrived:
		case <-timeout:
			term.Fatalf("%s never showed %q:\n%q", term.cmd.Path, text, output[max(0, len(output)-3000):])
		}
	}
}

// firstFrame is what was written until the footer, which ends a frame.
func (term *terminal) firstFrame() string {
	term.sees("help")
	term.mu.Lock()
	defer term.mu.Unlock()
	frame, _, _ := strings.Cut(string(term.output), "help")
	return frame
}

// press is the time from a key until the text has been written.
func (term *terminal) press(key, text string) float64 {
	term.Helper()
	term.mu.Lock()
	term.output = nil
	term.mu.Unlock()
	pressed := since(term.began)
	_, err := term.device.WriteString(key)
	term.Must(err)
	return term.sees(text) - pressed
}

func (term *terminal) proc(file string) string {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", term.cmd.Process.Pid, file))
	term.Must(err)
	return string(content)
}

func (term *terminal) number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	term.Must(err)
	return value
}

// cpu is the user and system time so far, which proc(5) gives in hundredths of a second.
func (term *terminal) cpu() float64 {
	stat := term.proc("stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")"):])
	return (term.number(fields[12]) + term.number(fields[13])) / 100
}

func (term *terminal) peak() float64 {
	_, rest, _ := strings.Cut(term.proc("status"), "VmHWM:")
	return term.number(strings.Fields(rest)[0]) / 1024
}

// rest leaves the program alone, and adds what it has used.
func (term *terminal) rest(s sample) sample {
	defer term.quit()
	time.Sleep(settling)
	s[cpu] = term.cpu()
	time.Sleep(idleSpan)
	s[idle], s[memory] = (term.cpu()-s[cpu])/idleSpan.Seconds(), term.peak()
	return s
}
