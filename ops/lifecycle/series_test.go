package lifecycle

import (
	"testing"
	"time"
)

func TestASeriesIsFoundBySizeAndByQuotaFamily(t *testing.T) {
	for _, c := range []struct{ size, family, status string }{
		{"Standard_D4s_v3", "standardDSv3Family", "growth limited"},
		{"Standard_DS2_v2", "standardDSv2Family", "growth limited"},
		{"Standard_E8-4s_v3", "standardESv3Family", "growth limited"},
		{"standard_b2ms", "standardBSFamily", "growth limited"},
		{"Standard_A4m_v2", "standardAv2Family", "growth limited"},
		{"Standard_L8s_v2", "standardLSv2Family", "growth limited"},
		{"Standard_NC24rs_v3", "standardNCSv3Family", "retired"},
		{"Standard_DC4as_cc_v5", "standardDCACCV5Family", "retired"},
		{"Standard_DC4ds_v3", "standardDDCSv3Family", "retires 2029-10-31"},
		{"Standard_HB120-16rs_v2", "standardHBrsv2Family", "retires 2027-05-31"},
		{"Standard_D4s_v5", "standardDSv5Family", ""},
		{"Standard_B2s_v2", "standardBsv2Family", ""},
		{"Standard_L8s_v3", "standardLSv3Family", ""},
		{"Standard_NC4as_T4_v3", "Standard NCASv3_T4 Family", ""},
		{"", "cores", ""},
	} {
		now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		if bySize, byFamily := OfSize(c.size), OfFamily(c.family); bySize != byFamily || bySize.Status(now) != c.status {
			t.Errorf("%s is of %+v, and %s of %+v; want %q", c.size, bySize, c.family, byFamily, c.status)
		}
	}
}

func TestASeriesGetsNoQuotaFromTheDayThatItRetires(t *testing.T) {
	day, series := time.Date(2029, 10, 31, 0, 0, 0, 0, time.UTC), OfSize("Standard_DC4s_v3")
	if before, after := series.NoMoreQuota(day.Add(-time.Hour)), series.NoMoreQuota(day); before != "" || after == "" {
		t.Errorf("before it is %q, and after %q", before, after)
	}
}
