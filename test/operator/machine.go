package operator

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"akspool/sim"
)

// Machine is the operator's way to the network. Once it has died nothing more leaves it, as after kill -9.
type Machine struct {
	// Witness, if set before the first request, sees each write just before it arrives.
	Witness func(*http.Request)

	network http.RoundTripper
	onDeath func()

	mu         sync.Mutex
	writes     int
	fatal      int // the number of the write at which it dies; 0 for none
	arrives    bool
	dead       bool
	suspension suspension
	wakes      time.Time // zero until it has been suspended
}

// suspension is a suspension at one write.
type suspension struct {
	at      int // the number of the write; 0 for none
	arrives bool
	lasts   time.Duration
}

var errDead = errors.New("the machine has died")

// DieAt has the machine die at its nth write, counting from 1: before it leaves, or after it arrives.
func (m *Machine) DieAt(n int, arrives bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fatal, m.arrives = n, arrives
}

// Die kills the machine now.
func (m *Machine) Die() {
	defer m.onDeath()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dead = true
}

func (m *Machine) Dead() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.dead
}

// SuspendAt holds all of the machine's traffic for d at its nth write, counting from 1: before it leaves, or after it
// arrives. Then it goes on, as after SIGSTOP and SIGCONT. Timers run meanwhile, as a goroutine cannot be stopped.
func (m *Machine) SuspendAt(n int, arrives bool, d time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.suspension = suspension{n, arrives, d}
}

// Writes is the number of the machine's last write.
func (m *Machine) Writes() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.writes
}

// Suspended reports whether the machine's traffic is being held.
func (m *Machine) Suspended() bool { return m.untilAwake() > 0 }

func (m *Machine) untilAwake() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Until(m.wakes)
}

// hold heeds no context, since a stopped process notices nothing until it wakes.
func (m *Machine) hold() { time.Sleep(m.untilAwake()) }

func (m *Machine) suspend(d time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.wakes = time.Now().Add(d)
}

// carry takes a request there and its answer back, with a nap on one of the two ways if it has a length.
func (m *Machine) carry(r *http.Request, n suspension) (*http.Response, error) {
	if n.lasts > 0 && !n.arrives {
		m.suspend(n.lasts)
		m.hold()
	}
	answer, err := m.deliver(r)
	if n.lasts > 0 && n.arrives {
		m.suspend(n.lasts)
	}
	m.hold()
	if err == nil {
		answer.Body = heldBody{answer.Body, m}
	}
	return answer, err
}

func (m *Machine) deliver(r *http.Request) (*http.Response, error) {
	if m.Witness != nil && counts(r) {
		m.Witness(r)
	}
	return m.network.RoundTrip(r)
}

// heldBody keeps a watch from delivering to a suspended machine.
type heldBody struct {
	io.ReadCloser
	machine *Machine
}

func (b heldBody) Read(p []byte) (int, error) {
	defer b.machine.hold()
	return b.ReadCloser.Read(p)
}

func (m *Machine) RoundTrip(r *http.Request) (*http.Response, error) {
	m.hold()
	m.mu.Lock()
	var due suspension
	wasDead := m.dead
	if !wasDead && counts(r) {
		m.writes++
		m.dead = m.writes == m.fatal
		if m.writes == m.suspension.at {
			due = m.suspension
		}
	}
	dies, arrives := m.dead && !wasDead, m.arrives
	m.mu.Unlock()
	switch {
	case wasDead:
		return nil, errDead
	case !dies:
		return m.carry(r, due)
	}
	defer m.onDeath()
	if arrives {
		if answer, err := m.deliver(r); err == nil {
			answer.Body.Close()
		}
	}
	return nil, errDead
}

// counts leaves out the renewals of a Lease, which are all alike and come every few seconds.
func counts(r *http.Request) bool {
	renewal := strings.Contains(r.URL.Path, "/leases/") && r.Method != http.MethodDelete
	return !renewal && !strings.Contains(r.URL.Path, "/oauth2/") && sim.Request{Method: r.Method, Path: r.URL.Path}.Writes()
}
