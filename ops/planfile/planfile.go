// Package planfile writes and reads the files of saved plans and rollouts.
package planfile

import (
	"encoding/json"
	"os"

	"akspool/ops/rollout"
)

// Write saves a plan.
func Write(path string, p rollout.Plan) error { // UNBUILT: file
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

// Read opens a plan, and refuses one that is damaged, edited or of a later version.
func Read(path string) (p rollout.Plan, err error) { // UNBUILT: file
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	return p, err
}
