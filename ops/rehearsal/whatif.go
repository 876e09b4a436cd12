package rehearsal

import (
	"errors"
	"fmt"
	"strings"
)

// AccidentKind is what --what-if takes.
type AccidentKind string

const (
	ZoneLost    AccidentKind = "zone-lost"
	SpotEvicted AccidentKind = "spot-evicted"
	LoadDoubled AccidentKind = "load-doubled"
)

// AccidentKinds are all of them, each with the words that follow "what if".
var AccidentKinds = []struct {
	Kind     AccidentKind
	Question string
}{
	{ZoneLost, "a zone is lost"}, {SpotEvicted, "the Spot nodes are evicted"}, {LoadDoubled, "the load doubles"},
}

// Accident befalls the copy, and lasts for the rest of the rehearsal.
type Accident struct {
	Kind AccidentKind
	Zone string // that is lost; empty for the one with the most nodes
}

// WhatIf is zero for a rehearsal in which nothing goes wrong.
type WhatIf struct {
	Accident
	After bool // the change has ended, rather than halfway through it
}

// ErrNothingToStrike is the cause of a failed rehearsal whose cluster has, for instance, no Spot nodes to evict or no workloads
// that could be read.
var ErrNothingToStrike = errors.New("the accident found nothing to strike")

// ParseAccident reads a kind, or zone-lost=ZONE.
func ParseAccident(text string) (Accident, error) {
	name, zone, hasZone := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "=")
	for _, known := range AccidentKinds {
		if string(known.Kind) == name && (!hasZone || known.Kind == ZoneLost && zone != "") {
			return Accident{known.Kind, zone[strings.LastIndex(zone, "-")+1:]}, nil // a node's label spells it westeurope-2
		}
	}
	return Accident{}, fmt.Errorf("%q is not %s, %[2]s=ZONE, %s or %s", text, ZoneLost, SpotEvicted, LoadDoubled)
}
