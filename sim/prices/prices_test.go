package prices

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"akspool/sim/arm"
)

var sizes = []arm.Size{
	{Name: "Standard_D4s_v3", VCPUs: 4, MemoryGiB: 16}, {Name: "Standard_D4s_v5", VCPUs: 4, MemoryGiB: 16},
	{Name: "Standard_D4as_v5", VCPUs: 4, MemoryGiB: 16}, {Name: "Standard_D4pds_v5", VCPUs: 4, MemoryGiB: 16, Arm64: true},
	{Name: "Standard_D4ds_v5", VCPUs: 4, MemoryGiB: 16}, {Name: "Standard_D4s_v6", VCPUs: 4, MemoryGiB: 16},
	{Name: "Standard_E4s_v5", VCPUs: 4, MemoryGiB: 32}, {Name: "Standard_F8s_v2", VCPUs: 8, MemoryGiB: 16},
	{Name: "Standard_DS3_v2", VCPUs: 4, MemoryGiB: 14}, {Name: "Standard_B4ms", VCPUs: 4, MemoryGiB: 16},
}

func get(query string, regions ...string) (int, gjson.Result) {
	w := httptest.NewRecorder()
	api := API{URL: "https://127.0.0.1:1", Offer: func() ([]string, []arm.Size) { return append(regions, "eastus", "westeurope"), sizes }}
	api.ServeHTTP(w, httptest.NewRequest(http.MethodGet, Path+"?"+query, nil))
	return w.Code, gjson.Parse(w.Body.String())
}

func where(filter string) string { return "$filter=" + url.QueryEscape(filter) }

func TestTheFilter(t *testing.T) {
	const d4 = "armSkuName eq 'Standard_D4s_v3' and armRegionName eq 'westeurope'"
	for filter, want := range map[string]int{
		d4:                                     10,
		d4 + " and priceType eq 'Reservation'": 2,
		d4 + " and priceType ne 'Consumption'": 3,
		strings.ToLower(d4):                    0,
		"armSkuName eq 'it''s'":                0,
		"armRegionName eq 'eastus' and (meterName eq 'E10 LRS Disk' or meterName eq 'P10 LRS Disk')":     4,
		"armRegionName eq 'eastus' and meterName eq 'E10 LRS Disk' or meterName eq 'E10 LRS Disk Mount'": 3,
		// These are refused.
		"colour eq 'red'": -1, "skuName eq D4": -1, "(skuName eq 'a'": -1, "skuName eq 'a' skuName": -1, "skuName gt 'a'": -1, "skuName eq 'a' and": -1,
	} {
		status, reply := get(where(filter))
		if want < 0 && status != http.StatusBadRequest || want >= 0 && (reply.Get("Count").Int() != int64(want) || !reply.Get("Items").IsArray()) {
			t.Errorf("%s: %d, with %v rows, not %d", filter, status, reply.Get("Count"), want)
		}
	}
}

func TestPagesHoldEachRowOnce(t *testing.T) {
	var regions []string
	for i := range 10 {
		regions = append(regions, fmt.Sprint("region", i))
	}
	_, one := get(where("armRegionName eq 'eastus'"))
	seen, pages := map[string]bool{}, 0
	for query := "currencyCode='eur'"; query != ""; pages++ {
		_, reply := get(query, regions...)
		for _, row := range reply.Get("Items").Array() {
			seen[row.Raw] = row.Get("currencyCode").Str == "EUR"
		}
		_, query, _ = strings.Cut(reply.Get("NextPageLink").Str, Path+"?")
	}
	if want := 12 * int(one.Get("Count").Int()); len(seen) != want || pages != want/pageSize+1 || pages < 2 {
		t.Errorf("%d rows on %d pages, not %d", len(seen), pages, want)
	}
	for row, inEuros := range seen {
		if !inEuros {
			t.Fatal(row)
		}
	}
	if status, _ := get("currencyCode='XYZ'"); status != http.StatusBadRequest {
		t.Errorf("an unknown currency gave %d", status)
	}
}

func TestTheConfusingRowsAreThere(t *testing.T) {
	_, reply := get(where("armRegionName eq 'westeurope'"))
	for _, text := range []string{
		"DevTestConsumption", "Reservation", "Cloud Services", "CloudServices", "Dedicated Host", "DedicatedHost", "Low Priority",
		"effectiveEndDate", `"isPrimaryMeterRegion":false`, `"retailPrice":0,`, "Page Blob", "Disk Mount", "ZRS",
	} {
		if !strings.Contains(reply.Raw, text) {
			t.Errorf("no row has %s", text)
		}
	}
}

func recorded(t *testing.T, name string) gjson.Result {
	t.Helper()
	data, err := os.ReadFile("../../../shared/recorded/more/retail-prices-" + name + ".json")
	if err != nil {
		t.Skip("the recordings of Azure are not beside the repository")
	}
	return gjson.ParseBytes(data)
}

// shape is an object's members with their types.
func shape(object gjson.Result) string {
	var members []string
	for key, value := range object.ForEach {
		if key.Str != "Url" { // the project that saved the reply added it
			members = append(members, key.Str+":"+strings.NewReplacer("True", "Bool", "False", "Bool").Replace(value.Type.String()))
		}
	}
	slices.Sort(members)
	return strings.Join(members, " ")
}

func TestRepliesHaveTheRecordedShape(t *testing.T) {
	_, reply := get("")
	if got, want := shape(reply), shape(recorded(t, "vm-and-disk")); got != want {
		t.Errorf("the envelope is %s, not %s", got, want)
	}
	shapesOf := func(rows ...[]gjson.Result) (shapes []string) {
		for _, row := range slices.Concat(rows...) {
			shapes = append(shapes, shape(row))
		}
		return slices.Compact(slices.Sorted(slices.Values(shapes)))
	}
	got, want := shapesOf(reply.Get("Items").Array()), shapesOf(recorded(t, "traps").Array(), recorded(t, "disks").Array(), recorded(t, "vm").Get("items").Array())
	if !slices.Equal(got, want) {
		t.Errorf("the rows are\n%s\nnot\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestPricesAreNearTheRecordedOnes(t *testing.T) {
	for _, size := range sizes {
		short := strings.ReplaceAll(strings.TrimPrefix(size.Name, "Standard_"), "_", " ")
		var listed float64
		for _, row := range recorded(t, "2026-reduced").ForEach {
			if row.Get("meterName").Str == short && strings.HasSuffix(row.Get("productName").Str, " Series") {
				listed = row.Get("retailPrice").Float()
			}
		}
		if ratio := linux(size) / listed; ratio < 0.95 || ratio > 1.05 {
			t.Errorf("%s costs %.3f, and %.3f in the recording", size.Name, linux(size), listed)
		}
	}
}
