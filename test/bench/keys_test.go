//go:build bench && linux

package bench

import (
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

// TestAKeyPress reads package ui's own benchmarks, which time the model without a terminal.
func TestAKeyPress(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "test", "-run", "^$", "-bench", "^BenchmarkKey", "akspool/ui").CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	of := func(name string) sample {
		match := regexp.MustCompile(`BenchmarkKey` + name + `\S*\s+\d+\s+([\d.]+) ns/op`).FindSubmatch(out)
		if match == nil {
			t.Fatalf("no figure for %s in:\n%s", name, out)
		}
		nanoseconds, _ := strconv.ParseFloat(string(match[1]), 64) // it matched
		return sample{wall: nanoseconds / 1e9}
	}
	results.compare("move the cursor in 10,000 rows", of("MoveInPools"), "`bubbles/table`", of("MoveInBubblesTable"))
	results.compare("type a letter of their filter", of("FilterPools"), "", nil)
	results.compare("sort them", of("SortPools"), "", nil)
	results.compare("type a letter in the command palette, with 10,000 pools", of("SearchPalette"), "", nil)
}
