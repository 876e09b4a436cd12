package props

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops/seq"
)

// Effect is what it takes to change a field on an existing pool.
type Effect string

const (
	ReadOnly      Effect = "read-only"
	InPlace       Effect = "in place"
	Reimages      Effect = "reimages the nodes"
	NeedsRotation Effect = "needs rotation"
)

// FieldKind is the shape of a field's value, from which its input, parser and display follow.
type FieldKind int

const (
	TextField FieldKind = iota
	NumberField
	ToggleField
	ChoiceField
	ListField
	PairsField
	ObjectField // nested JSON
)

// Field declares one pool property. Forms, flags, diffs, exports and the reference page derive from it.
type Field struct {
	Path      string // in the pool's ARM properties; also the field's name in JSON output
	Label     string
	Flag      string // without dashes; empty if operators cannot set it
	Help      string
	Az        string // the flag of `az aks nodepool`, if it has one; Flag is spelled the same
	Terraform string // the azurerm argument; block.argument if nested
	Effect    Effect
	Kind      FieldKind
	Choices   []string
	Common    bool   // forms show it before the operator asks for more
	Default   string // what an absent value means, if Azure does not choose one

	low, high int // of a number
	// rule checks a text, a list's item or a key=value pair, and returns it as Azure spells it.
	rule func(string) (string, error)
	// exact marks a value whose letter case and white space count.
	exact bool
}

// Fields is the field table, in display order.
var Fields []*Field

func declare(f Field) *Field {
	if f.Az == "" {
		f.Az = f.Flag
	}
	if f.Kind == ToggleField {
		f.Default = "false"
	}
	Fields = append(Fields, &f)
	return &f
}

func FieldAt(path string) *Field {
	if i := slices.IndexFunc(Fields, func(f *Field) bool { return f.Path == path }); i >= 0 {
		return Fields[i]
	}
	return nil
}

// Format writes the field's value as an operator would type it. It is empty if the field is not set.
func (f *Field) Format(s Spec) string {
	value := s.At(f.Path)
	switch {
	case value.Type == gjson.Null:
		return ""
	case f.Kind == ListField || f.Kind == PairsField:
		return joinItems(f.Items(s))
	case f.Kind == ObjectField:
		return value.Get("@ugly").Raw
	}
	return value.String()
}

// Items are a list's entries, or a map's as key=value, by key.
func (f *Field) Items(s Spec) []string {
	if f.Kind != PairsField {
		return s.List(f)
	}
	entries := s.Pairs(f)
	return seq.Map(slices.Sorted(maps.Keys(entries)), func(key string) string { return key + "=" + entries[key] })
}

// Effective is Format, but says what an absent value means.
func (f *Field) Effective(s Spec) string { return cmp.Or(f.Format(s), f.Default) }

// Same reports whether Azure would see no difference in the field. Azure varies the letter case of sizes and IDs.
func (f *Field) Same(a, b Spec) bool {
	left, right := f.Effective(a), f.Effective(b)
	if f.Kind == ListField {
		left, right = joinItems(slices.Sorted(slices.Values(a.List(f)))), joinItems(slices.Sorted(slices.Values(b.List(f))))
	}
	return left == right || !f.exact && strings.EqualFold(left, right)
}

// Diffs lists the fields in which two specs differ, except those that only Azure sets.
func Diffs(from, to Spec) []Diff {
	var diffs []Diff
	for _, f := range Fields {
		if f.Effect != ReadOnly && !f.Same(from, to) {
			diffs = append(diffs, Diff{Field: f.Path, Label: f.Label, From: f.Effective(from), To: f.Effective(to)})
		}
	}
	return diffs
}

// Diff is one field's old and new value, as an operator would type them.
type Diff struct {
	Field string `json:"field"` // a Field's Path, or "name"
	Label string `json:"-"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// InWords is the diff as people read it: a toggle is on or off.
func (d Diff) InWords() Diff {
	if field := FieldAt(d.Field); field != nil && field.Kind == ToggleField {
		words := map[string]string{"true": "on", "false": "off"}
		d.From, d.To = cmp.Or(words[d.From], d.From), cmp.Or(words[d.To], d.To)
	}
	return d
}
