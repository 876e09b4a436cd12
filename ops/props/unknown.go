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

// Unknown has the properties that akspool has no field for, by their paths. A text could be anything, so a digest stands for it.
type Unknown map[string]string

// Unknown is the same for a spec and its redacted form. An empty value counts as none, as Azure's replies differ in which they have.
func (s Spec) Unknown() Unknown {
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

// Diffs lists the properties that have another value now.
func (u Unknown) Diffs(now Unknown) (diffs []Diff) {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(u)), maps.Keys(now))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if u[path] != now[path] {
			diffs = append(diffs, Diff{Field: path, From: u[path], To: now[path]})
		}
	}
	return diffs
}
