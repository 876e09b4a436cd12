package cli

import (
	"context"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/facts"
)

// capacityCells are null for a size that no catalogue has. The first two are of one node of vmSize.
type capacityCells struct {
	VCPUs          *int     `json:"vcpus"`
	MemoryGiB      *float64 `json:"memoryGiB"`
	TotalVCPUs     *int     `json:"totalVcpus"`
	TotalMemoryGiB *float64 `json:"totalMemoryGiB"`
}

// addDetails fills in what only JSON shows. It reads a region's catalogue only for a size that it has not met yet, because
// each is megabytes long and a size is the same everywhere.
func (a *app) addDetails(ctx context.Context, e *engine.Engine, rows []poolRow) {
	if !a.json() {
		return
	}
	known, asked := map[string]ops.Size{}, map[string]bool{}
	unknown := func(part ops.SizeCount) bool { return known[strings.ToLower(part.Size)].Name == "" }
	var failed bool
	for i := range rows {
		r := &rows[i]
		r.Tags = r.pool.OwnTags()
		parts := r.pool.Sizes()
		if !failed && !asked[r.Location] && slices.ContainsFunc(parts, unknown) {
			asked[r.Location] = true
			sizes := engine.Read(ctx, e, facts.Sizes, *r.cluster, "")
			if failed = sizes.Err != nil; failed {
				a.warn("the vCPUs and memory of the pools are unknown: " + sizes.Err.Error())
			}
			for _, size := range sizes.Value {
				known[strings.ToLower(size.Name)] = size
			}
		}
		if size := known[strings.ToLower(r.Size)]; size.Name != "" {
			r.VCPUs, r.MemoryGiB = new(size.VCPUs), new(size.MemoryGiB)
		}
		if !slices.ContainsFunc(parts, unknown) {
			r.TotalVCPUs, r.TotalMemoryGiB = new(0), new(0.0)
			for _, part := range parts {
				size := known[strings.ToLower(part.Size)]
				*r.TotalVCPUs += part.Count * size.VCPUs
				*r.TotalMemoryGiB += float64(part.Count) * size.MemoryGiB
			}
		}
	}
}
