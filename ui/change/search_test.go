package change

import (
	"slices"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/sizing"
)

func TestSizesAreFoundByNameOrShape(t *testing.T) {
	var all []ops.SizeOption
	for _, size := range []ops.Size{
		{Name: "Standard_NC24ads_A100_v4", VCPUs: 24, MemoryGiB: 220, GPUs: 1},
		{Name: "Standard_D8s_v3", VCPUs: 8, MemoryGiB: 32},
		{Name: "Standard_D16s_v5", VCPUs: 16, MemoryGiB: 64},
		{Name: "Standard_E8-4s_v5", VCPUs: 8, UsableVCPUs: 4, MemoryGiB: 64},
		{Name: "Standard_D8s_v5", VCPUs: 8, MemoryGiB: 32},
		{Name: "Standard_D8ps_v6", VCPUs: 8, MemoryGiB: 32, Arm64: true},
	} {
		all = append(all, ops.SizeOption{Size: size})
	}
	slices.SortFunc(all, sizing.ComparableFirst)
	for query, want := range map[string]string{
		"":                        "D8ps_v6 D8s_v5 D16s_v5 D8s_v3 E8-4s_v5 NC24ads_A100_v4",
		"stand":                   "D8ps_v6 D8s_v5 D16s_v5 D8s_v3 E8-4s_v5 NC24ads_A100_v4",
		"d8s":                     "D8s_v5 D8s_v3",
		"d8s v3":                  "D8s_v3",
		"STANDARD_d8S_V3":         "D8s_v3",
		"8cpu 32gb":               "D8ps_v6 D8s_v5 D8s_v3",
		"4cpu":                    "E8-4s_v5",
		"gpu":                     "NC24ads_A100_v4",
		"a100":                    "NC24ads_A100_v4",
		"arm":                     "D8ps_v6",
		"99999999999999999999cpu": "",
	} {
		var got []string
		for _, size := range searchSizes(all, query) {
			got = append(got, strings.TrimPrefix(size.Name, "Standard_"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q finds %v, want %s", query, got, want)
		}
	}
}
