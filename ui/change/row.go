package change

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
)

type row struct {
	section string
	label   string
	help    string
	field   *props.Field // nil for an option of the operation
	// base is what holds if the row is left alone. A text that differs from it is a change.
	base, text  string
	placeholder string
	fallback    func() string            // the placeholder, if that depends on other rows
	choices     []string                 // the row cycles through these and takes no typing
	spelled     string                   // the start of a choice, as typed so far
	explain     func(text string) string // what the present text means, in place of help
	aside       func() string            // a remark beside the value
	number      bool
	more        bool        // hidden until the operator asks for more
	when        func() bool // nil: the row always applies
	// set writes the text into the change, or says which rule it breaks.
	set func(c *ops.Change, text string) error
	// changed is told of each new text.
	changed func()
	// open makes the row a button, and is given what was typed on it.
	open func(typed string)
	err  error
}

const (
	on  = "on"
	off = "off"
)

func (r *row) applies() bool { return r.when == nil || r.when() }

func (r *row) edited() bool { return strings.TrimSpace(r.text) != r.base }

func (r *row) is(choice string) func() bool { return func() bool { return r.text == choice } }

func (r *row) onlyIf(when func() bool) *row {
	r.when = when
	return r
}

func inSection(title string, rows ...*row) []*row {
	for _, r := range rows {
		r.section = title
	}
	return rows
}

func (r *row) write(text string) {
	r.text, r.spelled = text, ""
	if r.changed != nil {
		r.changed()
	}
}

// step moves to the next or previous choice, or number.
func (r *row) step(by int) {
	if n := len(r.choices); n > 0 {
		r.write(r.choices[(max(slices.Index(r.choices, r.text), 0)+by+n)%n])
	} else if n, err := props.ParseCount(cmp.Or(strings.TrimSpace(r.text), r.placeholder), 0, math.MaxInt32); err == nil || r.text == "" {
		r.write(strconv.Itoa(max(0, n+by)))
	}
}

// jump moves to the choice that is being spelled out, or else to the next one that starts with this key.
func (r *row) jump(key string) {
	if r.spelled == "" || !r.seek(r.spelled+key, 0) {
		r.seek(key, 1)
	}
}

func (r *row) seek(prefix string, skip int) bool {
	at := max(slices.Index(r.choices, r.text), 0)
	for i := range r.choices {
		if choice := r.choices[(at+skip+i)%len(r.choices)]; strings.HasPrefix(strings.ToLower(choice), strings.ToLower(prefix)) {
			r.write(choice)
			r.spelled = prefix
			return true
		}
	}
	return false
}

// option is one answer of a choiceRow.
type option struct {
	name, meaning string
	chosen        bool
	set           func(*ops.Change)
}

// choiceRow starts at the first option, unless another is chosen.
func choiceRow(label string, options ...option) *row {
	r := &row{label: label, base: options[0].name, text: options[0].name}
	for _, o := range options {
		r.choices = append(r.choices, o.name)
		if o.chosen {
			r.text = o.name
		}
	}
	r.explain = func(text string) string { return options[slices.Index(r.choices, text)].meaning }
	r.set = func(c *ops.Change, text string) error {
		if set := options[slices.Index(r.choices, text)].set; set != nil {
			set(c)
		}
		return nil
	}
	return r
}
