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

// Bindings give actions, by name, other keys than they were declared with. The zero value leaves all as declared.
type Bindings struct {
	configured map[string][]string
	yielded    map[binding]bool // the keys that actions have given up to the configuration
}

// Of is the keys that an action has. One that has yielded them all is still in the command palette.
func (b Bindings) Of(k Key) []string {
	keys, configured := b.configured[k.Name]
	if !configured {
		keys = k.Keys
	}
	return seq.Filter(keys, func(key string) bool { return !b.yielded[binding{k.Group, k.Name, key}] })
}

// KeyOf is the first key of the named action, for a hint in a screen's own text. One without a key is named as typed in the palette.
func (c *Context) KeyOf(name string) string {
	for _, k := range declared() {
		if keys := c.Bindings.Of(k); k.Name == name && len(keys) > 0 {
			return keys[0]
		}
	}
	return ":" + name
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
	b, names := Bindings{map[string][]string{}, map[binding]bool{}}, ActionNames()
	for _, typed := range slices.Sorted(maps.Keys(configured)) {
		name := strings.ToLower(strings.TrimSpace(typed))
		if !slices.Contains(names, name) {
			return Bindings{}, errs.Errorf(errs.Invalid, "there is no action %q to bind a key to", typed).WithFix("%s", txt.Suggest(name, names))
		}
		for _, key := range configured[typed] {
			if key = strings.TrimSpace(key); utf8.RuneCountInString(key) > 1 {
				key = strings.ToLower(strings.ReplaceAll(key, " ", "")) // a lone letter's case tells it from another key
			}
			if !keySyntax.MatchString(key) || key == "ctrl+c" {
				return Bindings{}, errs.Errorf(errs.Invalid, "%q is not a key that %s can have", key, name).
					WithFix("Write one character, such as s or S, or a name, such as enter, f5 or ctrl+s. ctrl+c always quits.")
			}
			b.configured[name] = append(b.configured[name], key)
		}
	}
	for _, group := range Groups {
		for _, other := range Groups {
			if err := b.clash(group, other); err != nil {
				return Bindings{}, err
			}
		}
	}
	return b, nil
}

// clash finds a key that was given to an action of one group while an action of the other has it. A configuration
// that was once valid stays so: a key that has come since it could be written yields to it.
func (b Bindings) clash(group, other Group) error {
	if group.Title != other.Title && !group.Shared && !other.Shared {
		return nil
	}
	for _, k := range group.Keys {
		for _, key := range b.configured[k.Name] {
			for _, rival := range other.Keys {
				declaredSo := slices.Contains(k.Keys, key) && slices.Contains(rival.Keys, key)
				held := binding{rival.Group, rival.Name, key}
				switch _, configured := b.configured[rival.Name]; {
				case rival.Name == k.Name || declaredSo || !slices.Contains(b.Of(rival), key):
				case configured && k.spread(): // it is k that yields, when the two are compared the other way round
				case k.spread() || rival.spread() || !configured && !settled[held]:
					b.yielded[held] = true
				default:
					return errs.Errorf(errs.Invalid, "the key %s is bound to both %s and %s", key, k.Name, rival.Name).
						WithFix("Give one of them another key.")
				}
			}
		}
	}
	return nil
}
