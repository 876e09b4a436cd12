package ops

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"akspool/ops/props"
)

// Batch is how many nodes are drained at a time. At most one member is set, and with none it is one node.
type Batch struct {
	Nodes   int
	Percent int  // of the pool, rounded up
	Auto    bool // as many as budgets, room and the health gate allow
}

// ParseBatch reads a number of nodes, a percentage or "auto".
func ParseBatch(text string) (Batch, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	n, err := strconv.ParseUint(strings.TrimSpace(number), 10, 16)
	switch {
	case strings.EqualFold(number, "auto") && !percent:
		return Batch{Auto: true}, nil
	case err == nil && percent && n >= 1 && n <= 100:
		return Batch{Percent: int(n)}, nil
	case err == nil && !percent && n >= 1 && n <= props.MaxPoolNodes:
		return Batch{Nodes: int(n)}, nil
	}
	return Batch{}, fmt.Errorf("%.60q is not a whole number from 1 to %d, a percentage from 1%% to 100%%, or auto", text, props.MaxPoolNodes)
}

// String is the batch as it is typed, and empty for the zero value.
func (b Batch) String() string {
	switch {
	case b.Auto:
		return "auto"
	case b.Percent > 0:
		return strconv.Itoa(b.Percent) + "%"
	case b.Nodes > 0:
		return strconv.Itoa(b.Nodes)
	}
	return ""
}

// Of is the most nodes that are drained at a time in a pool of this size.
func (b Batch) Of(poolNodes int) int {
	if b.Auto {
		return max(1, poolNodes)
	}
	return max(1, b.Nodes, (b.Percent*poolNodes+99)/100)
}

// MarshalJSON writes a number of nodes as a number, and the other forms as text.
func (b Batch) MarshalJSON() ([]byte, error) {
	if b.Auto || b.Percent > 0 {
		return json.Marshal(b.String())
	}
	return json.Marshal(b.Nodes)
}

func (b *Batch) UnmarshalJSON(data []byte) (err error) {
	*b, err = ParseBatch(strings.Trim(string(data), `"`))
	return err
}
