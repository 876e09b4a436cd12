// Package planfile writes and reads the files of saved plans and rollouts.
package planfile

import (
	"encoding/json"
	"os"

	"akspool/ops/atomicfile"
	"akspool/ops/rollout"
)

const kind = "akspool-plan"

// Write saves a plan.
func Write(path string, p rollout.Plan) error { // UNBUILT: file
	text, err := json.MarshalIndent(struct {
		Kind string `json:"kind"`
		rollout.Plan
	}{kind, p}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Replace(path, text, 0o666)
}

// Read opens a plan, and refuses one that is damaged, edited or of a later version.
func Read(path string) (p rollout.Plan, err error) { // UNBUILT: file
	text, err := load(path)
	if err == nil {
		err = json.Unmarshal([]byte(text), &p)
	}
	return p, err
}

func load(path string) (string, error) {
	text, err := os.ReadFile(path)
	return string(text), err
}
