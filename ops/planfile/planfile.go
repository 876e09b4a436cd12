// Package planfile writes and reads the files of saved plans and rollouts. docs/saved-plans.md describes the format.
package planfile

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"akspool/ops/rollout"
)

const (
	kind = "akspool-plan"
	// Version is the format that is written, and the latest that is read.
	Version = 1
	// MaxBytes limits a file's text, as UTF-8.
	MaxBytes = 32 << 20
	maxDepth = 64
)

// marker finds the kind even in a file that is too damaged to parse.
var marker = regexp.MustCompile(`"kind"\s*:\s*"` + kind + `"`)

// file is a plan with what identifies it.
type file struct {
	Kind    string `json:"kind"`
	Version int    `json:"version"`
	rollout.Plan
	Checksum string `json:"checksum,omitempty"`
}

// tree is a file as plain JSON values. Encoded again, it has sorted keys and one spelling of each string and number.
type tree map[string]any

func (t tree) canonical() []byte {
	encoded, _ := json.Marshal(t) // it has been decoded from JSON
	return encoded
}

// unseal takes the checksum out of the tree, and returns the one that the rest should have.
func (t tree) unseal() string {
	delete(t, "checksum")
	return fmt.Sprintf("sha256:%x", sha256.Sum256(t.canonical()))
}

// holdsPoolValues reports whether a member has a pool's own values. These are compared with Azure's or written to it, so
// they must stay exact. Whatever shows them cleans them, as it does when they come from Azure.
func holdsPoolValues(member string) bool {
	return slices.Contains([]string{"edits", "amendments", "body", "changes", "basis"}, member)
}
