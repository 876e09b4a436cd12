package props

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

// maxValueBytes is above the longest valid value: 50 tags with full keys and values.
const maxValueBytes = 256 << 10

// Parse reads what an operator typed: one text from a form, or one for each use of a repeated flag.
// An empty text clears a list or a map, and unsets anything else. The error names the rule that the value breaks.
func (f *Field) Parse(texts ...string) (Edit, error) {
	edit, err := f.parse(texts)
	if err != nil {
		invalid := *errs.From(err)
		invalid.Kind, invalid.Message = errs.Invalid, f.Label+": "+invalid.Message
		return Edit{}, &invalid
	}
	return edit, nil
}

func (f *Field) parse(texts []string) (Edit, error) {
	all := strings.Join(texts, "")
	switch err := checkText(all); {
	case f.Flag == "":
		return Edit{}, errors.New("akspool does not set it")
	case err != nil:
		return Edit{}, err
	case f.Kind == ListField || f.Kind == PairsField:
		return f.parseList(texts)
	case f == Greeting && all != "":
		return Edit{Path: f.Path, JSON: f.codec.encode(all)}, nil
	}
	var text string
	for _, given := range texts {
		if given = strings.TrimSpace(given); text == "" {
			text = given
		} else if !strings.EqualFold(given, text) {
			return Edit{}, fmt.Errorf("it takes one value, but both %q and %q are given", text, given)
		}
	}
	if text == "" {
		return Unset(f), nil
	}
	return f.parseOne(text)
}

func checkText(text string) error {
	switch {
	case len(text) > maxValueBytes:
		return fmt.Errorf("the value is longer than %d KiB", maxValueBytes>>10)
	case !utf8.ValidString(text):
		return errors.New("the value is not UTF-8 text")
	}
	return nil
}

func (f *Field) parseOne(text string) (Edit, error) {
	switch {
	case f.Kind == ToggleField:
		word, err := choose(text, []string{"true", "false", "yes", "no", "on", "off"})
		return Set(f, word == "true" || word == "yes" || word == "on"), err
	case f.Kind == ChoiceField:
		choice, err := choose(text, f.Choices)
		return Set(f, choice), err
	case f.Kind == ObjectField:
		var compact bytes.Buffer
		if err := json.Compact(&compact, []byte(text)); err != nil || text[0] != '{' {
			return Edit{}, errs.Errorf(errs.Invalid, "%.40q is not a JSON object", text).WithFix("Give the object itself or, on the command line, a file that holds it.")
		}
		return Edit{Path: f.Path, JSON: compact.String()}, nil
	case f.Kind == NumberField && f.rule == nil:
		n, err := ParseCount(text, f.low, f.high)
		return Set(f, n), err
	}
	value, err := f.rule(text)
	if f.Kind == NumberField {
		return Edit{Path: f.Path, JSON: value}, err
	}
	return Set(f, value), err
}

// ParseCount reads a whole number in a range. It refuses a sign, because whoever types +2 means two more, not two.
func ParseCount(text string, low, high int) (int, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err == nil && int(n) >= low && int(n) <= high {
		return int(n), nil
	}
	invalid := errs.Errorf(errs.Invalid, "%.40q is not a whole number from %d to %d", text, low, high)
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		return 0, invalid.WithFix("Give the number itself, without a sign.")
	}
	return 0, invalid
}

func choose(text string, choices []string) (string, error) {
	if at := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, text) }); at >= 0 {
		return choices[at], nil
	}
	err := errs.Errorf(errs.Invalid, "%.40q is not one of %s", text, strings.Join(choices, ", "))
	if nearest := txt.Nearest(text, choices); nearest != "" {
		err = err.WithFix("Did you mean %s?", nearest)
	}
	return "", err
}

func (f *Field) parseItems(texts []string, rule func(string) (string, error)) ([]string, error) {
	var items []string
	seen := map[string]bool{}
	for _, typed := range splitItems(texts, f != Tags) {
		item, err := rule(typed)
		if err != nil {
			return nil, err
		}
		if !seen[item] {
			items, seen[item] = append(items, item), true
		}
	}
	return items, nil
}

func (f *Field) parseList(texts []string) (Edit, error) {
	items, err := f.parseItems(texts, f.rule)
	switch {
	case err != nil:
		return Edit{}, err
	case f == Zones:
		slices.Sort(items)
	case f == Tags && len(items) > MaxTags:
		return Edit{}, fmt.Errorf("%d are given, and Azure allows %d", len(items), MaxTags)
	case f.Amendable && f != Taints:
		err = f.distinctKeys(items)
	}
	return f.SetItems(items), err
}

// listItem is one entry of a comma-separated list: all in double quotes, with "" for a quote, or as it stands.
var listItem = regexp.MustCompile(`\s*"((?:[^"]|"")*)"\s*(?:,|$)|([^,]*)(?:,|$)`)

// splitItems also splits at white space, as az does, where no item can contain any.
func splitItems(texts []string, atSpaces bool) []string {
	var items []string
	for _, text := range texts {
		for _, match := range listItem.FindAllStringSubmatch(text, -1) {
			switch bare := strings.TrimSpace(match[2]); {
			case match[1] != "":
				items = append(items, strings.ReplaceAll(match[1], `""`, `"`))
			case atSpaces:
				items = append(items, strings.Fields(bare)...)
			case bare != "":
				items = append(items, bare)
			}
		}
	}
	return items
}

// JoinItems writes a list as it is typed.
func JoinItems(items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		if strings.Contains(item, ",") || strings.HasPrefix(item, `"`) || item != strings.TrimSpace(item) {
			item = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
		}
		written[i] = item
	}
	return strings.Join(written, ",")
}
