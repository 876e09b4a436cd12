package sizing

import (
	"strings"
	"testing"

	"akspool/ops"
)

func TestASizeOfASeriesKeepsTheVCPUs(t *testing.T) {
	var sizes ops.Sizes
	for name, shape := range map[string][3]int{ // vCPUs, usable vCPUs, GiB
		"D8s_v3": {8, 8, 32}, "DS3_v2": {4, 4, 14}, "DS12_v2": {4, 4, 28}, "E8-4s_v3": {8, 4, 64}, "E4s_v3": {4, 4, 32}, "D2s_v3": {2, 2, 8},
		"D4s_v5": {4, 4, 16}, "D8s_v5": {8, 8, 32}, "D8_v5": {8, 8, 32}, "D8ds_v5": {8, 8, 32}, "D8as_v5": {8, 8, 32}, "D8ps_v6": {8, 8, 32},
		"E4s_v5": {4, 4, 32}, "E8s_v5": {8, 8, 64}, "E8-4s_v5": {8, 4, 64}, "E16-4s_v5": {16, 4, 128}, "E4-2s_v5": {4, 2, 32}, "NC8as_T4_v3": {8, 8, 56},
	} {
		sizes = append(sizes, ops.Size{Name: "Standard_" + name, VCPUs: shape[0], UsableVCPUs: shape[1], MemoryGiB: float64(shape[2])})
	}
	for _, c := range [][3]string{
		{"D8s_v3", "Dsv5", "D8s_v5"}, {"d8S_V3", "dsv5", "D8s_v5"}, {"D8s_v3", "Ds_v5", "D8s_v5"}, {"D8s_v3", "Standard_Dsv5", "D8s_v5"},
		{"D8s_v3", "Dv5", "D8_v5"}, {"D8s_v3", "Ddsv5", "D8ds_v5"}, {"D8s_v3", "Dasv5", "D8as_v5"}, {"D8s_v3", "Dpsv6", "D8ps_v6"},
		{"D8s_v3", "Esv5", "E8s_v5"}, {"D8s_v3", "NCasT4_v3", "NC8as_T4_v3"}, {"DS3_v2", "Dsv5", "D4s_v5"},
		{"D4s_v5", "DSv2", "DS3_v2"}, {"E4s_v3", "DSv2", "DS12_v2"}, {"DS12_v2", "DSv2", "DS12_v2"},
		{"E8-4s_v3", "Esv5", "E8-4s_v5"}, {"E8-4s_v3", "Dsv5", "D4s_v5"}, {"E4s_v3", "Esv5", "E4s_v5"},
		{"D2s_v3", "Esv5", "has no size with 2 vCPUs"}, {"D1_v2", "Dsv5", "no longer lists Standard_D1_v2"}, {"D8s_v3", "_", "no VM series"},
	} {
		size, err := InSeries(sizes, c[1], "Standard_"+c[0])
		if size.Name != "Standard_"+c[2] && (err == nil || !strings.Contains(err.Error(), c[2])) {
			t.Errorf("%s in %s: got %q, %v; want %s", c[0], c[1], size.Name, err, c[2])
		}
	}
}
