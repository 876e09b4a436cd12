package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

// catalogue is the region's VM sizes. A form starts to load them as it opens, so that its picker seldom waits.
type catalogue struct {
	ops.Reading[[]ops.SizeOption]
	pool     string // whose pods NodesNeeded is about
	complete bool
	absent   map[string][]string // for a rollout: the other regions that do not offer a size
	stop     context.CancelFunc
	arrived  func() // tells the open picker
}

func (f *form) loadSizes(pool string) {
	c := &f.sizes
	if c.stop != nil {
		if c.pool == pool {
			return
		}
		c.stop()
	}
	c.pool, c.complete = pool, false
	engine, cluster := f.ctx.Engine, f.cluster
	c.stop = f.ctx.Go(f, func(ctx context.Context, post func(func())) {
		show := func(sizes ops.Reading[[]ops.SizeOption], complete bool) {
			sizes.Value = slices.SortedFunc(slices.Values(sizes.Value), sizing.ComparableFirst)
			post(func() {
				if c.Reading, c.complete = sizes, complete; c.arrived != nil {
					c.arrived()
				}
			})
		}
		show(engine.SizeOptions(ctx, cluster, pool, func(sizes ops.Reading[[]ops.SizeOption]) { show(sizes, false) }), true)
	})
}

// compareRegions finds the sizes of the form's cluster that another cluster of the rollout cannot have.
func (f *form) compareRegions() {
	engine, first := f.ctx.Engine, f.cluster
	clusters := seq.Filter(seq.Map(f.many.clusters, f.ctx.Cluster), func(c *ops.Cluster) bool { return c != nil })
	places := seq.Group(clusters, func(c *ops.Cluster) string { return c.ID.Subscription + "/" + c.Location })
	f.sizes.absent = map[string][]string{}
	for _, place := range places[1:] {
		f.ctx.Go(f, func(ctx context.Context, post func(func())) {
			here, there := engine.SizeOptions(ctx, first, "", nil), engine.SizeOptions(ctx, *place[0], "", nil)
			lacking := seq.Filter(here.Value, func(size ops.SizeOption) bool {
				return there.Known() && !slices.ContainsFunc(there.Value, func(o ops.SizeOption) bool { return o.Name == size.Name && !o.Restricted })
			})
			post(func() {
				for _, size := range lacking {
					f.sizes.absent[size.Name] = seq.Distinct(append(f.sizes.absent[size.Name], place[0].Location))
				}
			})
		})
	}
}

// sizeRow is the VM size, which is chosen in the picker. pool names the pool whose pods the new size has to hold.
func (f *form) sizeRow(spec props.Spec, pool func() string) *row {
	r := fieldRow(props.VMSize, spec)
	r.help = "Type to search the sizes on offer in " + f.cluster.Location + ", with their quota and the nodes needed."
	r.open = func(typed string) {
		f.loadSizes(pool())
		openPicker(f, r, typed)
	}
	r.aside = func() string {
		at := slices.IndexFunc(f.sizes.Value, func(o ops.SizeOption) bool { return strings.EqualFold(o.Name, r.text) })
		if at < 0 {
			return ""
		}
		return shape(f.sizes.Value[at].Size)
	}
	f.loadSizes(cmp.Or(pool(), f.seed.Like))
	return r
}

func shape(s ops.Size) string {
	text := fmt.Sprintf("%s · %g GiB", txt.Plural(cmp.Or(s.UsableVCPUs, s.VCPUs), "vCPU"), s.MemoryGiB)
	if s.GPUs > 0 {
		text += " · " + txt.Plural(s.GPUs, "GPU")
	}
	return text
}
