package cost

import (
	"encoding/json"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/props"
)

var (
	testPrices = ops.Prices{
		VMs: map[string]ops.Rates{
			"standard_d4s_v5": {Linux: 1, Windows: 2, LinuxSpot: 0.1, WindowsSpot: 0.2}, "standard_d16s_v5": {Linux: 4},
			"standard_d4ds_v5": {Linux: 1}, "standard_d4_v3": {Linux: 1}, "standard_ds3_v2": {Linux: 1},
		},
		Disks: map[string]float64{"P4": 4, "P10": 10, "P15": 15, "P20": 20, "E10": 5},
	}
	testSizes = ops.Sizes{{Name: "Standard_D4s_v5", VCPUs: 4}, {Name: "Standard_D16s_v5", VCPUs: 16}, {Name: "Standard_D4ds_v5", VCPUs: 4, EphemeralGiB: 150}}
)

// poolWith has two D4s_v5 with managed disks of 128 GiB, unless its members say otherwise.
func poolWith(members string) ops.Pool {
	spec := map[string]any{"vmSize": "Standard_D4s_v5", "count": 2, "osDiskType": "Managed", "osDiskSizeGB": 128}
	if err := json.Unmarshal([]byte("{"+members+"}"), &spec); err != nil {
		panic(err)
	}
	data, _ := json.Marshal(spec)
	return ops.NewPool(ops.ClusterID{}, "apps", props.Spec(data))
}

func figures(b ops.Bill) string {
	data, _ := json.Marshal([]ops.Money{b.Monthly, b.Min, b.Max, b.Disks})
	return strings.Trim(string(data), "[]")
}

func TestAPoolsBill(t *testing.T) {
	const leftToAzure = `"osDiskType":null,"osDiskSizeGB":0,`
	for members, want := range map[string]string{ // the VMs, at the minimum, at the maximum, and the disks
		`"vmSize":"standard_d4S_V5"`:                                             "1460,1460,1460,20",
		`"osType":"Windows"`:                                                     "2920,2920,2920,20",
		`"scaleSetPriority":"Spot"`:                                              "146,146,146,20",
		`"osType":"Windows","scaleSetPriority":"Spot"`:                           "292,292,292,20",
		`"enableAutoScaling":true,"minCount":3,"maxCount":5`:                     "1460,2190,3650,20",
		`"count":0,"enableAutoScaling":true,"maxCount":1`:                        "0,0,730,0",
		`"powerState":{"code":"Stopped"}`:                                        "0,0,0,0",
		`"powerState":{"code":"Stopped"},"scaleDownMode":"Deallocate"`:           "0,0,0,null",
		`"vmSize":"Standard_X9s"`:                                                "null,null,null,20",
		`"vmSize":"Standard_D16s_v5","scaleSetPriority":"Spot"`:                  "null,null,null,20",
		`"osDiskType":"Ephemeral"`:                                               "1460,1460,1460,0",
		`"osDiskSizeGB":30`:                                                      "1460,1460,1460,8",
		`"osDiskSizeGB":129`:                                                     "1460,1460,1460,30",
		`"osDiskSizeGB":2048`:                                                    "1460,1460,1460,null",
		`"vmSize":"Standard_D4_v3"`:                                              "1460,1460,1460,10",
		`"vmSize":"Standard_DS3_v2"`:                                             "1460,1460,1460,20",
		leftToAzure + `"vmSize":"Standard_D16s_v5"`:                              "5840,5840,5840,40",
		leftToAzure + `"vmSize":"Standard_D4ds_v5"`:                              "1460,1460,1460,0",
		leftToAzure + `"vmSize":"Standard_D4_v3"`:                                "1460,1460,1460,null",
		leftToAzure + `"vmSize":"Standard_D4ds_v5","scaleDownMode":"Deallocate"`: "1460,1460,1460,20",
		`"type":"VirtualMachines","virtualMachinesProfile":{"scale":{"manual":[{"size":"Standard_D4s_v5","count":1}],
			"autoscale":[{"size":"Standard_D16s_v5","minCount":1,"maxCount":2}]}}`: "3650,3650,6570,20",
	} {
		pricer, pool := For(ops.Cluster{}, testPrices, testSizes), poolWith(members)
		if bill := pricer.Pool(pool); figures(bill) != want || pricer.VMs(pool) != bill.Monthly {
			t.Errorf("%s: got %s and %v, not %s", members, figures(bill), pricer.VMs(pool), want)
		}
	}
}

func TestAClustersBill(t *testing.T) {
	pools := []ops.Pool{poolWith(`"osType":"Windows"`), poolWith(`"osDiskType":"Ephemeral"`)}
	discounted := testPrices
	discounted.Discount = 0.5
	for want, pricer := range map[string]Pricer{
		"4380,4380,4380,20":   For(ops.Cluster{}, testPrices, nil),
		"2920,2920,2920,20":   For(ops.Cluster{HybridBenefit: true}, testPrices, nil),
		"2190,2190,2190,10":   For(ops.Cluster{}, discounted, nil),
		"0,0,0,0":             For(ops.Cluster{Stopped: true}, testPrices, nil),
		"null,null,null,null": For(ops.Cluster{Stopped: true}, ops.Prices{}, nil),
	} {
		if got := figures(pricer.Pools(pools...)); got != want {
			t.Errorf("got %s, not %s", got, want)
		}
	}
}

func TestAmountsInWords(t *testing.T) {
	for want, got := range map[string]string{
		"$1,234,567.89":                       Format(ops.Amount(1234567.891), "USD"),
		"-€999.50":                            Format(ops.Amount(-999.5), "EUR"),
		"CHF 1,000":                           Whole(ops.Amount(999.6), "CHF"),
		"$0.40":                               Whole(ops.Amount(0.4), "USD"),
		"$0.192":                              Rate(ops.Amount(0.192), "USD"),
		"+$140":                               Signed(Whole, ops.Amount(140.2), "USD"),
		"$0.00":                               Signed(Format, ops.Amount(-1e-9), "USD"),
		"unknown":                             Signed(Format, ops.Money{}, "USD"),
		"illustrative list prices less 12.5%": Basis(ops.PriceTerms{Discount: 0.125, Illustrative: true}),
		"$10.00 -> unknown a month":           Change(ops.Amount(10), ops.Money{}, "USD"),
	} {
		if got != want {
			t.Errorf("got %s, not %s", got, want)
		}
	}
}
