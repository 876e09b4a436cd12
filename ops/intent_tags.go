package ops

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// An intent is JSON, split across the tags akspool-rotation-1, -2 and so on to fit Azure's limits.
const IntentTagPrefix = "akspool-rotation-"

func isIntentTag(key string) bool {
	return len(key) > len(IntentTagPrefix) && strings.EqualFold(key[:len(IntentTagPrefix)], IntentTagPrefix)
}

func hasIntent(tags gjson.Result) bool {
	for key := range tags.ForEach {
		if isIntentTag(key.Str) {
			return true
		}
	}
	return false
}

// OwnTags are the pool's tags without a rotation's.
func (p Pool) OwnTags() map[string]string {
	tags := p.Spec.Pairs(props.Tags)
	maps.DeleteFunc(tags, func(key, _ string) bool { return isIntentTag(key) })
	return tags
}

// TagEdit is the edit that stores the intent beside the pool's own tags.
func (in Intent) TagEdit(p Pool) props.Edit {
	in.Version = IntentVersion
	encoded, _ := json.Marshal(in) // an Intent holds nothing that fails
	tags, part := p.OwnTags(), 0
	for chunk := range slices.Chunk([]byte(EscapeJSON(encoded)), props.MaxTagValue) {
		part++
		tags[IntentTagPrefix+strconv.Itoa(part)] = string(chunk)
	}
	if len(tags) > props.MaxTags && in.By != "" { // the plan has counted the tags without it
		in.By = ""
		return in.TagEdit(p)
	}
	return props.Set(props.Tags, tags)
}

// EscapeJSON escapes spaces and other characters in compact JSON, so that no cut splits a character or leaves
// a space at the end of a tag, where it could be trimmed.
func EscapeJSON(encoded []byte) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(string(encoded))) {
		if unit > ' ' && unit <= '~' {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

// Intent reads the pool's copy of a rotation's state. It is nil if the pool has none.
func (p Pool) Intent() (*Intent, error) {
	if !p.Claimed {
		return nil, nil
	}
	parts := map[string]string{}
	for key, value := range p.Spec.Pairs(props.Tags) {
		parts[strings.ToLower(key)] = value
	}
	var encoded strings.Builder
	for n := 1; parts[IntentTagPrefix+strconv.Itoa(n)] != ""; n++ {
		encoded.WriteString(parts[IntentTagPrefix+strconv.Itoa(n)])
	}
	if version := gjson.Get(encoded.String(), "v").Int(); version > IntentVersion {
		return nil, errs.Errorf(errs.Refused, "pool %s is in a rotation of format %d, which a newer akspool started", p.Name, version).
			WithFix("Upgrade akspool to continue it.")
	}
	var in Intent
	if err := json.Unmarshal([]byte(encoded.String()), &in); err != nil || !in.whole() {
		return nil, errs.Errorf(errs.Refused, "the %s* tags of pool %s are damaged", IntentTagPrefix, p.Name).
			WithFix("Restore them, or finish manually as docs/rotation.md describes and then remove them.")
	}
	in.By = txt.Clean(in.By)
	return &in, nil
}

func (in Intent) whole() bool {
	return in.Version >= 1 && in.ID != "" && in.Pool != "" && in.From >= 0 && in.To >= 0 &&
		slices.Contains([]Goal{KeepName, NewName, DeleteGoal, RestartAutoscaler}, in.Goal) &&
		slices.Contains([]Role{Original, Temporary, Final}, in.Role) &&
		slices.Contains([]Direction{Forward, Back, KeepTemp}, in.Direction)
}
