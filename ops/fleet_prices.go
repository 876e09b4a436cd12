package ops

// FleetPrices are the latest prices of each region that has a cluster.
type FleetPrices struct{ ByRegion map[string]Reading[Prices] }

// In is still loading for any other region. f may be nil.
func (f *FleetPrices) In(region string) Reading[Prices] {
	if f == nil {
		return Reading[Prices]{}
	}
	return f.ByRegion[region]
}
