package link

import (
	"cmp"
	"math"
	"time"
)

// Usage is an entry of scenario.yaml that says what pods really use, as shares of their requests. An empty name stands for all.
type Usage struct {
	Cluster  string `yaml:"cluster"`
	Pool     string `yaml:"pool"`
	Workload string `yaml:"workload"` // as namespace/name

	CPU        float64       `yaml:"cpu"`        // in the quiet hours; default 0.3
	Memory     float64       `yaml:"memory"`     // default 0.55
	PeakCPU    float64       `yaml:"peakCPU"`    // at the daily peak; default CPU
	PeakMemory float64       `yaml:"peakMemory"` // default Memory
	PeakAgo    time.Duration `yaml:"peakAgo"`    // from the latest peak to the start; default 12h
	PeakNodes  int           `yaml:"peakNodes"`  // that came for each day's busy hours, and are gone

	History         time.Duration `yaml:"history"` // before the start; default all that Azure keeps
	NoHistory       bool          `yaml:"noHistory"`
	NoMetricsServer bool          `yaml:"noMetricsServer"`
}

// Amount is CPU and memory.
type Amount struct{ MilliCPU, Bytes float64 }

func (a Amount) Plus(b Amount) Amount { return Amount{a.MilliCPU + b.MilliCPU, a.Bytes + b.Bytes} }

// week is the height of each day's peak, from Sunday. The latest peak has the full height on any day.
var week = [7]float64{0.45, 0.85, 0.95, 0.9, 0.95, 0.8, 0.5}

// SincePeak is the time from the latest peak to the start.
func (u Usage) SincePeak() time.Duration { return cmp.Or(u.PeakAgo, 12*time.Hour) }

// Of is what pods with these requests use at some time, in a simulation that began at start.
func (u Usage) Of(requests Amount, start, when time.Time) Amount {
	latest := start.Add(-u.SincePeak()).UTC()
	days := when.Sub(latest).Hours() / 24
	level := math.Pow(math.Cos(math.Pi*days), 4)
	if day := int(math.Round(days)); day != 0 {
		level *= week[latest.AddDate(0, 0, day).Weekday()]
	}
	share := func(quiet, peak float64) float64 { return quiet + (cmp.Or(peak, quiet)-quiet)*level }
	return Amount{requests.MilliCPU * share(cmp.Or(u.CPU, 0.3), u.PeakCPU), requests.Bytes * share(cmp.Or(u.Memory, 0.55), u.PeakMemory)}
}

// Meter is a Kubernetes side that knows what its nodes use. Azure Monitor has no data on one that does not.
type Meter interface{ Loads(pool string) []Load }

// Load is the work of one Ready node. Its past is worked out from the pods that it runs now.
type Load struct {
	Node     string
	Start    time.Time // of the simulation
	Created  time.Time
	Capacity Amount
	Requests map[Usage]Amount
}

// daemons are the kubelet and the container runtime, which a node's use includes:
// https://github.com/kubernetes/kubernetes/issues/78621
var daemons = Amount{30, 200 << 20}

// At is the node's use at a time.
func (l Load) At(when time.Time) Amount {
	sum := daemons
	for usage, requests := range l.Requests {
		sum = sum.Plus(usage.Of(requests, l.Start, when))
	}
	return Amount{min(sum.MilliCPU, l.Capacity.MilliCPU), min(sum.Bytes, l.Capacity.Bytes)}
}
