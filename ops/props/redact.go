package props

import (
	"encoding/json"
	"strings"

	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Redacted is the spec as a saved plan holds it: the state and the known fields in the table's order, with a digest for
// each value that may be secret. Field.Same finds no difference between the two.
func (s Spec) Redacted() Spec {
	if s == "" {
		return ""
	}
	kept := Spec("{}")
	for _, path := range []string{"provisioningState", "virtualMachineNodesStatus"} {
		kept = kept.With(Edit{Path: path, JSON: s.At(path).Raw})
	}
	for _, f := range seq.Filter(Fields, s.Has) {
		value := s.Value(f)
		switch {
		case f == Greeting:
			value = Set(f, f.redact(f.inDiff(s)))
		case f.Kind == PairsField:
			value = f.SetItems(seq.Map(f.Items(s), redactPair))
		case f.Kind == ObjectField:
			value.JSON = canonical(f.Format(s))
		}
		kept = kept.With(value)
	}
	if unknown := s.Unknown(); len(unknown) > 0 {
		encoded, _ := json.Marshal(unknown) // strings always encode
		kept = kept.With(Edit{Path: unknownMember, JSON: string(encoded)})
	}
	return kept
}

// Redacted hides the same values as Spec.Redacted.
func (d Diff) Redacted() Diff {
	if f := FieldAt(d.Field); f != nil {
		d.From, d.To = f.redact(d.From), f.redact(d.To)
	}
	return d
}

// MayHoldSecret reports whether a saved plan hides a value of the diff.
func (d Diff) MayHoldSecret() bool { return d.Redacted() != d || txt.IsHidden(d.To) }

// Same reports whether two diffs are one change, even if one has been redacted, or its JSON has been formatted again.
func (d Diff) Same(other Diff) bool {
	d, other = d.Redacted(), other.Redacted()
	if f := FieldAt(d.Field); f != nil && (f.Kind == ObjectField || f.codec != nil) {
		d.From, d.To, other.From, other.To = canonical(d.From), canonical(d.To), canonical(other.From), canonical(other.To)
	}
	return d.Field == other.Field && d.From == other.From && d.To == other.To
}

// sameRedacted reports whether the specs differ in the field only because one is redacted.
func (f *Field) sameRedacted(a, b Spec) bool {
	return (f == Greeting || f.Kind == PairsField) && f.redact(f.inDiff(a)) == f.redact(f.inDiff(b))
}

// redact takes a value as a Diff has it.
func (f *Field) redact(value string) string {
	switch {
	case f == Greeting:
		return txt.Hide(value)
	case f.Kind == PairsField && txt.HasCredential(value):
		return JoinItems(seq.Map(splitItems([]string{value}, false), redactPair))
	}
	return value
}

func redactPair(pair string) string {
	if key, value, _ := strings.Cut(pair, "="); txt.HasCredential(pair) {
		return key + "=" + txt.Hide(value)
	}
	return pair
}

// canonical is JSON with sorted keys, and one spelling of each number and string. Other text stays as it is.
func canonical(text string) string {
	var value any
	if text == "" || json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	encoded, _ := json.Marshal(value) // it has just been decoded
	return string(encoded)
}
