package txt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"akspool/ops/seq"
)

// longestRun is how many letters are matched at a time. The library triples its bonus with each adjacent letter, which
// would overflow in a long name and lose the match.
const longestRun = 24

// Fuzzy keeps the items whose text has the letters of each word of the query in order, in any letter case. The best
// come first, and equals keep their order. An empty query keeps all.
func Fuzzy[T any](query string, items []T, text func(T) string) []T {
	type candidate struct{ index, score int }
	kept := make([]candidate, len(items))
	for i := range kept {
		kept[i].index = i
	}
	for word := range strings.FieldsSeq(query) {
		for letters := range slices.Chunk([]rune(word), longestRun) {
			texts := seq.Map(kept, func(c candidate) string { return text(items[c.index]) })
			kept = seq.Map(fuzzy.FindNoSort(string(letters), texts), func(m fuzzy.Match) candidate {
				return candidate{kept[m.Index].index, kept[m.Index].score + m.Score}
			})
		}
	}
	slices.SortFunc(kept, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.index-b.index) })
	return seq.Map(kept, func(c candidate) T { return items[c.index] })
}
