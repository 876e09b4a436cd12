package ops

import (
	"slices"
	"strconv"
	"strings"
)

// VersionParts are the numbers of 1.33 or 1.33.5.
func VersionParts(version string) []int {
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		parts = append(parts, n)
	}
	return parts
}

// OlderThan compares as far as both versions go: 1.33 is neither older nor newer than 1.33.5.
func OlderThan(a, b string) bool {
	left, right := VersionParts(a), VersionParts(b)
	n := min(len(left), len(right))
	return slices.Compare(left[:n], right[:n]) < 0
}
