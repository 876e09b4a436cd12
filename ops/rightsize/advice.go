// Package rightsize finds the cheapest VM size and node count on which a pool's pods fit. It does no I/O.
package rightsize

import (
	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/sizing"
)

// Request says which pools to search for, and what may change besides their size and count.
type Request struct {
	Pool string // empty for every pool of the cluster
	Allow
	// MinSaving is the share of the pool's cost, with its OS disks, that an option has to save. See DefaultMinSaving.
	MinSaving float64
}

// DefaultMinSaving keeps a pool from being rotated for a trifle.
const DefaultMinSaving = 0.05

// Allow widens the search.
type Allow = sizing.Allow

// Report is the advice for some pools of a cluster.
type Report struct {
	Terms ops.PriceTerms
	Pools []Advice
	// Pending names the facts that are still being read, such as "the quota". Until it is empty, no pool has options.
	Pending []string
}

// Advice is the result of the search for one pool.
type Advice struct {
	Pool  ops.Pool
	Today Layout
	// Requests are those of the pods on the pool's nodes, DaemonSets included, and of the Pending pods that wait for it.
	Requests    ops.Resources
	Allocatable ops.Resources // of its nodes together
	Pods        int           // that make these requests
	// History is the pool's past use, and Sample that of its nodes now. Each is loading, known, or has an error.
	History ops.Reading[ops.UsageHistory]
	Sample  ops.Reading[ops.Resources]
	Options []Option // the recommended one first
	// WhyNone is set if the search has ended without an option. It is one or more sentences.
	WhyNone string
	// Err is set, besides WhyNone, if the search could not be made, so that there may well be a cheaper layout.
	Err   *errs.Error
	Notes []string // sentences about what the search assumed
}

// Layout is a number of nodes of one size, with its cost for a month.
type Layout struct {
	Size        string         `json:"vmSize"` // today's lists them all, if a VirtualMachines pool has several
	Count       int            `json:"count"`
	Autoscaler  ops.Autoscaler `json:"autoscaler,omitzero"`
	Spot        bool           `json:"spot,omitempty"`
	Monthly     ops.Money      `json:"monthly"` // of the VMs
	DiskMonthly ops.Money      `json:"diskMonthly"`
}

// Total is the cost of the VMs and their OS disks, by which options are ranked.
func (l Layout) Total() ops.Money { return l.Monthly.Plus(l.DiskMonthly) }

// Option is a cheaper layout that holds the pool's pods.
type Option struct {
	Pool string `json:"pool"`
	Layout
	Saving     ops.Money `json:"saving"`     // today's Monthly minus this one
	DiskSaving ops.Money `json:"diskSaving"` // below zero if the OS disks cost more
	Binds      Limit     `json:"binds"`
	// Allocatable is what the nodes offer to pods together.
	Allocatable ops.Resources `json:"-"`
	// Difference says how its nodes differ from today's, and is empty for today's size.
	Difference string `json:"difference,omitempty"`
	// Notes are sentences about this option, such as the consents that its plan will ask for.
	Notes   []string  `json:"notes,omitempty"`
	Offer   ops.Offer `json:"-"`
	Command string    `json:"command"` // of the offer
}

// Limit is what keeps an option from having one node fewer. The values appear in JSON.
type Limit string

const (
	CPU          Limit = "cpu"
	Memory       Limit = "memory"
	PodCount     Limit = "pods"
	GPUs         Limit = "gpu" // or another extended resource
	Storage      Limit = "ephemeral-storage"
	Disks        Limit = "disks"
	HostPorts    Limit = "host-ports"
	AntiAffinity Limit = "anti-affinity"
	Affinity     Limit = "affinity"
	Spread       Limit = "spread"
	Zones        Limit = "zones"
	Minimum      Limit = "minimum"
	PeakCPU      Limit = "peak-cpu"
	PeakMemory   Limit = "peak-memory"
)

var limitWords = map[Limit]string{
	CPU: "CPU", PodCount: "pod count", GPUs: "GPUs", Storage: "ephemeral storage", Disks: "disk slots", HostPorts: "host ports",
	Minimum: "minimum count", PeakCPU: "peak CPU use", PeakMemory: "peak memory use",
}

// Words name the limit in a table or a sentence.
func (l Limit) Words() string {
	if words, differs := limitWords[l]; differs {
		return words
	}
	return string(l)
}
