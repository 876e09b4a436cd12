package props

import (
	"encoding/json"
	"fmt"
	"slices"

	"akspool/ops/seq"
)

// Setting is the smallest part of a pool that one person can change without touching another's: a field, or one entry of a
// list that Azure changes in place.
type Setting struct {
	Field *Field
	Key   string // empty for a whole field
}

// Itemized reports whether each entry of the field is a setting of its own.
func (f *Field) Itemized() bool {
	return f.Effect == InPlace && (f.Kind == ListField || f.Kind == PairsField)
}

// Differing are the settings in which two specs differ, except those that only Azure sets.
func Differing(a, b Spec) []Setting {
	var all []Setting
	for _, f := range Fields {
		if f.Itemized() {
			for _, key := range seq.Distinct(seq.Map(slices.Concat(f.Items(a), f.Items(b)), f.Key)) {
				all = append(all, Setting{f, key})
			}
		} else if f.Effect != ReadOnly {
			all = append(all, Setting{Field: f})
		}
	}
	return seq.Filter(all, func(s Setting) bool { return !s.Same(a, b) })
}

// In is the setting as an operator would type it, or empty.
func (s Setting) In(spec Spec) string {
	if s.Key == "" {
		return s.Field.Diff(spec, spec).InWords().To
	}
	item, _ := seq.Find(s.Field.Items(spec), func(item string) bool { return s.Field.hasKey(item, s.Key) })
	return item
}

func (s Setting) Same(a, b Spec) bool {
	return s.Field.Same(a, b) || s.Key != "" && s.In(a) == s.In(b)
}

// Restoring is the amendment that gives those of the settings that are the field's entries the values that they have in a spec.
func (f *Field) Restoring(settings []Setting, was Spec) Amendment {
	a := Amendment{Path: f.Path}
	for _, s := range seq.Filter(settings, func(s Setting) bool { return s.Field == f }) {
		if item := s.In(was); item != "" {
			a.Add = append(a.Add, item)
		} else {
			a.Remove = append(a.Remove, s.Key)
		}
	}
	return a
}

// Sides reads diffs back, as the edits that give the old values and those that give the new. It leaves out what is no field, and
// fails for a value that does not have the form of its field.
func Sides(diffs []Diff) (from, to Edits, err error) {
	for _, d := range seq.Filter(diffs, func(d Diff) bool { return FieldAt(d.Field) != nil }) {
		from, to = append(from, Diff{Field: d.Field, To: d.From}.Edit()), append(to, d.Edit())
	}
	for _, e := range seq.Filter(slices.Concat(from, to), func(e Edit) bool { return !e.Unsets() }) {
		if f := FieldAt(e.Path); f.Kind == NumberField || f.Kind == ToggleField {
			_, err = f.parseOne(e.JSON)
		}
		if err != nil || !json.Valid([]byte(e.JSON)) {
			return nil, nil, fmt.Errorf("%.40q is no value of %s", e.JSON, e.Path)
		}
	}
	return from, to, nil
}
