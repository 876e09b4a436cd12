package rehearsal

import (
	"cmp"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// Outcome is how the real run would end.
type Outcome string

const (
	Done    Outcome = "done"
	Refused Outcome = "refused"
	Paused  Outcome = "paused"
	Failed  Outcome = "failed"
)

// Result is what a change did to the copy. All its times are simulated.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Message is the run's last words, and Error says why it did not finish.
	Message string      `json:"message"`
	Error   *errs.Error `json:"error,omitempty"`
	Seconds int         `json:"seconds"`
	// StoppedAt is the step at which the run paused or failed.
	StoppedAt *Stop `json:"stoppedAt,omitempty"`
	// MissingRights would refuse the real run of this login. The rehearsal had them.
	MissingRights []string `json:"missingRights,omitempty"`
	// WhatIf says what the accident did, and WhatIfSeconds how long after the start.
	WhatIf        string `json:"whatIf,omitempty"`
	WhatIfSeconds int    `json:"whatIfSeconds,omitempty"`

	Nodes  *Course    `json:"nodes"` // of the whole cluster; nil if the copy was not run
	Quotas []QuotaUse `json:"quotas"`
	Harm   []Harm     `json:"harm"`
	// Impact has every workload that lost a pod or ends short of pods. That of a blocked plan is the plan's forecast.
	Impact []ops.ObservedImpact `json:"impact"`
	// ImpactUnknown is set if the workloads could not be read, so that Impact and Harm may lack anything.
	ImpactUnknown bool `json:"impactUnknown"`
	// Unknown says in sentences what the copy cannot show.
	Unknown []string `json:"unknown"`
	Plan    ops.Plan `json:"plan"`
}

func (r Result) Took() time.Duration { return time.Duration(r.Seconds) * time.Second }

// Stop is a step of the plan on the copy.
type Stop struct {
	Step  int    `json:"step"` // from 1
	Steps int    `json:"steps"`
	Title string `json:"title"`
}

// Course is a figure over the time of a rehearsal.
type Course struct {
	Before int `json:"before"`
	Peak   int `json:"peak"`
	After  int `json:"after"`
}

func (c *Course) observe(now int) { c.Peak, c.After = max(c.Peak, now), now }

// Quota is the use of a quota at one moment, in vCPUs, by the whole subscription.
type Quota struct {
	Name  string
	Used  int
	Limit *int
	Own   int // the part of Used that is the cluster's
}

// QuotaUse is in vCPUs, and counts the whole subscription.
type QuotaUse struct {
	Name string `json:"name"`
	Course
	Limit *int `json:"limit"` // nil if the quota could not be read. The use is then only the cluster's

	elsewhere int
}

// Harm is an entry of the simulator's own account.
type Harm struct {
	Time    time.Time `json:"-"`
	Seconds int       `json:"seconds"` // after the start
	Kind    string    `json:"kind"`
	Object  string    `json:"object"`
	Detail  string    `json:"detail,omitempty"`
}

func (r *Result) observe(nodes int, quotas []Quota) {
	first := r.Nodes == nil
	if first {
		r.Nodes, r.Quotas = &Course{Before: nodes}, []QuotaUse{}
	}
	r.Nodes.observe(nodes)
	for _, q := range quotas {
		if !slices.ContainsFunc(r.Quotas, func(u QuotaUse) bool { return u.Name == q.Name }) {
			use := QuotaUse{Name: q.Name, Limit: q.Limit, elsewhere: q.Used - q.Own}
			if use.Before = use.elsewhere; first {
				use.Before = q.Used
			}
			r.Quotas = append(r.Quotas, use)
		}
	}
	for i, use := range r.Quotas {
		now, _ := seq.Find(quotas, func(q Quota) bool { return q.Name == use.Name })
		r.Quotas[i].observe(use.elsewhere + now.Own)
	}
}

func (r *Result) end(run ops.Run) {
	r.Message, r.Seconds = run.Outcome, seconds(run.Ended.Sub(run.Started))
	if run.State != ops.RunDone {
		// Whatever the run advises is about the copy, and would be wrong to do to the real cluster.
		r.Error = &errs.Error{Message: cmp.Or(run.Err, &errs.Error{Message: run.Outcome}).Message}
	}
	switch {
	case run.State == ops.RunDone:
		r.Outcome = Done
	case run.State == ops.RunPaused:
		r.Outcome = Paused
	case run.Err != nil && run.Err.Kind == errs.Refused:
		r.Outcome = Refused
	default:
		r.Outcome = Failed
	}
	if at := run.Current(); at >= 0 {
		r.StoppedAt = &Stop{at + 1, len(run.Steps), run.Steps[at].Title}
	}
}

func refusedRun(err error) ops.Run {
	return ops.Run{State: ops.RunFailed, Outcome: errs.From(err).Message, Err: errs.Errorf(errs.Refused, "%s", errs.From(err).Message)}
}

// refused is the result of a change that the real cluster would not start.
func refused(plan ops.Plan, err *errs.Error) Result {
	r := Result{Plan: plan, ImpactUnknown: plan.ImpactUnknown, Quotas: []QuotaUse{}, Harm: []Harm{}, Impact: []ops.ObservedImpact{}, Unknown: []string{}}
	r.end(refusedRun(err))
	r.Error = err
	for _, i := range plan.Impact {
		r.Impact = append(r.Impact, ops.ObservedImpact{Impact: i, Planned: i.Effect, LowestReady: i.ReadyBefore, ReadyAfter: i.ReadyBefore})
	}
	return r
}
