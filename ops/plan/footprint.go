package plan

import (
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
)

// measure sizes the pools that the change touches.
func (d *draft) measure() {
	touched := map[string]bool{d.change.Pool: true}
	if in := d.plan.Intent; in != nil {
		touched[in.Pool], touched[in.Via] = true, true
	}
	var sizes ops.Sizes
	if slices.Contains(d.op.Needs, facts.AnySource(facts.Sizes)) {
		sizes = d.sizes()
	}
	known := true
	for i, pools := range d.states {
		var f ops.Footprint
		for _, p := range pools {
			if touched[p.Name] {
				known = addPool(&f, p, sizes) && known
			}
		}
		if i == 0 {
			d.plan.Before = f
		}
		peak := &d.plan.Peak
		peak.Nodes, peak.VCPUs, peak.MemoryGiB = max(peak.Nodes, f.Nodes), max(peak.VCPUs, f.VCPUs), max(peak.MemoryGiB, f.MemoryGiB)
		d.plan.After = f
	}
	for _, f := range []*ops.Footprint{&d.plan.Before, &d.plan.Peak, &d.plan.After} {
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
