package screen

import (
	"math"

	"akspool/ops/seq"
	"akspool/ui/widget"
)

// Key is the part of an action that the footer, the help screen and the key reference show.
type Key struct {
	Name   string   // stable: the configuration rebinds by it. Actions that mean the same share a name
	Keys   []string // as Bubble Tea spells them: "s", "S", "enter", "ctrl+s", "shift+tab", "space"
	Label  string   // a word or two for the footer; empty keeps the action out of it
	Help   string   // a sentence
	Writes bool     // leads to a change
	Group  string   // the title of its keymap
}

// Action is one key of a screen of type S. It is declared once, in a Keymap.
type Action[S any] struct {
	Name   string
	Keys   []string
	Label  string
	Help   string
	Writes bool
	// When reports whether the action exists in the screen's present state. If not, the key is free. Nil is always.
	When func(S) bool
	// Refusal says why the action is impossible now, or returns "". Pressing the key shows the reason. It may be nil.
	Refusal func(S) string
	Run     func(S)
}

// Bound is an action of one open screen.
type Bound struct {
	Key
	Refusal string
	Run     func()
}

// Group is a keymap as the key reference lists it.
type Group struct {
	Title  string
	Shared bool // in force beside other groups, so no key of theirs can be given to it
	Keys   []Key
}

// Groups are all declared keymaps.
var Groups []Group

// Keymap is the actions of one kind of screen.
type Keymap[S any] struct {
	group   Group
	actions []Action[S]
}

// Declare makes a screen's keymap, in a package variable. The footer lists the actions in this order.
func Declare[S any](title string, actions ...Action[S]) Keymap[S] {
	return declare(Group{Title: title}, actions)
}

// DeclareShared makes a keymap that many screens use beside their own.
func DeclareShared[S any](title string, actions ...Action[S]) Keymap[S] {
	return declare(Group{Title: title, Shared: true}, actions)
}

func declare[S any](group Group, actions []Action[S]) Keymap[S] {
	for _, a := range actions {
		group.Keys = append(group.Keys, Key{a.Name, a.Keys, a.Label, a.Help, a.Writes, group.Title})
	}
	Groups = append(Groups, group)
	return Keymap[S]{group, actions}
}

// Bind gives the actions that exist now on a screen.
func (k Keymap[S]) Bind(s S) []Bound {
	bound := make([]Bound, 0, len(k.actions))
	for i, a := range k.actions {
		if a.When != nil && !a.When(s) {
			continue
		}
		b := Bound{Key: k.group.Keys[i], Run: func() { a.Run(s) }}
		if a.Refusal != nil {
			b.Refusal = a.Refusal(s)
		}
		bound = append(bound, b)
	}
	return bound
}

// Moving is the title of Movement.
const Moving = "Moving"

// Movement is the keymap of anything that scrolls or has a selection.
var Movement = DeclareShared(Moving,
	move("up", "Move up.", func(int) int { return -1 }, "up", "k"),
	move("down", "Move down.", func(int) int { return 1 }, "down", "j"),
	move("page-up", "Move up a page.", func(page int) int { return -page }, "pgup"),
	move("page-down", "Move down a page.", func(page int) int { return page }, "pgdown"),
	move("top", "Go to the top.", func(int) int { return -math.MaxInt32 }, "home", "g"),
	move("bottom", "Go to the bottom.", func(int) int { return math.MaxInt32 }, "end", "G"),
)

// MovementWhileTyping leaves home and end to the text's cursor.
func MovementWhileTyping(m widget.Mover) []Bound {
	return seq.Filter(Movement.Bind(m), func(b Bound) bool { return b.Name != "top" && b.Name != "bottom" })
}

func move(name, help string, by func(page int) int, keys ...string) Action[widget.Mover] {
	return Action[widget.Mover]{Name: name, Keys: keys, Help: help, Run: func(m widget.Mover) { m.Move(by(max(m.Page()-1, 1))) }}
}
