// Package seq has the few operations on slices that the standard library lacks. None changes its argument.
package seq

import (
	"cmp"
	"slices"
)

// Map converts each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	var converted []U
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Filter is a new slice of the wanted items.
func Filter[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Count is the number of wanted items.
func Count[T any](items []T, wanted func(T) bool) int { return len(Filter(items, wanted)) }

// Distinct is a sorted copy without repeats.
func Distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// Group keeps together the items with the same key, in the order in which the keys first appear.
func Group[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		at, seen := index[key(item)]
		if !seen {
			at, groups = len(groups), append(groups, nil)
			index[key(item)] = at
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// Find is the first wanted item.
func Find[T any](items []T, wanted func(T) bool) (found T, ok bool) {
	if at := slices.IndexFunc(items, wanted); at >= 0 {
		return items[at], true
	}
	return found, false
}

// Sum adds up a number of each item.
func Sum[T any, N ~int | ~int64](items []T, number func(T) N) (sum N) {
	for _, item := range items {
		sum += number(item)
	}
	return sum
}
