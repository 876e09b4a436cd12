package ui_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"akspool/ops/seq"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui"
	"akspool/ui/screen"
	"akspool/ui/uitest"
)

// earlier are the groups that configurations were written against.
func earlier(t *testing.T) (groups []screen.Group) {
	table, err := os.ReadFile("screen/settled_keys.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		title, actions, _ := strings.Cut(line, ": ")
		groups = append(groups, screen.Group{Title: title, Shared: slices.Contains([]string{"Everywhere", "Moving", "Lists"}, title),
			Keys: seq.Map(strings.Fields(actions), func(action string) screen.Key {
				name, keys, _ := strings.Cut(action, "=")
				return screen.Key{Name: name, Keys: strings.Split(keys, ","), Group: title}
			})})
	}
	return groups
}

// beside are the other actions that are in force together with the named one.
func beside(groups []screen.Group, name string) (rivals []screen.Key) {
	for _, own := range groups {
		for _, other := range groups {
			if (own.Title == other.Title || own.Shared || other.Shared) && slices.ContainsFunc(own.Keys, func(k screen.Key) bool { return k.Name == name }) {
				rivals = append(rivals, seq.Filter(other.Keys, func(k screen.Key) bool { return k.Name != name })...)
			}
		}
	}
	return rivals
}

func keysOf(groups []screen.Group) []screen.Key {
	return slices.Concat(seq.Map(groups, func(g screen.Group) []screen.Key { return g.Keys })...)
}

func nameOf(k screen.Key) string { return k.Name }

func TestEveryKeyThatAnActionCouldBeGivenStillWins(t *testing.T) {
	old, tried := earlier(t), 0
	for _, name := range seq.Distinct(seq.Map(keysOf(old), nameOf)) {
		before, now := beside(old, name), beside(screen.Groups, name)
		for _, key := range seq.Distinct(slices.Concat(seq.Map(now, func(k screen.Key) []string { return k.Keys })...)) {
			has := func(k screen.Key) bool { return slices.Contains(k.Keys, key) }
			if slices.ContainsFunc(before, has) || slices.ContainsFunc(keysOf(old), func(k screen.Key) bool { return k.Name == name && has(k) }) {
				continue
			}
			tried++
			bound, err := screen.NewBindings(map[string][]string{name: {key}})
			if rival, kept := seq.Find(now, func(k screen.Key) bool { return slices.Contains(bound.Of(k), key) }); err != nil || kept {
				t.Errorf("%s: %s was valid, but %s still has the key (%v)", name, key, rival.Name, err)
			}
		}
	}
	if tried == 0 {
		t.Error("no key is new")
	}
}

func TestActionsThatCouldShareAKeyStillCan(t *testing.T) {
	old := earlier(t)
	names := seq.Distinct(seq.Map(keysOf(old), nameOf))
	for _, name := range names {
		before := seq.Map(beside(old, name), nameOf)
		for _, other := range seq.Distinct(seq.Map(beside(screen.Groups, name), nameOf)) {
			if slices.Contains(names, other) && !slices.Contains(before, other) {
				if err := ui.CheckKeys(map[string][]string{name: {"f9"}, other: {"f9"}}); err != nil {
					t.Error(err)
				}
			}
		}
	}
	if ui.CheckKeys(map[string][]string{"palette": {"f9"}, "scale": {"f9"}}) == nil || ui.CheckKeys(map[string][]string{"palette": {"s"}}) == nil {
		t.Error("a configuration that knows of the palette may clash with it")
	}
}

func TestANewActionKeepsTheKeysThatTheConfigurationLeavesIt(t *testing.T) {
	story{Options: ui.Options{Cluster: estate.Name, Keys: map[string][]string{"up": {"up", "ctrl+p"}}}}.run(t,
		func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
			op.Select("batch").Press("ctrl+p").SeesRow("▌", "apps").Lacks("Command palette").Press(":").Sees("Command palette")
		})
}

func TestAConfiguredKeyWinsOverANewOneThatIsInForceEverywhere(t *testing.T) {
	story{Options: ui.Options{Cluster: estate.Name, Keys: map[string][]string{"history": {":"}}}}.run(t,
		func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
			op.Sees("batch").Press(":").Sees("› history").Press("ctrl+p").Sees("Command palette")
		})
}
