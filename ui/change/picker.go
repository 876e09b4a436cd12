package change

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

// picker chooses the VM size of a form's row.
type picker struct {
	screen.Base
	form  *form
	row   *row
	query *widget.Input
	known SizeFacts // as of the last frame
	table widget.Table[ops.SizeOption]
}

var pickerKeys = screen.Declare("VM size picker",
	screen.Action[*picker]{Name: "open", Keys: []string{"enter"}, Label: "choose", Help: "Choose the selected size.",
		Refusal: func(p *picker) string { _, refusal := p.choice(); return refusal }, Run: (*picker).choose},
)

func openPicker(f *form, r *row, typed string) {
	p := &picker{form: f, row: r, query: widget.NewInput(typed)}
	p.query.Placeholder = SizeSearchExample
	p.table.Columns, p.table.Open = SizeColumns(&p.known), p.choose
	p.table.Same = func(a, b ops.SizeOption) bool { return a.Name == b.Name }
	f.sizes.arrived = p.search
	p.search()
	f.ctx.Push(p)
}

func (p *picker) Title() string { return "VM size" }
func (p *picker) Typing() bool  { return true }

func (p *picker) Actions() []screen.Bound {
	return append(pickerKeys.Bind(p), screen.MovementWhileTyping(&p.table)...)
}

// search fills the table. With nothing typed it starts at the size that the form has.
func (p *picker) search() {
	first := len(p.table.Rows()) == 0
	p.table.SetRows(searchSizes(p.form.sizes.Value, p.query.Value()))
	if first && p.query.Value() == "" {
		p.table.Select(func(o ops.SizeOption) bool { return strings.EqualFold(o.Name, p.row.text) })
	}
}

func (p *picker) Update(msg tea.Msg) {
	if p.query.Update(msg) {
		p.table.SetRows(nil)
		p.search()
	}
}

// choice is the size that enter takes. Without a catalogue, a full name is taken on trust: the plan checks it.
func (p *picker) choice() (name, refusal string) {
	if size, ok := p.table.Selected(); ok {
		return size.Name, ""
	}
	typed := strings.TrimSpace(p.query.Value())
	switch sizes := p.form.sizes; {
	case len(sizes.Value) > 0:
		return "", "No size matches."
	case !sizes.complete && !strings.HasPrefix(strings.ToLower(typed), "standard_"):
		return "", "The sizes are still loading. Wait, or type a full name, such as Standard_D4s_v5."
	case typed == "":
		return "", "Type a full name, such as Standard_D4s_v5."
	}
	edit, err := props.VMSize.Parse(typed)
	if err != nil {
		return "", screen.Sentence(err.Error())
	}
	return props.Edits{edit}.Spec().Text(props.VMSize), ""
}

func (p *picker) choose() {
	name, _ := p.choice()
	p.form.ctx.Close(p)
	p.form.write(p.row, name)
	p.form.move(1, false)
}
