package doctor

import (
	"fmt"

	"akspool/ops/errs"
)

// Health is the result of one of the doctor's probes.
type Health string

// The results.
const (
	Healthy  Health = "ok"
	Limited  Health = "limited" // some features are lost
	Broken   Health = "failed"  // nothing works
	Unproven Health = "unknown" // the probe could not run
)

// Probe is one thing that the doctor looked at.
type Probe struct {
	Subject string `json:"subject"` // "login", a subscription's name, or a cluster's GROUP/NAME
	Check   string `json:"check"`
	Health  Health `json:"status"`
	Detail  string `json:"detail"`
	Costs   string `json:"costs,omitempty"` // the features that the gap takes away
	Fix     string `json:"fix,omitempty"`
}

func healthy(subject, check, format string, args ...any) Probe {
	return Probe{Subject: subject, Check: check, Health: Healthy, Detail: fmt.Sprintf(format, args...)}
}

func gap(subject, check string, health Health, costs string, err error) Probe {
	failure := errs.From(err)
	return Probe{Subject: subject, Check: check, Health: health, Detail: failure.Summary(), Costs: costs, Fix: failure.Fix}
}

// healthOf tells a refusal from a probe that got no answer.
func healthOf(err error) Health {
	if errs.Is(err, errs.Transient) {
		return Unproven
	}
	return Limited
}
