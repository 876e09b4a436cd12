package ops_test

import (
	"fmt"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
)

var soundIntent = fmt.Sprintf(`{"v":%d,"id":"a1","goal":"keep-name","role":"original","direction":"forward","pool":"apps","from":3,"to":4}`, ops.IntentVersion)

func alteredIntent(old, replacement string) string {
	return strings.Replace(soundIntent, old, replacement, 1)
}

// taggedPool has a rotation tag for each part that is not empty.
func taggedPool(parts ...string) ops.Pool {
	tags := map[string]string{}
	for i, part := range parts {
		if part != "" {
			tags[fmt.Sprint(ops.IntentTagPrefix, i+1)] = part
		}
	}
	return ops.NewPool(ops.ClusterID{}, "apps", "{}").With(props.Set(props.Tags, tags))
}

func wantRefusedTags(t *testing.T, pool ops.Pool, says string) {
	t.Helper()
	if in, err := pool.Intent(); in != nil || !errs.Is(err, errs.Refused) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %+v and %v, want a refusal that says %q", in, err, says)
	}
	if found := (ops.Cluster{Pools: []ops.Pool{pool}}).Rotations(); len(found) > 0 {
		t.Errorf("the tags are taken for a rotation: %+v", found)
	}
}

func TestSoundRotationTagsAreRead(t *testing.T) {
	if in, err := taggedPool(soundIntent[:20], soundIntent[20:]).Intent(); err != nil || in.To != 4 {
		t.Errorf("got %+v and %v", in, err)
	}
}

func TestRotationTagsOfANewerVersionAreRefused(t *testing.T) {
	newer := alteredIntent(fmt.Sprint(`"v":`, ops.IntentVersion), fmt.Sprint(`"v":`, ops.IntentVersion+1))
	wantRefusedTags(t, taggedPool(newer), "newer akspool")
}

func TestDamagedRotationTagsAreRefused(t *testing.T) {
	for name, parts := range map[string][]string{
		"the first tag is missing": {"", soundIntent[20:]},
		"a middle tag is missing":  {soundIntent[:20], "", soundIntent[40:]},
		"the last tag is missing":  {soundIntent[:20]},
		"a count is text":          {alteredIntent(`"to":4`, `"to":"4"`)},
		"no version":               {alteredIntent(`"v"`, `"x"`)},
		"no ID":                    {alteredIntent("a1", "")},
		"no pool":                  {alteredIntent("apps", "")},
		"a negative old count":     {alteredIntent(`"from":3`, `"from":-3`)},
		"a negative new count":     {alteredIntent(`"to":4`, `"to":-4`)},
		"an unknown goal":          {alteredIntent("keep-name", "other")},
		"an unknown role":          {alteredIntent("original", "other")},
		"an unknown direction":     {alteredIntent("forward", "other")},
	} {
		t.Run(name, func(t *testing.T) { wantRefusedTags(t, taggedPool(parts...), "damaged") })
	}
}
