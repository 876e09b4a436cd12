package rightsize

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

// way is the kind of change that leads to the candidate. A scale-in would have to switch an autoscaler off, so there it is
// a lower minimum, or a rotation if the autoscaler would not go down that far.
func (s *poolSearch) way(c *candidate) ops.ChangeKind {
	switch {
	case c.own && !s.Pool.Autoscaler.On:
		return ops.Scale
	case c.own && s.settled() <= c.count:
		return ops.SetAutoscaler
	}
	return ops.Rotate
}

// option describes the candidate, with the change that leads to it.
func (s *poolSearch) option(c *candidate) (Option, *refusal) {
	nodes, each := float64(c.count), c.packing.Node.Allocatable
	o := Option{
		Pool:        s.Pool.Name,
		Layout:      Layout{Size: c.Size.Name, Count: c.count, Spot: c.Pool.Spot, Monthly: ops.Amount(nodes * c.vm)},
		Allocatable: ops.Resources{MilliCPU: int64(c.count) * each.MilliCPU, Memory: int64(c.count) * each.Memory},
		Offer:       ops.Offer{Change: ops.Change{Kind: s.way(c), Cluster: s.set.Cluster.ID, Pool: s.Pool.Name, Edits: props.Edits{props.Set(props.Count, c.count)}}},
	}
	if s.Today.DiskMonthly.Known {
		o.DiskMonthly = ops.Amount(nodes * c.disk)
	}
	o.Saving, o.DiskSaving = s.Today.Monthly.Minus(o.Monthly), s.Today.DiskMonthly.Minus(o.DiskMonthly)
	switch change := &o.Offer.Change; change.Kind {
	case ops.Scale:
		o.Offer.Label, change.DrainFirst = fmt.Sprintf("Drain %s down to %s", s.Pool.Name, txt.Plural(c.count, "node")), true
	case ops.SetAutoscaler:
		o.Offer.Label, change.Edits = fmt.Sprintf("Lower the minimum of %s to %d", s.Pool.Name, c.count), props.Edits{props.Set(props.MinCount, c.count)}
		o.Autoscaler = ops.Autoscaler{On: true, Min: c.count, Max: s.Pool.Autoscaler.Max}
		o.note("The saving begins when the autoscaler has removed the other nodes. It keeps any whose pods it may not evict")
	default:
		refused := s.byRotation(&o, c)
		return o, refused
	}
	return o, nil
}

func (s *poolSearch) byRotation(o *Option, c *candidate) *refusal {
	o.Offer.Label = fmt.Sprintf("Rotate %s to %s", s.Pool.Name, c)
	edits := &o.Offer.Change.Edits
	if c.own {
		o.note("A lower minimum alone would not do, because the autoscaler keeps nodes that are more than half full")
	} else {
		o.Difference = sizing.Difference(s.own.Size, c.Size)
		*edits = slices.Insert(*edits, 0, props.Set(props.VMSize, c.Size.Name))
	}
	if c.Pool.Spot != s.Pool.Spot {
		other := ", regular instead of Spot"
		if c.Pool.Spot {
			other = ", Spot instead of regular"
			o.note("Azure can evict all Spot nodes at once, and their price changes")
		}
		o.Difference, *edits = strings.TrimPrefix(o.Difference+other, ", "), append(*edits, priority(c.Pool.Spot))
	}
	if s.Pool.Autoscaler.On {
		return s.setRange(o, c)
	}
	return nil
}

func (o *Option) note(format string, args ...any) {
	o.Notes = append(o.Notes, sentence(format, args...))
}
