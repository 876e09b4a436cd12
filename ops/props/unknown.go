package props

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"akspool/ops/txt"
)

// unknownMember is where a redacted spec has the properties that the table lacks.
const unknownMember = "otherProperties"

// unknown gives the properties that akspool has no field for, by their paths. A text could be anything, so a digest stands
// for it. An empty value counts as none, as Azure's replies differ in which they have.
func (s Spec) unknown() map[string]string {
	found := pairs(s.At(unknownMember))
	var walk func(prefix string, object gjson.Result)
	walk = func(prefix string, object gjson.Result) {
		for key, value := range object.ForEach {
			switch path := prefix + key.Str; {
			case FieldAt(path) != nil || slices.Contains(serviceOwned, path) || path == unknownMember:
			case value.IsObject():
				walk(path+".", value)
			case hasText(value):
				found[path] = txt.Hide(canonical(value.Raw))
			case value.Type != gjson.String && len(value.Array()) > 0:
				found[path] = canonical(value.Raw)
			}
		}
	}
	walk("", gjson.Parse(cmp.Or(string(s), "{}")))
	return found
}

func hasText(value gjson.Result) bool {
	if value.IsObject() {
		value = value.Get("@values")
	}
	return value.Str != "" || value.IsArray() && slices.ContainsFunc(value.Array(), hasText)
}

// UnknownDiffs is Diffs for the properties that akspool has no field for. Either spec may be redacted.
func UnknownDiffs(from, to Spec) (diffs []Diff) {
	was, now := from.unknown(), to.unknown()
	either := maps.Clone(was)
	maps.Copy(either, now)
	for _, path := range slices.Sorted(maps.Keys(either)) {
		if was[path] != now[path] {
			diffs = append(diffs, Diff{Field: path, From: was[path], To: now[path]})
		}
	}
	return diffs
}
