package arm

import (
	"maps"
	"slices"
	"strings"
)

// Offer lists the regions that have a cluster, and every size, both by name.
func (a *Azure) Offer() (regions []string, sizes []Size) {
	a.mu.Lock()
	defer a.mu.Unlock()
	used := map[string]bool{}
	for _, c := range a.clusters {
		used[strings.ToLower(strings.ReplaceAll(c.region, " ", ""))] = true
	}
	byName := func(a, b Size) int { return strings.Compare(a.Name, b.Name) }
	return slices.Sorted(maps.Keys(used)), slices.SortedFunc(maps.Values(a.sizes), byName)
}
