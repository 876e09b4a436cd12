package sizing_test

import (
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/sizing"
)

func TestWhichSizesAPoolMayChangeTo(t *testing.T) {
	size := func(name string, vCPUs, gpus, localGiB int) ops.Size {
		return ops.Size{Name: "Standard_" + name, VCPUs: vCPUs, UsableVCPUs: vCPUs, MemoryGiB: 4 * float64(vCPUs), GPUs: gpus, LocalGiB: localGiB}
	}
	d16, wholeA10 := size("D16ds_v5", 16, 0, 600), size("NV36ads_A10_v5", 36, 1, 0)
	for _, c := range []struct {
		from, to  ops.Size
		allow     sizing.Allow
		objection string
	}{
		{d16, size("D2ds_v5", 2, 0, 75), sizing.Allow{}, ""},
		{d16, size("D96ds_v5", 96, 0, 3600), sizing.Allow{}, ""},
		{d16, size("D2s_v5", 2, 0, 0), sizing.Allow{}, "lacks the local disk"},
		{d16, size("F1ads_v7", 1, 0, 50), sizing.Allow{}, "too small"},
		{d16, size("L8s_v3", 8, 0, 1900), sizing.Allow{}, "another kind of workload"},
		{d16, size("NC4as_T4_v3", 4, 1, 176), sizing.Allow{OtherGPU: true}, "has a GPU"},
		{d16, ops.Size{Name: "Basic_A3", UsableVCPUs: 4, MemoryGiB: 7}, sizing.Allow{Retiring: true}, "does not know"},
		{size("L16s_v3", 16, 0, 3800), size("L8s_v3", 8, 0, 1900), sizing.Allow{}, "lacks the local disk"},
		{wholeA10, size("NV6ads_A10_v5", 6, 1, 0), sizing.Allow{}, "smaller part of a GPU"},
		{wholeA10, size("NV72ads_A10_v5", 72, 2, 0), sizing.Allow{}, ""},
		{wholeA10, size("NC4as_T4_v3", 4, 1, 0), sizing.Allow{}, "another model"},
		{wholeA10, size("NC4as_T4_v3", 4, 1, 0), sizing.Allow{OtherGPU: true}, ""},
		{wholeA10, size("D4s_v5", 4, 0, 0), sizing.Allow{OtherGPU: true}, "0 GPUs"},
	} {
		got := sizing.Need{Pool: ops.NewPool(ops.ClusterID{}, "apps", "{}"), Size: c.from}.ObjectionAtAnyCount(c.to, c.allow, time.Now())
		if !strings.Contains(got, c.objection) || (got == "") != (c.objection == "") {
			t.Errorf("from %s to %s with %+v: the objection is %q", c.from.Name, c.to.Name, c.allow, got)
		}
	}
}
