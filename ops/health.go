package ops

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops/errs"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Level is how well a cluster or a pool is. A higher one is worse.
type Level int

const (
	Healthy Level = iota
	// HealthUnknown means that something could not be read, and that the rest shows no fault.
	HealthUnknown
	// Degraded means that there is a fault, but that no pod is known to be kept from running.
	Degraded
	// Failing means that pods cannot run, or that Azure has given up on an operation.
	Failing
)

func (l Level) String() string { return [...]string{"healthy", "unknown", "degraded", "failing"}[l] }

func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// Level of a broken state. It is lower for Canceled, which someone has asked for.
func (s State) Level() Level {
	if s == Failed {
		return Failing
	}
	return Degraded
}

// Health is a level with its reason in a few words. A healthy pool can have a reason too, such as "at maximum".
type Health struct {
	Level  Level  `json:"health"`
	Reason string `json:"healthReason,omitempty"`
}

// Fault is something to know about a pool or, if Pool is empty, about the cluster.
type Fault struct {
	Pool string
	Via  string // the other pool of a rotation
	Health
}

func (f Fault) String() string {
	if f.Pool == "" {
		return f.Reason
	}
	return f.Pool + ": " + f.Reason
}

// Signs are what a look at a cluster's nodes and Pending pods has shown.
type Signs struct {
	Faults []Fault
	Tally
	Pools   map[string]Tally // a pod counts for every pool whose new node would admit it
	Running []string         // the pools whose rotation somebody is running
	// Doubtful means that a full diagnosis may find a cause, even if there is no fault here.
	Doubtful bool
}

// FleetSigns are the latest signs of each cluster that has been looked at.
type FleetSigns struct{ ByKey map[string]Reading[*Signs] }

// Of is still loading for any other cluster. f may be nil.
func (f *FleetSigns) Of(id ClusterID) Reading[*Signs] { return f.OfKey(id.Key()) }

// OfKey is Of for a caller that has kept the cluster's Key.
func (f *FleetSigns) OfKey(key string) Reading[*Signs] {
	if f == nil {
		return Reading[*Signs]{}
	}
	return f.ByKey[key]
}

// Tally counts the Ready nodes, and the pods that the scheduler cannot place.
type Tally struct{ Ready, Pending int }

// BusyTooLong is well above the recorded durations of every operation but an upgrade.
const BusyTooLong = 30 * time.Minute

// Attention lists the problems that Azure alone shows, worst first, in a few words each.
func (c Cluster) Attention(now time.Time) []string {
	return seq.Map(c.azureFaults(nil, now), func(f Fault) string { return strings.TrimSpace(f.Pool + " " + f.Reason) })
}

func (c Cluster) azureFaults(running []string, now time.Time) []Fault {
	var broken, slow, unfinished, remarks []Fault
	if c.State.Broken() {
		broken = append(broken, Fault{Health: Health{c.State.Level(), "cluster " + string(c.State)}})
	}
	if c.Partial {
		broken = append(broken, Fault{Health: Health{HealthUnknown, "pools unknown"}})
	}
	busyFor := func(pool, subject string, state State) {
		if since, seen := c.BusySince[pool]; seen && state.Busy() && now.Sub(since) > BusyTooLong {
			slow = append(slow, Fault{Pool: pool, Health: Health{Degraded, fmt.Sprintf("%s%s for %s", subject, state, txt.Brief(now.Sub(since)))}})
		}
	}
	busyFor("", "cluster ", c.State)
	for _, p := range c.Pools {
		busyFor(p.Name, "", p.State)
		switch bounds := p.Range(); {
		case p.State.Broken():
			broken = append(broken, Fault{Pool: p.Name, Health: Health{p.State.Level(), string(p.State)}})
		case bounds.On && p.Count >= bounds.Max && bounds.Min < bounds.Max && !p.Claimed:
			remarks = append(remarks, Fault{Pool: p.Name, Health: Health{Healthy, "at maximum"}})
		}
		if _, err := p.Intent(); err != nil {
			unfinished = append(unfinished, Fault{Pool: p.Name, Health: Health{Degraded, "has unreadable rotation tags"}})
		}
	}
	for _, r := range c.Rotations() {
		health := Health{Degraded, r.Goal.Noun() + " unfinished"}
		if slices.Contains(running, r.Pool) {
			health = Health{Healthy, r.Goal.Noun() + " running"}
		}
		unfinished = append(unfinished, Fault{r.Pool, r.Via, health})
	}
	if minor := Minor(c.Version); lifecycle.Unsupported(minor, now) {
		remarks = append(remarks, Fault{Health: Health{Healthy, minor + " is out of support"}})
	}
	return slices.Concat(broken, slow, unfinished, remarks)
}

// signsLast is above the longest time between two routine looks at a cluster.
const signsLast = 5 * time.Minute

// Faults join what Azure and Kubernetes show, worst first. Kubernetes is a fault of its own until it has been read.
func (c Cluster) Faults(signs Reading[*Signs], now time.Time) []Fault {
	var faults []Fault
	var running []string
	switch {
	case c.Stopped:
		faults = []Fault{{Health: Health{HealthUnknown, "stopped"}}}
	case signs.Known() && now.Sub(signs.At) > signsLast:
		faults = []Fault{{Health: Health{HealthUnknown, "last looked at " + txt.Brief(now.Sub(signs.At).Truncate(time.Minute)) + " ago"}}}
	case signs.Known():
		faults, running = slices.Clone(signs.Value.Faults), signs.Value.Running
	default:
		faults = []Fault{{Health: unread(signs.Err)}}
	}
	faults = append(faults, c.azureFaults(running, now)...)
	for _, p := range c.Pools {
		if p.State.Busy() {
			faults = append(faults, Fault{Pool: p.Name, Health: Health{Healthy, string(p.State)}})
		}
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return int(b.Level - a.Level) })
	return faults
}

// NotLookedAt is the health of what has yet to be read from Kubernetes.
var NotLookedAt = Health{HealthUnknown, "not looked at yet"}

func unread(err *errs.Error) Health {
	switch {
	case err == nil:
		return NotLookedAt
	case err.Kind == errs.SignIn:
		return Health{HealthUnknown, "Kubernetes needs a sign-in"}
	case err.Kind == errs.Forbidden:
		return Health{HealthUnknown, "no right to read Kubernetes"}
	}
	return Health{HealthUnknown, "Kubernetes unreachable"}
}

// ClusterHealth is the worst of a cluster's Faults, with a count of the others that are more than remarks.
func ClusterHealth(faults []Fault) Health {
	if len(faults) == 0 {
		return Health{}
	}
	health := Health{faults[0].Level, faults[0].String()}
	if others := seq.Count(faults[1:], func(f Fault) bool { return f.Level >= Degraded }); others > 0 {
		health.Reason += fmt.Sprintf(" (+%d)", others)
	}
	return health
}

// PoolHealth is the worst of a cluster's Faults that concern one pool. What is unknown of the cluster is unknown of its pools.
func PoolHealth(faults []Fault, pool string) Health {
	fault, _ := seq.Find(faults, func(f Fault) bool { return f.Pool == pool || f.Via == pool || f.Pool == "" && f.Level == HealthUnknown })
	return fault.Health
}
