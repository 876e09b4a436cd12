package retail

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/cost"
)

// row is one item of a reply.
// https://learn.microsoft.com/rest/api/cost-management/retail-prices/azure-retail-prices#api-property-details
type row struct {
	Currency string  `json:"currencyCode"`
	Price    float64 `json:"retailPrice"`
	Region   string  `json:"armRegionName"`
	Start    string  `json:"effectiveStartDate"`
	End      string  `json:"effectiveEndDate"`
	Meter    string  `json:"meterName"`
	Product  string  `json:"productName"`
	SKU      string  `json:"skuName"`
	Size     string  `json:"armSkuName"`
	Service  string  `json:"serviceName"`
	Unit     string  `json:"unitOfMeasure"`
	Type     string  `json:"type"`
}

const (
	vmService    = "Virtual Machines"
	diskService  = "Storage"
	premiumDisks = "Premium SSD Managed Disks"
	normalDisks  = "Standard SSD Managed Disks"
	payAsYouGo   = "Consumption"

	// highestPrice is beyond any real price in any currency, and keeps sums finite.
	highestPrice = 1e12
)

// otherProduct matches the products that share a VM's size and service, and are no VM.
var otherProduct = regexp.MustCompile(`Cloud ?Services|Dedicated ?Host`)

// pick finds the prices among the rows. It repeats every condition of the queries, because an endpoint may ignore them.
// It ignores isPrimaryMeterRegion, as many sizes have no primary row. A price on which the rows disagree is left out.
func pick(rows []row, region, currency string, now time.Time) (vms map[string]ops.Rates, disks map[string]float64) {
	type offer struct {
		name                string
		disk, windows, spot bool
	}
	found, tiers := map[offer][]float64{}, cost.DiskTiers()
	for _, r := range rows {
		var o offer
		switch tier, plainDisk := strings.CutSuffix(r.Meter, " LRS Disk"); {
		case r.Type != payAsYouGo || r.Price <= 0 || r.Price > highestPrice || !strings.EqualFold(r.Region, region) || !r.pricedIn(currency) || !r.inEffect(now):
			continue
		case r.Product == premiumDisks || r.Product == normalDisks: // their armSkuName is unreliable
			if o = (offer{name: tier, disk: true}); !plainDisk || !slices.Contains(tiers, tier) {
				continue
			}
		case r.Size == "" || cmp.Or(r.Service, vmService) != vmService || cmp.Or(r.Unit, "1 Hour") != "1 Hour":
			continue
		case otherProduct.MatchString(r.Product) || strings.HasSuffix(r.SKU, " Low Priority"):
			continue
		default:
			windows := strings.HasSuffix(r.Product, " Windows") || strings.HasSuffix(r.Product, " Win")
			o = offer{name: strings.ToLower(r.Size), windows: windows, spot: strings.HasSuffix(r.SKU, " Spot")}
		}
		found[o] = append(found[o], r.Price)
	}
	vms, disks = map[string]ops.Rates{}, map[string]float64{}
	for o, prices := range found {
		switch {
		case slices.Min(prices) != slices.Max(prices):
		case o.disk:
			disks[o.name] = prices[0]
		default:
			rates := vms[o.name]
			*rates.Of(o.windows, o.spot) = prices[0]
			vms[o.name] = rates
		}
	}
	return vms, disks
}

func (r row) pricedIn(currency string) bool {
	return r.Currency == "" || strings.EqualFold(r.Currency, currency)
}

// inEffect compares the dates as text, since they are all in UTC and some lack the Z.
func (r row) inEffect(now time.Time) bool {
	moment := now.UTC().Format(time.RFC3339)
	return r.Start <= moment && (r.End == "" || moment <= r.End)
}

var sizeName = regexp.MustCompile(`^standard_([a-z]+)([^_]*)(.*)$`)

// spell gives a size in lower case the capitals that Azure's filter demands: Standard_NC24ads_A100_v4.
// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
func spell(size string) string {
	parts := sizeName.FindStringSubmatch(size)
	if parts == nil {
		return size
	}
	suffixes := strings.Split(parts[3], "_")
	for i, suffix := range suffixes {
		if suffix == "promo" {
			suffixes[i] = "Promo"
		} else if suffix != "cc" && strings.TrimRight(suffix, "0123456789") != "v" {
			suffixes[i] = strings.ToUpper(suffix)
		}
	}
	return "Standard_" + strings.ToUpper(parts[1]) + parts[2] + strings.Join(suffixes, "_")
}
