package props

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"akspool/ops/seq"
)

// Amendment adds items to a list or a map, or removes some, and keeps all others. An added item replaces one with the
// same key.
type Amendment struct {
	Path   string   `json:"field"`
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"` // keys
}

// Amendments has at most one entry for each field.
type Amendments []Amendment

// Of returns the field's amendment, which may be empty.
func (as Amendments) Of(f *Field) Amendment {
	if at := slices.IndexFunc(as, func(a Amendment) bool { return a.Path == f.Path }); at >= 0 {
		return as[at]
	}
	return Amendment{Path: f.Path}
}

// With parses more items to add, or more keys to remove.
func (as Amendments) With(f *Field, text string, remove bool) (Amendments, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	a, rule := as.Of(f), f.rule
	into := &a.Add
	if remove {
		into, rule = &a.Remove, f.keyRule
	}
	items, err := f.parseItems([]string{JoinItems(*into), text}, rule)
	switch {
	case err != nil:
		return nil, err
	case len(splitItems([]string{text}, true)) == 0:
		return nil, errors.New("the value is empty")
	}
	*into = items
	for _, key := range a.Remove {
		if slices.ContainsFunc(a.Add, func(item string) bool { return f.hasKey(item, key) }) {
			return nil, fmt.Errorf("%q is both added and removed", key)
		}
	}
	others := slices.DeleteFunc(slices.Clone(as), func(other Amendment) bool { return other.Path == f.Path })
	return append(others, a), f.distinctKeys(a.Add)
}

// Edit is the field's whole new value for a pool. absent are the keys to remove that the pool does not have.
func (a Amendment) Edit(s Spec) (edit Edit, absent []string) {
	f := FieldAt(a.Path)
	items := f.Items(s)
	for _, key := range a.Remove {
		had := len(items)
		if items = slices.DeleteFunc(items, func(item string) bool { return f.hasKey(item, key) }); len(items) == had {
			absent = append(absent, key)
		}
	}
	for _, added := range a.Add {
		if at := slices.IndexFunc(items, func(item string) bool { return f.identity(item) == f.identity(added) }); at >= 0 {
			items[at] = added
		} else {
			items = append(items, added)
		}
	}
	return f.SetItems(items), absent
}

// Lost are the items of one spec whose keys the other lacks.
func (f *Field) Lost(from, to Spec) []string {
	kept := seq.Map(f.Items(to), f.identity)
	return seq.Filter(f.Items(from), func(item string) bool { return !slices.Contains(kept, f.identity(item)) })
}

// Key is an item without its value. A node can have two taints of one key, if their effects differ.
func (f *Field) Key(item string) string {
	key, _, _ := strings.Cut(item, "=")
	if f == Taints {
		pair, effect, _ := strings.Cut(item, ":")
		key, _, _ = strings.Cut(pair, "=")
		return key + ":" + effect
	}
	return key
}

// identity is what no two items of the field may share.
func (f *Field) identity(item string) string {
	if f == Taints || f == Labels {
		return f.Key(item)
	}
	return strings.ToLower(f.Key(item))
}

// hasKey lets a taint's key stand for all its effects.
func (f *Field) hasKey(item, key string) bool {
	if f == Taints && !strings.Contains(key, ":") {
		return strings.HasPrefix(f.identity(item), key+":")
	}
	return f.identity(item) == f.identity(key)
}

func (f *Field) distinctKeys(items []string) error {
	seen := map[string]string{}
	for _, item := range items {
		if earlier, twice := seen[f.identity(item)]; twice {
			return fmt.Errorf("%q and %q set the same key", earlier, item)
		}
		seen[f.identity(item)] = item
	}
	return nil
}

// keyRule is lenient about the key itself, because the pool may have one that akspool would not write.
func (f *Field) keyRule(text string) (string, error) {
	key, effect, hasEffect := strings.Cut(text, ":")
	switch before, _, hasValue := strings.Cut(text, "="); {
	case hasValue:
		if f == Taints && hasEffect {
			before += ":" + effect
		}
		return "", fmt.Errorf("%.80q is not a key: give %.80q alone", text, before)
	case f == Taints && hasEffect:
		return taintRule(key + ":" + effect)
	case f == VMScale || f == VMAutoscale:
		return sizeRule(text)
	}
	return text, nil
}
