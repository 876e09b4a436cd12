package props

import "slices"

// Edit is the edit that gives the field its new value. The diff must be of a field in the table.
func (d Diff) Edit() Edit {
	switch f := FieldAt(d.Field); {
	case d.To == "":
		return Unset(f)
	case f.codec == nil && (f.Kind == ListField || f.Kind == PairsField):
		return f.SetItems(splitItems([]string{d.To}, false))
	case f.Kind == TextField || f.Kind == ChoiceField:
		return Set(f, d.To)
	}
	return Edit{Path: d.Field, JSON: d.To}
}

// ShownBy reports whether a spec has the new value. Of a set such as the labels, only the entries that the diff adds or
// removes count, since others may be edited later.
func (d Diff) ShownBy(s Spec) bool {
	d = d.Redacted() // as a saved one is already
	f, to := FieldAt(d.Field), Edits{d.Edit()}.Spec()
	if !f.Amendable || f.codec != nil || d.From == d.To {
		return f.Same(s, to)
	}
	before, after, now := splitItems([]string{d.From}, false), f.Items(to), splitItems([]string{f.redact(f.Format(s))}, false)
	return !slices.ContainsFunc(slices.Concat(before, after), func(item string) bool {
		wanted := slices.Contains(after, item)
		return wanted != slices.Contains(before, item) && wanted != slices.Contains(now, item)
	})
}
