package planfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/txt"
)

// Read opens a plan. What is not a plan's file is Invalid. One that is damaged, edited or of a later version is Refused.
func Read(path string) (rollout.Plan, error) {
	text, err := load(path)
	if err != nil {
		return rollout.Plan{}, err
	}
	return source{path, text}.decode()
}

// load gives a file's text as UTF-8 without a byte order mark. UTF-16 is known by its mark.
func load(path string) (string, error) {
	var text []byte
	opened, err := os.Open(path)
	if err == nil {
		defer opened.Close()
		text, err = io.ReadAll(io.LimitReader(transform.NewReader(opened, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	}
	switch {
	case err != nil:
		return "", errs.Errorf(errs.Invalid, "the plan %s cannot be read: %v", path, cause(err)).WithFix(howToSave)
	case len(text) > MaxBytes:
		return "", errs.Errorf(errs.Invalid, "%s is larger than %d MiB, which is the limit of a saved plan", path, MaxBytes>>20)
	}
	return string(text), nil
}

const howToSave = "A change or a rollout with --out FILE saves one."

// source is the text of a file.
type source struct{ path, text string }

func (s source) decode() (rollout.Plan, error) {
	if err := s.identify(); err != nil {
		return rollout.Plan{}, err
	}
	var content tree
	if err := json.Unmarshal([]byte(s.text), &content); err != nil {
		return rollout.Plan{}, s.malformed(err)
	}
	root := gjson.Parse(s.text)
	if err := s.checkKeys(root, 0); err != nil {
		return rollout.Plan{}, err
	}
	intact := root.Get("checksum").Str == content.unseal()

	// Decoding the canonical form makes every formatting of a file give the same plan, down to the pools' raw JSON.
	clean(map[string]any(content))
	var f file
	if err := json.Unmarshal(content.canonical(), &f); err != nil {
		return rollout.Plan{}, s.malformed(errors.Join(json.Unmarshal([]byte(s.text), new(file)), err)) // the first has the place
	}
	f.Checksum = "sha256"
	known, _ := json.Marshal(f) // it has just been decoded
	if err := s.checkKnown(root, gjson.ParseBytes(known)); err != nil {
		return rollout.Plan{}, err
	}
	// A contradiction comes before the checksum, because it says where the edit is.
	if fault := validate(f.Plan); fault != nil {
		return rollout.Plan{}, s.damaged(s.find(fault.at), "%s", fault.cause)
	}
	if !intact {
		return rollout.Plan{}, s.damaged(nowhere, "its content does not match its checksum")
	}
	return restored(f.Plan), nil
}

// identify comes before parsing, because a later version may have any other content.
func (s source) identify() error {
	notPlan := func(what string) error {
		return errs.Errorf(errs.Invalid, "%s is not a saved plan: %s", s.path, what).WithFix(howToSave)
	}
	switch marked, version := marker.MatchString(s.text), gjson.Get(s.text, "version"); {
	case version.Num > Version:
		return errs.Errorf(errs.Refused, "%s has version %g, and this akspool reads saved plans up to version %d", s.path, version.Num, Version).
			WithFix("Upgrade akspool. Nothing was written.")
	case strings.TrimSpace(s.text) == "":
		return notPlan("it is empty")
	case !marked && strings.ContainsRune(s.text, 0):
		return errs.Errorf(errs.Invalid, "%s is not a saved plan: it is neither UTF-8 text nor UTF-16 with a byte order mark", s.path).
			WithFix("If it is a plan, save it as UTF-8. Git writes the mark with working-tree-encoding=UTF-16LE-BOM, and not with UTF-16LE.")
	case !marked && strings.Contains(s.text, `"request"`) && !strings.Contains(s.text, `"checksum"`):
		return notPlan("it looks like the output of -o json, which only describes a plan")
	case !marked:
		return notPlan(`it does not have "kind": "` + kind + `"`)
	case !utf8.ValidString(s.text):
		return s.damaged(strings.IndexRune(s.text, utf8.RuneError), "this is not UTF-8 text")
	case json.Valid([]byte(s.text)) && (version.Num != Version || gjson.Get(s.text, "kind").Str != kind):
		return s.damaged(s.find("version"), `it needs "kind": %q and "version": %d at the top`, kind, Version)
	}
	return nil
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|={7}|>{7})`)

// malformed explains an error of encoding/json.
func (s source) malformed(err error) error {
	if at := conflictMarker.FindStringIndex(s.text); at != nil {
		return s.damaged(at[0], "it has the markers of a merge conflict")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return s.damaged(int(syntax.Offset)-1, "%v", syntax)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return s.damaged(int(mistyped.Offset)-1, "%q cannot be this %s", mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:], mistyped.Value)
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return s.damaged(nowhere, "%s", first)
}

// checkKeys refuses a key that an object has twice. A reviewer would read the first, and akspool the last.
func (s source) checkKeys(value gjson.Result, depth int) error {
	if depth > maxDepth {
		return s.damaged(value.Index, "values are nested more than %d deep", maxDepth)
	}
	seen := map[string]bool{}
	for key, member := range value.ForEach {
		if value.IsObject() && seen[key.Str] {
			return s.damaged(key.Index, "the key %.60q is given twice", key.Str)
		}
		if seen[key.Str] = true; member.Type == gjson.JSON {
			if err := s.checkKeys(member, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkKnown refuses a member that is gone once the plan is encoded again. DisallowUnknownFields would pass a key in
// another letter case, and refuse those that a type only writes, such as the command of an offer.
func (s source) checkKnown(value, known gjson.Result) error {
	if value.Type != gjson.JSON {
		return nil
	}
	counterparts := map[string]gjson.Result{}
	for key, member := range known.ForEach {
		counterparts[key.String()] = member
	}
	for key, member := range value.ForEach {
		counterpart, found := counterparts[key.String()]
		if !found {
			return s.damaged(key.Index, "akspool does not write the member %.60q here", key.String())
		}
		if err := s.checkKnown(member, counterpart); err != nil {
			return err
		}
	}
	return nil
}

// clean makes the strings of a decoded value safe for a terminal.
func clean(value any) any {
	switch value := value.(type) {
	case string:
		return txt.Clean(value)
	case []any:
		for i := range value {
			value[i] = clean(value[i])
		}
	case map[string]any:
		for key := range value {
			if !holdsPoolValues(key) {
				value[key] = clean(value[key])
			}
		}
	}
	return value
}

// restored puts back what the file says only once, or does not need to say.
func restored(p rollout.Plan) rollout.Plan {
	for i := range p.Members {
		shown := &p.Members[i].Shown
		shown.Author, shown.MadeAt = p.Author, p.MadeAt
		for at, d := range shown.Diffs {
			if f := props.FieldAt(d.Field); f != nil {
				shown.Diffs[at].Label = f.Label
			}
		}
	}
	return p
}

const nowhere = -1

// find is the offset of the value at a gjson path, or else of the nearest one around it.
func (s source) find(path string) int {
	if value := gjson.Get(s.text, path); value.Index > 0 {
		return value.Index
	}
	if at := strings.LastIndex(path, "."); at > 0 {
		return s.find(path[:at])
	}
	return nowhere
}

// quotedCommand is a command line as akspool quotes it. An edited one that a shell would do more with is not suggested.
var quotedCommand = regexp.MustCompile(`^akspool( ([\w@%+=:,./-]|'[^']*'|"'")+)+$`)

// damaged is the refusal of a file, with the line and the column of an offset.
func (s source) damaged(offset int, format string, args ...any) error {
	place := s.path
	if offset >= 0 {
		before := s.text[:min(offset, len(s.text))]
		place += fmt.Sprintf(":%d:%d", 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]))
	}
	fix := "Nothing was written. Restore the file, or plan the change again"
	if command := txt.Clean(gjson.Get(s.text, "command").Str); len(command) < 4<<10 && quotedCommand.MatchString(command) {
		fix += ". The file gives this command: " + command + " --out " + shellescape.Quote(s.path)
	} else {
		fix += " with --out."
	}
	return errs.Errorf(errs.Refused, "%s: the plan is damaged or has been edited: %s", place, txt.Readable(fmt.Sprintf(format, args...))).WithFix("%s", fix)
}
