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
	Az        string // the flag of `az aks nodepool`, if it has one; by default Flag
	Terraform string // the azurerm argument; block.argument if nested
	Effect    Effect
	Kind      FieldKind
	Choices   []string
	Common    bool   // forms show it before the operator asks for more
	Default   string // what an absent value means, if Azure does not choose one
	Amendable bool   // it also has the flags --add-FLAG and --remove-FLAG

	low, high int // of a number
	// rule checks a text, a list's item or a key=value pair, and returns it as Azure spells it.
	rule func(string) (string, error)
	// codec is nil if ARM holds the value as it is typed.
	codec *codec
	// notInAz marks a flag that az has only with its preview extension, or that takes other values there.
	notInAz bool
	// exact marks a value whose letter case and white space count.
	exact bool
}

// Fields is the field table, in display order.
var Fields []*Field

func declare(f Field) *Field {
	if f.Az == "" && !f.notInAz {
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
		return JoinItems(f.Items(s))
	case f.Kind == ObjectField:
		return s.Writable().At(f.Path).Get("@ugly").Raw
	case f.codec != nil:
		return f.codec.decode(value)
	}
	return value.String()
}

// TakesFile reports whether az reads the field's value from a file.
func (f *Field) TakesFile() bool { return f.Kind == ObjectField || f == Greeting }

// OfNodes reports whether the nodes have to be reimaged or replaced for a new value, other than by an upgrade.
func (f *Field) OfNodes() bool {
	return f.Effect == NeedsRotation || f.Effect == Reimages && f != Version
}

// OffFlag is the flag with which az switches a toggle off on an existing pool, or empty.
func (f *Field) OffFlag() string {
	if feature, found := strings.CutPrefix(f.Flag, "enable-"); found && f.Effect == Reimages {
		return "disable-" + feature
	}
	return ""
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
	switch f.Kind {
	case ListField:
		left, right = JoinItems(slices.Sorted(slices.Values(a.List(f)))), JoinItems(slices.Sorted(slices.Values(b.List(f))))
	case ObjectField:
		left, right = canonical(left), canonical(right)
	default:
	}
	return left == right || !f.exact && strings.EqualFold(left, right) || f.sameRedacted(a, b)
}

// Diffs lists the fields in which two specs differ, except those that only Azure sets.
func Diffs(from, to Spec) []Diff {
	var diffs []Diff
	for _, f := range Fields {
		if f.Effect != ReadOnly && !f.Same(from, to) {
			diffs = append(diffs, f.Diff(from, to))
		}
	}
	return diffs
}

// Diff is the field's value in two specs.
func (f *Field) Diff(from, to Spec) Diff {
	return Diff{Field: f.Path, Label: f.Label, From: f.inDiff(from), To: f.inDiff(to)}
}

func (f *Field) inDiff(s Spec) string {
	if value := s.At(f.Path); f.codec != nil {
		return cmp.Or(value.Str, value.Get("@ugly").Raw)
	}
	return f.Effective(s)
}

// Diff is one field's old and new value, as an operator would type them. A list of objects and a base64 text are as ARM
// holds them.
type Diff struct {
	Field string `json:"field"` // a Field's Path, or "name"
	Label string `json:"-"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// InWords is the diff as people read it: a toggle is on or off, and no value is encoded.
func (d Diff) InWords() Diff {
	f := FieldAt(d.Field)
	words := func(value string) string {
		switch {
		case f == nil || value == "":
		case f.Kind == ToggleField:
			return cmp.Or(map[string]string{"true": "on", "false": "off"}[value], value)
		case f == Greeting:
			return f.Format(Edits{Set(f, value)}.Spec())
		case f.codec != nil:
			return f.Format(Edits{{Path: f.Path, JSON: value}}.Spec())
		}
		return value
	}
	d.From, d.To = words(d.From), words(d.To)
	return d
}
