package ops

import (
	"errors"
	"fmt"
	"time"

	"akspool/ops/txt"
)

// Runner is what a rotation's Lease says about the process that runs it. The zero value is nobody.
type Runner struct {
	Holder   string // host, process and run; empty unless it is alive
	Lost     string // a holder that let the Lease expire
	LostHere bool   // Lost ran on this computer, so a run here takes the Lease at once
	Renewed  time.Time
	Report   *Report // nil if the last holder left none, as an older akspool does not
}

// ErrTaken is the cause of an error that says that another run has the pool.
var ErrTaken = errors.New("another run has the pool")

// LeaseDuration is how long a Lease lasts unless it is renewed.
const LeaseDuration = 30 * time.Second

// LeaseName is that of the Lease for work on a pool.
func LeaseName(pool string) string { return "akspool-" + pool }

// Live reports whether somebody is running the rotation.
func (r Runner) Live() bool { return r.Holder != "" }

// Describe says whether the rotation is running, who runs it and when it last advanced, or else why it stopped.
func (r Runner) Describe(now time.Time) string {
	ago := func(at time.Time) string { return txt.Brief(now.Sub(at)) + " ago" }
	switch report := r.Report; {
	case r.Live() && report == nil:
		return fmt.Sprintf("akspool is running it, as %s, and renewed its Lease %s", r.Holder, ago(r.Renewed))
	case r.Live():
		return fmt.Sprintf("akspool is running it, as %s for %s, and it last advanced %s", r.Holder, report.By, ago(report.Advanced))
	case r.Lost != "":
		return fmt.Sprintf("its runner, %s, was killed, fell asleep or lost its connection %s", r.Lost, ago(r.Renewed))
	case report != nil:
		return fmt.Sprintf("the run of %s stopped %s: %s", report.By, ago(r.Renewed), report.Stopped)
	}
	return "no akspool process holds its Lease, and none has recorded why it stopped"
}

// A Report is the JSON in this annotation of the Lease.
const (
	ReportAnnotationKey = "akspool/progress"
	ReportVersion       = 1
)

// Report is how a runner describes its run to other operators. It is only shown: no decision depends on it.
type Report struct {
	Version  int            `json:"v"`
	Rotation string         `json:"rotation"` // its ID
	Holder   string         `json:"holder"`
	By       string         `json:"by"`
	Steps    []ReportedStep `json:"steps"`
	Fraction float64        `json:"fraction"`
	Advanced time.Time      `json:"advanced"`
	Waiting  Waiting        `json:"waiting,omitzero"`
	Stopped  string         `json:"stopped,omitempty"` // why the run paused
}

type ReportedStep struct {
	Title    string    `json:"title"`
	State    RunState  `json:"state"`
	Started  time.Time `json:"started,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`
	Detail   string    `json:"detail,omitempty"`
	NoReturn bool      `json:"noReturn,omitempty"`
}

// LeaseClaim asks for a Lease.
type LeaseClaim struct {
	Name, Holder string
	// Dead is a holder that is known to be dead, and is replaced at once.
	Dead string
	// Waiting is called before the wait for another holder's Lease to expire.
	Waiting func(holder string)
	// Report is called for every write of the Lease, and may be nil. If the last one says why the run stopped, the Lease is
	// left without a holder, and otherwise it is deleted.
	Report func() *Report
}
