package prices

import (
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"time"

	"akspool/sim/arm"
)

// item is a row, with its members in the API's order.
// https://learn.microsoft.com/rest/api/cost-management/retail-prices/azure-retail-prices#api-property-details
type item struct {
	Currency    string        `json:"currencyCode"`
	TierMinimum float64       `json:"tierMinimumUnits"`
	Term        string        `json:"reservationTerm,omitempty"`
	Price       float64       `json:"retailPrice"`
	UnitPrice   float64       `json:"unitPrice"`
	Region      string        `json:"armRegionName"`
	Location    string        `json:"location"`
	Start       string        `json:"effectiveStartDate"`
	End         string        `json:"effectiveEndDate,omitempty"`
	MeterID     string        `json:"meterId"`
	Meter       string        `json:"meterName"`
	ProductID   string        `json:"productId"`
	SKUID       string        `json:"skuId"`
	Product     string        `json:"productName"`
	SKU         string        `json:"skuName"`
	Service     string        `json:"serviceName"`
	ServiceID   string        `json:"serviceId"`
	Family      string        `json:"serviceFamily"`
	Unit        string        `json:"unitOfMeasure"`
	Type        string        `json:"type"` // empty in a template for several rows
	Primary     bool          `json:"isPrimaryMeterRegion"`
	Size        string        `json:"armSkuName"`
	SavingsPlan []savingsPlan `json:"savingsPlan,omitempty"`
}

type savingsPlan struct {
	UnitPrice float64 `json:"unitPrice"`
	Price     float64 `json:"retailPrice"`
	Term      string  `json:"term"`
}

const (
	consumption = "Consumption"
	devTest     = "DevTestConsumption"
	reservation = "Reservation"
)

// sheet makes the rows of one request.
type sheet struct {
	wanted   filter
	currency string
	preview  bool // the API version that has savings plans
	month    time.Time
	rows     []item
}

func round(price float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(price*scale) / scale
}

func date(t time.Time) string { return t.Format(time.RFC3339) }

func (s *sheet) add(r item, kind, product string, dollars float64) {
	r.Type, r.Product, r.Currency = kind, product, s.currency
	r.Price = round(dollars*perDollar[s.currency], 6)
	r.UnitPrice = r.Price
	productSum, meterSum := crc32.ChecksumIEEE([]byte(product)), crc32.ChecksumIEEE([]byte(r.Region+product+r.Meter))
	r.ProductID, r.MeterID = fmt.Sprintf("DZH3%08X", productSum), fmt.Sprintf("%08x-0000-4000-8000-000000000000", meterSum)
	r.SKUID = fmt.Sprintf("%s/%04X", r.ProductID, uint16(meterSum))
	if s.wanted(&r) {
		s.rows = append(s.rows, r)
	}
}

// addSize puts the rows that a careless client would take for the price both before and after the right ones. Other tools
// have taken them: https://github.com/opencost/opencost/issues/2906, https://github.com/opencost/opencost/issues/3226
func (s *sheet) addSize(vm item, size arm.Size) {
	vm.Service, vm.ServiceID, vm.Family, vm.Unit, vm.Size = "Virtual Machines", "DZH313Z7MMC8", "Compute", "1 Hour", size.Name
	if !s.wanted(&vm) {
		return
	}
	n := parse(size.Name)
	vm.Meter = strings.ReplaceAll(strings.TrimPrefix(size.Name, "Standard_"), "_", " ")
	vm.SKU, vm.Primary = vm.Meter, n.generation > 3 // older sizes have no primary row for the regular price
	if n.generation == 5 && n.class == "D" {
		vm.SKU = size.Name
	}
	product := "Virtual Machines " + n.series() + " Series"
	windowsProduct := product + " Windows"
	if size.GPUs > 0 {
		product, windowsProduct = n.series()+" Series Linux", n.series()+" Srs Win"
	}
	price := round(linux(size)*regional(vm.Region), 3)
	windows := round(price+windowsPerVCPU*float64(size.VCPUs), 3)

	reserved := vm
	reserved.Term = "1 Year"
	s.add(reserved, reservation, product, math.Round(price*0.62*8760))
	s.add(suffixed(vm, " Low Priority"), consumption, product, price*lowPriority)
	if n.has("a") {
		s.add(vm, consumption, n.series()+" Series Cloud Services", windows)
	}
	if !size.Arm64 {
		s.add(vm, devTest, windowsProduct, price)
		s.add(vm, consumption, windowsProduct, windows)
		s.addSpot(vm, n, windowsProduct, windows)
	}
	s.add(s.withSavingsPlan(vm, price), consumption, product, price)
	s.addSpot(vm, n, product, price)
	switch n.class {
	case "E":
		s.add(vm, consumption, n.series()+" Series CloudServices", windows)
		s.add(vm, consumption, n.series()+" Series DedicatedHost", price*12)
	case "F":
		s.add(vm, consumption, n.series()+" Series Dedicated Host", price*12)
	}
	if n.generation >= 6 {
		s.add(vm, consumption, product, 0)
		vm.End = date(s.month.AddDate(-5, 0, 0)) // a placeholder can end before it starts
		s.add(vm, consumption, product, 0.01)
	}
	reserved.Term = "3 Years"
	s.add(reserved, reservation, product, math.Round(price*0.4*3*8760))
}

