// Package screen defines what a screen is, what it can ask of the program,
// and how its keys are declared. Everything here runs on the UI's one goroutine, except the work given to Go.
package screen

import (
	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ui/widget"
)

// The smallest terminal in which screens are shown. Below it they get no keys, so nothing is confirmed unseen.
const (
	MinWidth  = 60
	MinHeight = 16
)

// Screen is a pointer to one screen's state. Embed Base for the methods that it has no use for.
type Screen interface {
	// Title is the screen's part of the breadcrumb.
	Title() string
	// Actions are the screen's keys as they stand now. The first that has the pressed key takes it.
	Actions() []Bound
	// View draws the room between header and footer. What is too wide or too tall is cut off.
	View(width, height int) []widget.Line

	// Refresh tells the top screen that Context.Snapshot may be new. It is also called when a screen comes to the top.
	Refresh()
	// Update receives a tea.PasteMsg, or a tea.KeyPressMsg that no action took. The wheel arrives as the actions
	// "up" and "down", and a click goes to the line that was clicked.
	Update(msg tea.Msg)
	// Cluster is the cluster that the screen is about, which gets the live watch and the badges. If it is
	// zero, that of the screen below holds.
	Cluster() ops.ClusterID
	// Typing reports whether text is being entered. Printable keys then go to Update, not to actions.
	Typing() bool
	// Floats reports whether View is a box to lay over the screen below.
	Floats() bool
	// Applies reports whether the screen's writing actions start a run. On every other screen they only lead to a plan.
	Applies() bool
	// SpansClusters reports whether the screen acts on several clusters, so that the cluster of the screen below does not hold.
	SpansClusters() bool
}

// Base is a screen's defaults.
type Base struct{}

func (Base) Refresh() {}

func (Base) Update(tea.Msg) {}

func (Base) Cluster() ops.ClusterID { return ops.ClusterID{} }

func (Base) Typing() bool { return false }

func (Base) Floats() bool { return false }

func (Base) Applies() bool { return false }

func (Base) SpansClusters() bool { return false }
