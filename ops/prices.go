package ops

import (
	"strings"

	"akspool/ops/errs"
)

// Prices are Azure's list prices in one region. The zero value knows none.
type Prices struct {
	PriceTerms
	VMs   map[string]Rates   // by the size's name in lower case
	Disks map[string]float64 // for a month, by tier, such as P10
	// Gap is set if only some of the sizes that were asked for could be read.
	Gap *errs.Error
}

// PriceTerms say what kind of figure a price is.
type PriceTerms struct {
	Currency     string  `json:"currency"`
	Discount     float64 `json:"discount,omitempty"`     // the share that the configuration takes off the list price
	Illustrative bool    `json:"illustrative,omitempty"` // the endpoint says that its prices are not real
}

// Rates are the hourly list prices of one VM size. A rate that Azure does not list is zero.
type Rates struct {
	Linux       float64 `json:"linux,omitempty"`
	Windows     float64 `json:"windows,omitempty"`
	LinuxSpot   float64 `json:"linuxSpot,omitempty"`
	WindowsSpot float64 `json:"windowsSpot,omitempty"`
}

// Of is the rate for a system and a priority.
func (r *Rates) Of(windows, spot bool) *float64 {
	switch {
	case windows && spot:
		return &r.WindowsSpot
	case windows:
		return &r.Windows
	case spot:
		return &r.LinuxSpot
	}
	return &r.Linux
}

// Hourly is the price of one VM, less the discount.
func (p Prices) Hourly(size string, windows, spot bool) Money {
	rates := p.VMs[strings.ToLower(size)]
	return p.discounted(*rates.Of(windows, spot))
}

// DiskMonthly is the price of one managed disk, less the discount.
func (p Prices) DiskMonthly(tier string) Money { return p.discounted(p.Disks[tier]) }

func (p Prices) discounted(list float64) Money { return Money{list * (1 - p.Discount), list > 0} }
