package ops

import (
	"slices"
	"time"

	"akspool/ops/props"
	"akspool/ops/seq"
)

// IntentVersion is the format of an Intent. Version 1 has no Source, Scaler or Held, its consents are bare, and its
// batch is a number. It is read as it is, and written again as this version.
const IntentVersion = 2

// Goal is what an intent sets out to do.
type Goal string

// The goals. The last two are not rotations, but need the same protection against a run that dies midway.
const (
	KeepName          Goal = "keep-name"
	NewName           Goal = "new-name"
	DeleteGoal        Goal = "delete"
	RestartAutoscaler Goal = "restart-autoscaler"
)

// Noun is the goal in an operator's words.
func (g Goal) Noun() string {
	switch g {
	case DeleteGoal:
		return "deletion"
	case RestartAutoscaler:
		return "autoscaler restart"
	default:
		return "rotation"
	}
}

// Role is a pool's part in a rotation. Names cannot tell: two of the pools may have the same one.
type Role string

const (
	Original  Role = "original"
	Temporary Role = "temporary"
	Final     Role = "final"
)

type Direction string

const (
	Forward  Direction = "forward"
	Back     Direction = "back" // to the original pool
	KeepTemp Direction = "keep" // to the pool that was created first
)

// Intent is a rotation's stored state. Each pool that takes part has a copy in its tags.
type Intent struct {
	Version   int       `json:"v"`
	ID        string    `json:"id"`
	Goal      Goal      `json:"goal"`
	Role      Role      `json:"role"`
	Direction Direction `json:"direction"`
	Pool      string    `json:"pool"`          // the original name
	Via       string    `json:"via,omitempty"` // the pool created first: the temporary or the new name
	Started   time.Time `json:"started"`
	// By is who began it, as user@host. It is only shown, so an older akspool may ignore it and leave it out.
	By string `json:"by,omitempty"`

	// Edits are the change. Only the original's copy has them, as later pools are cloned with them applied.
	Edits props.Edits `json:"edits,omitempty"`
	// From nodes of this pool are replaced by To nodes of the next.
	From int `json:"from"`
	To   int `json:"to"`

	Was  Settings `json:"was"`  // what a rollback restores
	Will Settings `json:"will"` // what the new pool ends with

	Drain     DrainOptions `json:"drain,omitzero"`
	Accept    Consents     `json:"accept,omitempty"`
	SoakUntil time.Time    `json:"soakUntil,omitzero"`
	Held      bool         `json:"held,omitempty"` // it has paused for Drain.Hold

	// These two show what others have changed: a fingerprint of the settings that this pool was cloned from, and this
	// pool's autoscaler as akspool last wrote or saw it.
	Source string      `json:"source,omitempty"`
	Scaler *Autoscaler `json:"scaler,omitempty"`
}

// Settings are what a rotation changes while it runs, and sets to their final values with its last write.
type Settings struct {
	Autoscaler Autoscaler `json:"autoscaler"`
	Version    string     `json:"version,omitempty"` // as the owner spelled it: 1.33 or 1.33.5
}

// Rotation is an unfinished intent, as a cluster's pools show it.
type Rotation struct {
	Intent // the authoritative copy: the oldest pool's
	// The pools that carry its ID, or nil.
	OriginalPool, TemporaryPool, FinalPool *Pool
	// Untagged has the original's name and no rotation's tags, while the original is missing. It may be the original.
	Untagged *Pool
}

// Rotations are the cluster's unfinished intents. Tags that cannot be read are left to Pool.Intent to report.
func (c Cluster) Rotations() []Rotation {
	if !slices.ContainsFunc(c.Pools, func(p Pool) bool { return p.Claimed }) {
		return nil
	}
	intents := make([]*Intent, len(c.Pools))
	for i, p := range c.Pools {
		intents[i], _ = p.Intent()
	}
	var found []Rotation
	for _, role := range []Role{Original, Temporary, Final} {
		for i, in := range intents {
			if in != nil && in.Role == role {
				found = join(found, *in, &c.Pools[i])
			}
		}
	}
	for i, r := range found {
		if p, exists := c.Pool(r.Pool); exists && !p.Claimed && r.OriginalPool == nil {
			found[i].Untagged = &p
		}
	}
	return found
}

func join(rotations []Rotation, in Intent, pool *Pool) []Rotation {
	at := 0
	for at < len(rotations) && rotations[at].ID != in.ID {
		at++
	}
	if at == len(rotations) {
		rotations = append(rotations, Rotation{Intent: in})
	}
	// A pool that was copied by hand carries the tags too, but under a name that the intent does not give.
	switch r := &rotations[at]; {
	case pool.Name != in.NameOf(in.Role):
		if r.OriginalPool == nil && r.TemporaryPool == nil && r.FinalPool == nil {
			return rotations[:at]
		}
	case in.Role == Original:
		r.OriginalPool = pool
	case in.Role == Temporary:
		r.TemporaryPool = pool
	default:
		r.FinalPool = pool
	}
	return rotations
}

// NameOf is the name of the pool that has this role.
func (in Intent) NameOf(role Role) string {
	if role == Temporary || role == Final && in.Goal == NewName {
		return in.Via
	}
	return in.Pool
}

// RotationOf finds the unfinished intent that involves a pool name, whether or not that pool exists now.
func (c Cluster) RotationOf(name string) (Rotation, bool) {
	return seq.Find(c.Rotations(), func(r Rotation) bool { return r.Pool == name || r.Via == name })
}

// UsesLease reports whether its runner holds a Lease, which one that does not use Kubernetes cannot.
func (in Intent) UsesLease() bool { return !in.Drain.None && in.Goal != RestartAutoscaler }

// Diffs are the change that the rotation makes. Once the original pool is gone, the tags no longer have it.
func (r Rotation) Diffs() []props.Diff {
	var diffs []props.Diff
	if r.Goal == NewName {
		diffs = append(diffs, props.Diff{Field: "name", From: r.Pool, To: r.Via})
	}
	if p := r.OriginalPool; p != nil && (r.Goal == KeepName || r.Goal == NewName) {
		was, will := p.Spec.With(r.Was.Autoscaler.Edits()...).With(props.Set(props.Count, r.From)), r.Will.Autoscaler.Edits()
		diffs = append(diffs, props.Diffs(was, was.With(r.Edits...).With(will...).With(props.Set(props.Count, r.To)))...)
	}
	return diffs
}

// CanRollBack reports whether the original pool is still there to return to.
func (r Rotation) CanRollBack() bool {
	return r.OriginalPool != nil && r.OriginalPool.State != Deleting
}

// Offers are the usual ways to end a rotation that nobody is running.
func (r Rotation) Offers(cluster ClusterID) []Offer {
	offers := []Offer{{Label: "Resume it", Change: Change{Kind: Resume, Cluster: cluster, Pool: r.Pool}}}
	if r.CanRollBack() && r.Direction != Back {
		offers = append(offers, Offer{Label: "Roll it back", Change: Change{Kind: Rollback, Cluster: cluster, Pool: r.Pool}})
	}
	return offers
}

// CanKeep reports whether the rotation can end on the pool that it created first.
func (r Rotation) CanKeep() bool {
	if r.Goal == NewName {
		return r.OriginalPool == nil // for when another pool has taken the original's name
	}
	return r.Goal == KeepName && r.Role != Final && (r.TemporaryPool == nil || r.TemporaryPool.State != Deleting)
}
