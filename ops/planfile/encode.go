package planfile

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// encode is the text of a plan's file.
func encode(p rollout.Plan) (string, error) {
	p.MadeAt = p.MadeAt.UTC().Truncate(time.Second)
	p.Members, p.Findings = edited(p.Members, forFile), lasting(p.Findings)
	compact, err := json.Marshal(file{Kind: kind, Version: Version, Plan: p})
	if err != nil {
		return "", err
	}
	text := layOut(gjson.ParseBytes(compact), "", saveable)
	var content tree
	if err := json.Unmarshal([]byte(text), &content); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s,\n  \"checksum\": %q\n}\n", strings.TrimRight(text[:len(text)-1], " \n"), content.unseal()), nil
}

// forFile leaves out what the top of the file says already, the changes that were not chosen, the figures, which move with
// everything else in the subscription, and the pool's secrets.
func forFile(m rollout.Member) rollout.Member {
	shown := &m.Shown
	shown.Author, shown.MadeAt = "", time.Time{}
	shown.Offers, shown.Figures, shown.Findings = nil, nil, lasting(shown.Findings)
	if back := shown.WayBack; back != nil && slices.ContainsFunc(back.Change.Args(), txt.HasCredential) {
		shown.WayBack = nil
	}
	shown.Diffs, m.Basis.Pool = edited(shown.Diffs, props.Diff.Redacted), m.Basis.Pool.Redacted()
	return m
}

// lasting are the findings that still hold when the file is read, without their offers.
func lasting(findings []ops.Finding) []ops.Finding {
	return edited(seq.Filter(findings, func(f ops.Finding) bool { return !f.Momentary }), func(f ops.Finding) ops.Finding {
		f.Offers = nil
		return f
	})
}

// edited is a copy that encodes as [] if it is empty.
func edited[T any](items []T, edit func(T) T) []T { return append([]T{}, seq.Map(items, edit)...) }

// requestID is how an error's summary names a request or an operation. It would differ each time that a plan is saved.
var requestID = regexp.MustCompile(`, (request|operation) [0-9a-f-]{36}| \(((request|operation) [0-9a-f-]{36}(, )?)+\)`)

// saveable is for sentences, which may quote a server's error or a Kubernetes object.
func saveable(text string) string { return txt.Redact(requestID.ReplaceAllString(text, "")) }

// An object or a list stays on one line if it is short, or has only single words. A change, a step or a workload is then
// one line of a diff.
const lineWidth, wordWidth = 200, 16

// layOut indents a value, and edits its strings.
func layOut(value gjson.Result, indent string, edit func(string) string) string {
	if value.Type == gjson.String {
		return quote(edit(value.Str))
	} else if value.Type != gjson.JSON {
		return value.Raw
	}
	var parts []string
	for key, member := range value.ForEach {
		switch inner := indent + "  "; {
		case value.IsArray():
			parts = append(parts, layOut(member, inner, edit))
		case holdsPoolValues(key.Str):
			parts = append(parts, quote(key.Str)+": "+layOut(member, inner, strings.Clone))
		default:
			parts = append(parts, quote(key.Str)+": "+layOut(member, inner, edit))
		}
	}
	open, end := value.Raw[:1], value.Raw[len(value.Raw)-1:]
	ofObjects := value.IsArray() && value.Get("0").IsObject()
	if line := strings.Join(parts, ", "); len(line) <= max(lineWidth, wordWidth*len(parts)) && !ofObjects && !strings.Contains(line, "\n") {
		return open + line + end
	}
	return open + "\n  " + indent + strings.Join(parts, ",\n  "+indent) + "\n" + indent + end
}

// quote writes a JSON string. Unlike encoding/json, it escapes every character that a terminal or a diff would act on.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = append(quoted, string(r)...)
		}
	}
	return string(append(quoted, '"'))
}
