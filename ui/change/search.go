package change

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// shapeWord is a search word such as 8cpu, 32gb or 2gpu.
var shapeWord = regexp.MustCompile(`^(\d+)(v?cpus?|c|gi?b|g|gpus?)$`)

// separators are optional in a search: d8sv5 finds Standard_D8s_v5.
var separators = strings.NewReplacer("standard_", "", "_", "")

func searchName(name string) string { return separators.Replace(strings.ToLower(name)) }

// searchSizes keeps the sizes that match every word: first the one that is named, then those whose name starts so.
// If there is none, it keeps those whose names have the letters in order, so that d8v5 finds Standard_D8s_v5.
func searchSizes(all []ops.SizeOption, query string) []ops.SizeOption {
	words, whole := strings.Fields(strings.ToLower(query)), searchName(strings.ReplaceAll(query, " ", ""))
	var named, starting, others []ops.SizeOption
	for _, size := range all {
		name := searchName(size.Name)
		switch {
		case name == whole:
			named = append(named, size)
		case slices.ContainsFunc(words, func(word string) bool { return !matches(size, name, word) }):
		case len(words) > 0 && strings.HasPrefix(name, searchName(words[0])):
			starting = append(starting, size)
		default:
			others = append(others, size)
		}
	}
	if found := slices.Concat(named, starting, others); len(found) > 0 {
		return found
	}
	letters := seq.Filter(words, func(word string) bool { return !describes(word) })
	shaped := seq.Filter(all, func(size ops.SizeOption) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return describes(word) && !matches(size, "", word) })
	})
	return txt.Fuzzy(searchName(strings.Join(letters, " ")), shaped, func(size ops.SizeOption) string { return searchName(size.Name) })
}

// describes reports whether a word is about a size's shape, not its name.
func describes(word string) bool {
	return slices.Contains([]string{"gpu", "arm", "like"}, word) || shapeWord.MatchString(word)
}

func matches(size ops.SizeOption, name, word string) bool {
	shape := shapeWord.FindStringSubmatch(word)
	switch {
	case word == "gpu":
		return size.GPUs > 0
	case word == "arm":
		return size.Arm64
	case word == "like":
		return size.Rank > 0
	case shape == nil:
		return strings.Contains(name, searchName(word)) || strings.HasPrefix("standard_", word)
	}
	n, _ := strconv.Atoi(shape[1]) // digits that overflow match no size
	switch unit := shape[2]; {
	case strings.HasPrefix(unit, "gpu"):
		return size.GPUs == n
	case strings.HasPrefix(unit, "g"):
		return int(size.MemoryGiB) == n
	}
	return cmp.Or(size.UsableVCPUs, size.VCPUs) == n
}
