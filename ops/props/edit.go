package props

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"akspool/ops/seq"
)

// Edit gives one pool property a new value.
type Edit struct {
	Path string // a Field's Path
	JSON string // empty removes the property
}

// FieldValue is what a pool property can hold.
type FieldValue interface {
	~string | ~int | ~float64 | ~bool | []string | map[string]string
}

// Set makes the edit that gives a field a value. Azure reads an absent list or map as "keep", so nil is
// written as an empty one.
func Set[T FieldValue](f *Field, value T) Edit {
	encoded, _ := json.Marshal(value) // none of these types fails, short of a NaN, which no parser gives
	switch {
	case string(encoded) != "null":
		return Edit{Path: f.Path, JSON: string(encoded)}
	case f.Kind == PairsField:
		return Edit{Path: f.Path, JSON: "{}"}
	default:
		return Edit{Path: f.Path, JSON: "[]"}
	}
}

// SetItems makes the edit that gives a list or a map these Items.
func (f *Field) SetItems(items []string) Edit {
	switch {
	case f.codec != nil:
		return Edit{Path: f.Path, JSON: "[" + strings.Join(seq.Map(items, f.codec.encode), ",") + "]"}
	case f.Kind == ListField:
		return Set(f, items)
	}
	entries := map[string]string{}
	for _, item := range items {
		key, value, _ := strings.Cut(item, "=")
		entries[key] = value
	}
	return Set(f, entries)
}

// Unset makes the edit that leaves a field out of the request.
func Unset(f *Field) Edit { return Edit{Path: f.Path} }

// Unsets reports whether the edit removes its property.
func (e Edit) Unsets() bool { return e.JSON == "" }

// Edits are applied in order. In JSON they are one object, from path to value, with null for a removal.
type Edits []Edit

func (es Edits) Has(f *Field) bool {
	return slices.ContainsFunc(es, func(e Edit) bool { return e.Path == f.Path })
}

// HasAny reports whether one of the fields is edited.
func (es Edits) HasAny(fields ...*Field) bool { return slices.ContainsFunc(fields, es.Has) }

func (es Edits) Without(fields ...*Field) Edits {
	return slices.DeleteFunc(slices.Clone(es), func(e Edit) bool {
		return slices.ContainsFunc(fields, func(f *Field) bool { return f.Path == e.Path })
	})
}

// Spec holds just the edited values, for reading them.
func (es Edits) Spec() Spec { return Spec("{}").With(es...) }

func (es Edits) MarshalJSON() ([]byte, error) {
	object := map[string]json.RawMessage{}
	for _, e := range es {
		object[e.Path] = nil
		if !e.Unsets() {
			object[e.Path] = json.RawMessage(e.JSON)
		}
	}
	return json.Marshal(object)
}

func (es *Edits) UnmarshalJSON(data []byte) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	*es = nil
	for _, path := range slices.Sorted(maps.Keys(object)) {
		edit := Edit{Path: path, JSON: string(object[path])}
		if edit.JSON == "null" {
			edit.JSON = ""
		}
		*es = append(*es, edit)
	}
	return nil
}

func (es Edits) Labels() string {
	return strings.Join(seq.Map(es, func(e Edit) string { return FieldAt(e.Path).Label }), ", ")
}

// Preset is a named starting point for a new pool.
type Preset struct {
	Name  string
	Edits Edits
}
