package run

import (
	"strings"
	"testing"

	"akspool/ops"
)

func TestTheLogIsBoundedAndASlowReaderIsToldWhatItMissed(t *testing.T) {
	p := newProgress(ops.Plan{}, nil, func() {})
	for i := range keptEvents + 30 {
		p.logf(ops.EventProgress, "%d", i+1)
	}
	if len(p.run.Events) != keptEvents {
		t.Errorf("%d events are kept", len(p.run.Events))
	}
	if _, events, _ := p.since(10); events[0].Kind != ops.EventWarning || !strings.HasPrefix(events[0].Message, "20 lines") || events[1].Message != "31" {
		t.Errorf("a reader that is far behind gets %+v", events[:2])
	}
	if _, events, _ := p.since(keptEvents + 29); len(events) != 1 || events[0].Seq != keptEvents+30 {
		t.Errorf("a reader that keeps up gets %+v", events)
	}
}
