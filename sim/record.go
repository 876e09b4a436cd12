package sim

import (
	"encoding/json"
	"fmt"
)

// recordFile is what `akspool snapshot` writes about itself. No cluster's name has a dot.
const (
	recordFile    = "akspool.snapshot.json"
	recordVersion = 1
)

// readRecord gives a sentence for each source that the snapshot could not read.
func readRecord(in folder, file string) (notes []string, err error) {
	text, err := in.read(file)
	if err != nil {
		return nil, err
	}
	var record struct {
		Version int
		Gaps    []struct{ Message string }
	}
	if err := json.Unmarshal(text, &record); record.Version > recordVersion {
		return nil, fmt.Errorf("%s: version %d is newer than this akspool, which reads version %d; upgrade it", in.path(file), record.Version, recordVersion)
	} else if err != nil {
		return nil, fmt.Errorf("%s is damaged; take the snapshot again, or delete the file: %w", in.path(file), err)
	}
	for _, gap := range record.Gaps {
		notes = append(notes, gap.Message)
	}
	return notes, nil
}
