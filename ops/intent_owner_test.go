package ops

import (
	"fmt"
	"strings"
	"testing"

	"akspool/ops/props"
)

func TestTheOwnerGivesWayWhenTagsAreShort(t *testing.T) {
	in := Intent{ID: "1", Goal: DeleteGoal, Role: Original, Direction: Forward, Pool: "apps", By: strings.Repeat("x", props.MaxTagValue)}
	for own, want := range map[int]string{1: in.By, props.MaxTags - 1: ""} {
		tags := map[string]string{}
		for i := range own {
			tags[fmt.Sprint("tag", i)] = "x"
		}
		pool := NewPool(ClusterID{}, "apps", props.Spec("{}").With(props.Set(props.Tags, tags)))
		if stored, err := pool.With(in.TagEdit(pool)).Intent(); err != nil || stored.By != want {
			t.Errorf("beside %d tags the intent is %+v, %v", own, stored, err)
		}
	}
}
