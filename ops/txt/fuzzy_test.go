package txt_test

import (
	"slices"
	"strings"
	"testing"

	"akspool/ops/txt"
)

func TestFuzzyKeepsWhatHasEveryWordAndRanksIt(t *testing.T) {
	long := strings.Repeat("payments-", 7)
	names := []string{"shop-staging-weu", "shop-prod-neu", "shop-prod-weu", "shop", "Müller", long}
	for query, want := range map[string][]string{
		" ":        names,
		"shop":     {"shop", "shop-prod-neu", "shop-prod-weu", "shop-staging-weu"},
		"SPW":      {"shop-prod-weu", "shop-staging-weu"},
		"weu prod": {"shop-prod-weu"},
		"MÜL":      {"Müller"},
		long:       {long},
		"pohs":     nil,
		"shop\x00": nil,
	} {
		if got := txt.Fuzzy(query, names, func(name string) string { return name }); !slices.Equal(got, want) {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}
