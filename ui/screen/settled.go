package screen

import (
	_ "embed"
	"strings"
)

// settledKeys has a line for each group, with the actions and default keys that every configuration was written against.
// Nothing is ever added to it: whatever has come since gives way to a configuration.
//
//go:embed settled_keys.txt
var settledKeys string

// binding is one key of an action in a group. Without a key it stands for the action's place in the group, and with
// only a name for the action.
type binding struct{ group, name, key string }

var settled = func() map[binding]bool {
	all := map[binding]bool{}
	for line := range strings.Lines(settledKeys) {
		group, actions, _ := strings.Cut(line, ": ")
		for action := range strings.FieldsSeq(actions) {
			name, keys, _ := strings.Cut(action, "=")
			all[binding{name: name}], all[binding{group, name, ""}] = true, true
			for key := range strings.SplitSeq(keys, ",") {
				all[binding{group, name, key}] = true
			}
		}
	}
	return all
}()

// spread reports whether an action has reached its group since, so that a configuration could not foresee a clash there.
func (k Key) spread() bool {
	return settled[binding{name: k.Name}] && !settled[binding{k.Group, k.Name, ""}]
}