func suffixed(r item, suffix string) item {
	r.Meter, r.SKU = r.Meter+suffix, r.SKU+suffix
	return r
}

// addSpot lists last month's price too, as the API does early in a month. The B series has no Spot VMs:
// https://learn.microsoft.com/azure/virtual-machines/spot-vms#limitations
func (s *sheet) addSpot(vm item, n name, product string, regular float64) {
	if n.class == "B" && n.generation == 1 {
		return
	}
	spot := suffixed(vm, " Spot")
	spot.Primary, spot.Start, spot.End = true, date(s.month.AddDate(0, -1, 0)), date(s.month.Add(-time.Minute))
	s.add(spot, consumption, product, regular*spotShare*1.3)
	spot.Start, spot.End = date(s.month), ""
	s.add(spot, consumption, product, regular*spotShare)
}

func (s *sheet) withSavingsPlan(vm item, dollars float64) item {
	if price := round(dollars*perDollar[s.currency]*0.76, 6); s.preview {
		vm.SavingsPlan = []savingsPlan{{price, price, "1 Year"}}
	}
	return vm
}

func (s *sheet) addDisks(disk item) {
	disk.Service, disk.ServiceID, disk.Family, disk.Unit, disk.Primary = "Storage", "DZH317F1HKN0", "Storage", "1/Month", true
	for _, tier := range diskTiers {
		premium := round(0.225*math.Pow(tier.gib, 0.94)*regional(disk.Region), 2)
		standard := round(0.075*tier.gib*regional(disk.Region), 2)
		add := func(letter, redundancy, meter, kind, product string, dollars float64) {
			r := disk
			r.SKU = fmt.Sprint(letter, tier.number, " ", redundancy)
			if r.Meter = r.SKU + " " + meter; letter == "P" {
				r.Size = fmt.Sprint("Premium_SSD_Managed_Disk_P", tier.number)
			}
			if kind == reservation {
				r.Term = "1 Year"
			}
			if meter == "Disk Operations" {
				r.Unit = "10K"
			}
			s.add(r, kind, product, dollars)
		}
		add("P", "LRS", "Disk", consumption, "Premium Page Blob", premium*0.9)
		add("P", "LRS", "Disk Mount", consumption, "Premium SSD Managed Disks", premium*0.05)
		add("P", "LRS", "Disk", consumption, "Premium SSD Managed Disks", premium)
		add("P", "ZRS", "Disk", consumption, "Premium SSD Managed Disks", premium*1.5)
		add("P", "LRS", "Disk", reservation, "Premium SSD Managed Disks", math.Round(premium*11.4))
		add("E", "LRS", "Disk Operations", consumption, "Standard SSD Managed Disks", 0.002)
		add("E", "LRS", "Disk", consumption, "Standard SSD Managed Disks", standard)
		add("E", "LRS", "Disk Mount", consumption, "Standard SSD Managed Disks", standard*0.1)
		add("S", "LRS", "Disk", consumption, "Standard HDD Managed Disks", standard*0.6)
	}
}
