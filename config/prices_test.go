package config

import (
	"math"
	"strings"
	"testing"
)

func TestPriceSettings(t *testing.T) {
	cfg, err := load(t, "prices: off\ncurrency: gbp\npricesEndpoint: http://127.0.0.1:8080\n", "AKSPOOL_CURRENCY", " eur ")
	if want := (Prices{Off: true, Endpoint: "http://127.0.0.1:8080", Currency: "EUR"}); err != nil || cfg.Prices != want {
		t.Errorf("got %+v, %v", cfg.Prices, err)
	}
	for text, want := range map[string]float64{"15%": 0.15, "15": 0.15, "0.15": 0.15, ".15": 0.15, "12,5 %": 0.125, "12,5\u00a0%": 0.125, "0.5%": 0.005, "1%": 0.01, "0": 0} {
		if cfg, err := load(t, "discount: "+text+"\n"); err != nil || math.Abs(cfg.Prices.Discount-want) > 1e-12 {
			t.Errorf("%s is %v, %v", text, cfg.Prices.Discount, err)
		}
	}
}

func TestBadPriceSettingsAreExplained(t *testing.T) {
	for line, want := range map[string]string{
		"discount: 1":                              "could mean 1% or 100%",
		"discount: 100%":                           "leaves no price",
		"discount: -15%":                           "without a sign",
		"discount: NaN":                            "not a discount",
		"currency: euro":                           "three-letter code",
		"currency: XYZ":                            "not a currency",
		"prices: sometimes":                        "not true or false",
		"pricesEndpoint: http://prices.example":    "starts with https://",
		"pricesEndpoint: 127.0.0.1:80":             "starts with https://",
		"pricesEndpoint: https://u:hunter2@a.test": "has a login",
	} {
		if _, err := load(t, line+"\n"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", line, err)
		}
	}
}
