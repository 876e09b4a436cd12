package retail

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"akspool/ops"
)

func recorded(t *testing.T, name string) gjson.Result {
	t.Helper()
	data, err := os.ReadFile("../../../shared/recorded/" + name + ".json")
	if err != nil {
		t.Skip("the recordings of Azure are not beside the repository")
	}
	return gjson.ParseBytes(data)
}

// recordedRows undoes the wrappers of the projects that saved the rows.
func recordedRows(t *testing.T, name string) (rows []row) {
	t.Helper()
	doc := recorded(t, "more/retail-prices-"+name)
	for _, wrapper := range []string{"Items", "items"} {
		if doc.Get(wrapper).Exists() {
			doc = doc.Get(wrapper)
		}
	}
	for _, item := range doc.ForEach {
		r := row{Type: payAsYouGo}
		if err := json.Unmarshal([]byte(item.Raw), &r); err != nil {
			t.Fatal(err)
		}
		if !item.Get("armSkuName").Exists() { // the reduced file has only skuName
			r.Size = "Standard_" + strings.NewReplacer("Standard_", "", " Spot", "", " Low Priority", "", " ", "_").Replace(r.SKU)
		}
		rows = append(rows, r)
	}
	return rows
}

func day(text string) time.Time {
	at, _ := time.Parse(time.DateOnly, text)
	return at
}

func TestTheRightRowIsPickedFromTheRecordings(t *testing.T) {
	type vms = map[string]ops.Rates
	type disks = map[string]float64
	for _, c := range []struct {
		file, region, on string
		vms              vms
		disks            disks
	}{
		{"vm", "francecentral", "2021-12-15", vms{"standard_d4s_v3": {Linux: 0.224, Windows: 0.408, LinuxSpot: 0.049392, WindowsSpot: 0.134926}}, disks{}},
		{"vm", "westeurope", "2021-12-15", vms{}, disks{}},
		{"vm-and-disk", "westeurope", "2026-07-02", vms{"standard_d2s_v3": {Windows: 0.212}}, disks{"P10": 21.68}},
		{"traps", "northeurope", "2026-06-15", vms{"standard_e2s_v5": {LinuxSpot: 0.04732}}, disks{}},
		{"traps", "northeurope", "2026-07-01", vms{"standard_e2s_v5": {LinuxSpot: 0.048264}}, disks{}},
		{"traps", "brazilsoutheast", "2026-07-02", vms{"standard_l80as_v3": {WindowsSpot: 3.072854}}, disks{}},
		{"traps", "usgovarizona", "2026-07-02", vms{"standard_e64-16s_v3": {Linux: 4.347}}, disks{}},
		{"traps", "eastus2", "2026-07-02", vms{"standard_nc48ads_a100_v4": {Linux: 7.346}}, disks{}},
		{"traps", "switzerlandwest", "2026-07-02", vms{}, disks{}},
		{"traps", "australiacentral", "2026-07-02", vms{}, disks{}},
		{"disks", "uksouth", "2026-07-02", vms{}, disks{"E10": 10.56}},
		{"disks", "belgiumcentral", "2026-07-02", vms{}, disks{}},
		{"disks", "koreasouth", "2026-07-02", vms{}, disks{}},
		{"disks", "norwayeast", "2026-07-02", vms{}, disks{}},
	} {
		gotVMs, gotDisks := pick(recordedRows(t, c.file), c.region, "USD", day(c.on))
		if diff := cmp.Diff(c.vms, gotVMs) + cmp.Diff(c.disks, gotDisks); diff != "" {
			t.Errorf("%s in %s on %s: %s", c.file, c.region, c.on, diff)
		}
	}
}

func TestEverySizeOfARecordedRegionHasOnePrice(t *testing.T) {
	rows := recordedRows(t, "2026-reduced")
	vms, _ := pick(rows, "westeurope", "USD", day("2026-08-22"))
	for _, r := range rows {
		if rates := vms[strings.ToLower(r.Size)]; rates.Linux == 0 || rates.Windows != 0 && rates.Windows <= rates.Linux || rates.LinuxSpot >= rates.Linux {
			t.Errorf("%s: %+v", r.Size, rates)
		}
	}
	for size, want := range map[string]float64{"standard_d2as_v5": 0.104, "standard_e4as_v5": 0.274, "standard_d4s_v7": 0.33, "standard_ncc40adsh100v5": 8.9} {
		if got := vms[size].Linux; got != want {
			t.Errorf("%s costs %v, not %v", size, got, want)
		}
	}
}

func TestRowsThatCannotBeTrustedGiveNoPrice(t *testing.T) {
	good := row{Currency: "USD", Price: 0.2, Region: "westeurope", Product: "Virtual Machines Dsv5 Series", SKU: "D4s v5", Size: "Standard_D4s_v5", Type: payAsYouGo}
	for name, c := range map[string]struct {
		edit func(*row)
		want float64
	}{
		"a repeat":                 {func(r *row) { r.Price = 0.2 }, 0.2},
		"a second price":           {func(*row) {}, 0},
		"a zero":                   {func(r *row) { r.Price = 0 }, 0.2},
		"an absurd price":          {func(r *row) { r.Price = 1e308 }, 0.2},
		"a future price":           {func(r *row) { r.Start = "2027-01-01T00:00:00Z" }, 0.2},
		"an end before a start":    {func(r *row) { r.Start, r.End = "2026-01-01T00:00:00Z", "0001-01-01T00:00:00" }, 0.2},
		"another currency":         {func(r *row) { r.Currency = "EUR" }, 0.2},
		"another service":          {func(r *row) { r.Service = "Azure Machine Learning" }, 0.2},
		"a dedicated host":         {func(r *row) { r.Product = "Dsv5 Series DedicatedHost" }, 0.2},
		"Windows in three letters": {func(r *row) { r.Product = "Dsv5 Srs Win" }, 0.2},
	} {
		other := good
		other.Price = 0.3
		c.edit(&other)
		if vms, _ := pick([]row{other, good}, "westeurope", "USD", day("2026-07-01")); vms["standard_d4s_v5"].Linux != c.want {
			t.Errorf("beside %s the price is %v, not %v", name, vms, c.want)
		}
	}
}

func TestSizesAreSpelledAsAzureDoes(t *testing.T) {
	check := func(name string) {
		if got := spell(strings.ToLower(name)); got != name {
			t.Errorf("%s is spelled %s", name, got)
		}
	}
	for _, name := range []string{"D4s_v5", "DS2_v2", "B2ms", "E64-16ads_v5", "NC24ads_A100_v4", "NV6ads_A10_v5", "DC4as_cc_v5", "DS3_v2_Promo", "M416s_8_v2"} {
		check("Standard_" + name)
	}
	for _, name := range recorded(t, "resource-skus-excerpt").Get(`value.#(resourceType=="virtualMachines")#.name`).Array() {
		check(name.Str)
	}
}
