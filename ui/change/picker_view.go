package change

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops/props"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (p *picker) View(width, height int) []widget.Line {
	sizes, inner := p.form.sizes, width-2
	search := widget.Concat(widget.Text(theme.Accent|theme.Bold, "/ "), p.query.View(inner-2, true))
	top := widget.Indent(1, []widget.Line{widget.Spread(p.form.heading(), p.source(), inner), search, nil})
	p.known = p.facts()
	bottom := p.known.Foot(&p.table, inner, height)
	room := height - len(top) - len(bottom)
	var body []widget.Line
	switch {
	case len(p.table.Rows()) > 0:
		body = p.table.View(width, room)
	case len(sizes.Value) > 0:
		body = widget.Notice(theme.Plain, "No size matches", "Search by name, such as d8s or e16ds_v5, or by shape: 8cpu, 32gb, gpu, arm.", width, room)
	case sizes.Err != nil:
		body = widget.Notice(theme.Warn, "The sizes cannot be read", p.form.ctx.Reword(screen.Sentence(sizes.Err.Error()))+" Type a size's full name to continue.", width, room)
	default:
		body = widget.Loading("Reading the VM sizes of "+p.form.cluster.Location, "You can type meanwhile.", width, room)
	}
	return slices.Concat(top, body, widget.Indent(1, bottom))
}

func (p *picker) source() widget.Line {
	sizes := p.form.sizes
	if len(sizes.Value) == 0 {
		return nil
	}
	text := fmt.Sprintf("%d of %d sizes", len(p.table.Rows()), len(sizes.Value))
	if age := time.Since(sizes.At); age >= time.Minute && !sizes.At.IsZero() {
		text += " · list " + txt.Brief(age.Truncate(time.Minute)) + " old"
	}
	return widget.Text(theme.Muted, text)
}

func (p *picker) facts() SizeFacts {
	sizes := p.form.sizes
	model, _ := p.form.cluster.Pool(sizes.pool)
	return SizeFacts{
		Cluster: &p.form.cluster, Pool: model, Zones: p.form.zones(), AbsentIn: sizes.absent, Complete: sizes.complete,
		Prices: p.form.prices(), Billed: *p.form.outcome(),
	}
}

// zones are those that the form asks for now.
func (f *form) zones() []string {
	r := f.rows[slices.IndexFunc(f.rows, func(r *row) bool { return r.field == props.Zones })]
	edit, err := props.Zones.Parse(r.text)
	if err != nil {
		return nil
	}
	return props.Edits{edit}.Spec().List(props.Zones)
}
