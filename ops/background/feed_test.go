package background

import (
	"strings"
	"testing"

	"akspool/ops"
)

func TestTheLogIsBoundedAndASlowReaderIsToldWhatItMissed(t *testing.T) {
	var feed Feed[ops.Event]
	add := func(events int) {
		feed.Update(func() {
			for range events {
				feed.Add(ops.Event{Seq: feed.NextSeq()})
			}
		})
	}
	add(10)
	var read []ops.Event
	feed.Follow(func(event ops.Event) {
		if read = append(read, event); event.Seq == 10 {
			add(keptEvents + 20)
		}
	}, func() bool { return feed.NextSeq() > 11 }, func(gap ops.Event) ops.Event { return gap })
	if len(read) != 11+keptEvents {
		t.Fatalf("%d events were read", len(read))
	}
	if gap := read[10]; gap.Kind != ops.EventWarning || !strings.HasPrefix(gap.Message, "20 lines") || read[11].Seq != 31 {
		t.Errorf("a reader that is far behind gets %+v", read[9:12])
	}
}
