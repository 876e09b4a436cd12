package plan

import (
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
)

// measure computes the footprint of the affected pools before the change, at its peak and after it.
func (d *draft) measure() {
	var sizes ops.Sizes
	if slices.Contains(d.op.Needs, facts.AnySource(facts.Sizes)) {
		sizes = d.Sizes()
	}
	known := true
	for i, pools := range d.States {
		var f ops.Footprint
		for _, p := range d.Touched(pools) {
			known = addPool(&f, p, sizes) && known
		}
		if i == 0 {
			d.Plan.Before = f
		}
		peak := &d.Plan.Peak
		peak.Nodes, peak.VCPUs, peak.MemoryGiB = max(peak.Nodes, f.Nodes), max(peak.VCPUs, f.VCPUs), max(peak.MemoryGiB, f.MemoryGiB)
		d.Plan.After = f
	}
	for _, f := range []*ops.Footprint{&d.Plan.Before, &d.Plan.Peak, &d.Plan.After} {
		if f.SizeKnown = known; !known {
			*f = ops.Footprint{Nodes: f.Nodes}
		}
	}
}

func addPool(f *ops.Footprint, p ops.Pool, sizes ops.Sizes) (known bool) {
	known = true
	for _, part := range p.Sizes() {
		size, listed := sizes.Find(part.Size)
		known = known && listed
		f.Nodes += part.Count
		f.VCPUs += part.Count * size.VCPUs
		f.MemoryGiB += float64(part.Count) * size.MemoryGiB
	}
	return known
}
