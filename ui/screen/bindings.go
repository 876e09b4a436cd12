package screen

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Bindings give actions, by name, other keys than they were declared with.
type Bindings map[string][]string

// Of is the keys that an action has.
func (b Bindings) Of(k Key) []string {
	if keys, ok := b[k.Name]; ok {
		return keys
	}
	return k.Keys
}

// KeyOf is the first key of the named action, for a hint in a screen's own text.
func (c *Context) KeyOf(name string) string {
	for _, k := range declared() {
		if keys := c.Bindings.Of(k); k.Name == name && len(keys) > 0 {
			return keys[0]
		}
	}
	return ""
}

func declared() []Key {
	return slices.Concat(seq.Map(Groups, func(g Group) []Key { return g.Keys })...)
}

// ActionNames are the names that Bindings can have, sorted.
func ActionNames() []string {
	return seq.Distinct(seq.Map(declared(), func(k Key) string { return k.Name }))
}

var keySyntax = regexp.MustCompile(`^(\S|(ctrl\+)?(alt\+)?(shift\+)?(enter|tab|esc|space|backspace|delete|insert|` +
	`up|down|left|right|home|end|pgup|pgdown|f[1-9]|f1[0-2])|(ctrl\+|alt\+|ctrl\+alt\+)[^\sA-Z])$`)

// NewBindings checks the configured keys. The error names an unknown action, an unknown key or a clash.
func NewBindings(configured map[string][]string) (Bindings, error) {
	b, names := Bindings{}, ActionNames()
	for _, typed := range slices.Sorted(maps.Keys(configured)) {
		name := strings.ToLower(strings.TrimSpace(typed))
		if !slices.Contains(names, name) {
			return nil, errs.Errorf(errs.Invalid, "there is no action %q to bind a key to", typed).WithFix("%s", txt.Suggest(name, names))
		}
		for _, key := range configured[typed] {
			if key = strings.TrimSpace(key); utf8.RuneCountInString(key) > 1 {
				key = strings.ToLower(strings.ReplaceAll(key, " ", "")) // a lone letter's case tells it from another key
			}
			if !keySyntax.MatchString(key) || key == "ctrl+c" {
				return nil, errs.Errorf(errs.Invalid, "%q is not a key that %s can have", key, name).
					WithFix("Write one character, such as s or S, or a name, such as enter, f5 or ctrl+s. ctrl+c always quits.")
			}
			b[name] = append(b[name], key)
		}
	}
	for _, group := range Groups {
		for _, other := range Groups {
			if err := b.clash(group, other); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// newerActions were added after some configurations were written, so each gives up its key if a configuration uses it.
var newerActions = []string{"accept-listed", "impact", "other-way"}

// clash finds a key that was given to an action of one group while an action of the other has it.
func (b Bindings) clash(group, other Group) error {
	if group.Title != other.Title && !group.Shared && !other.Shared {
		return nil
	}
	for _, k := range group.Keys {
		for _, key := range b[k.Name] {
			for _, rival := range other.Keys {
				declaredSo := slices.Contains(k.Keys, key) && slices.Contains(rival.Keys, key)
				switch _, configured := b[rival.Name]; {
				case rival.Name == k.Name || declaredSo || !slices.Contains(b.Of(rival), key):
				case !configured && slices.Contains(newerActions, rival.Name):
					b[rival.Name] = nil
				default:
					return errs.Errorf(errs.Invalid, "the key %s is bound to both %s and %s", key, k.Name, rival.Name).
						WithFix("Give one of them another key.")
				}
			}
		}
	}
	return nil
}
