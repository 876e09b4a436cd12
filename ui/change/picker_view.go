package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (p *picker) View(width, height int) []widget.Line {
	sizes, inner := p.form.sizes, width-2
	search := widget.Concat(widget.Text(theme.Accent|theme.Bold, "/ "), p.query.View(inner-2, true))
	top := widget.Indent(1, []widget.Line{widget.Spread(p.form.heading(), p.source(), inner), search, nil})
	room := height - len(top) - 2
	var body []widget.Line
	switch {
	case len(p.table.Rows()) > 0:
		body = p.table.View(width, room)
	case len(sizes.Value) > 0:
		body = widget.Notice(theme.Plain, "No size matches", "Search by name, such as d8s or e16ds_v5, or by shape: 8cpu, 32gb, gpu, arm.", width, room)
	case sizes.Err != nil:
		body = widget.Notice(theme.Warn, "The sizes cannot be read", screen.Sentence(sizes.Err.Error())+" Type a size's full name to continue.", width, room)
	default:
		body = widget.Loading("Reading the VM sizes of "+p.form.cluster.Location, "You can type meanwhile.", width, room)
	}
	return slices.Concat(top, body, widget.Indent(1, []widget.Line{widget.Rule(inner), p.summary()}))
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

// summary says how many nodes of the selected size are needed and allowed.
func (p *picker) summary() widget.Line {
	o, ok := p.table.Selected()
	if !ok {
		return nil
	}
	if _, detail := p.problem(o); detail != "" {
		return widget.Line{widget.S(theme.Warn, theme.Alert+" "), widget.S(theme.Plain, detail)}
	}
	text := o.Name + " has " + shape(o.Size)
	if o.NodesNeeded > 0 {
		text = fmt.Sprintf("The pods of %s fit on %s, %s", p.form.sizes.pool, txt.Plural(o.NodesNeeded, "node"), txt.Plural(o.NodesNeeded*o.VCPUs, "vCPU"))
	}
	if o.QuotaLeft >= 0 && o.VCPUs > 0 {
		text += "; the quota allows " + txt.Plural(o.QuotaLeft/o.VCPUs, "node")
	}
	return widget.Text(theme.Muted, text+".")
}

// problem says why a size may not work, in brief and as a sentence. The plan's checks decide.
func (p *picker) problem(o ops.SizeOption) (brief, detail string) {
	wanted := p.form.zones()
	absent := seq.Filter(wanted, func(zone string) bool { return !slices.Contains(o.Zones, zone) })
	switch nodes := max(o.NodesNeeded, 1); {
	case o.Restricted:
		return "not offered", "This subscription cannot use the size in " + p.form.cluster.Location + "."
	case o.NodesNeeded == 0 && p.form.sizes.pool != "":
		return "pods do not fit", "A pod of " + p.form.sizes.pool + " fits on no node of this size."
	case len(absent) > 0:
		return "not in zone " + strings.Join(absent, ","), "The pool needs zones " + strings.Join(wanted, ",") + ", but the size is offered in " + orNone(strings.Join(o.Zones, ",")) + "."
	case o.QuotaLeft >= 0 && nodes*o.VCPUs > o.QuotaLeft:
		return "over quota", fmt.Sprintf("%s × %d vCPUs = %d, and the quota has %d left.", txt.Plural(nodes, "node"), o.VCPUs, nodes*o.VCPUs, o.QuotaLeft)
	}
	return "", ""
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

func (p *picker) columns() []widget.Column[ops.SizeOption] {
	type column = widget.Column[ops.SizeOption]
	plain := func(text func(ops.SizeOption) string) func(ops.SizeOption) widget.Line {
		return func(o ops.SizeOption) widget.Line {
			if o.Restricted {
				return widget.Text(theme.Muted, text(o))
			}
			return widget.Text(theme.Plain, text(o))
		}
	}
	return []column{
		{Title: "SIZE", Min: 20, Cell: plain(func(o ops.SizeOption) string { return o.Name })},
		{Title: "vCPU", Right: true, Cell: plain(func(o ops.SizeOption) string { return strconv.Itoa(cmp.Or(o.UsableVCPUs, o.VCPUs)) })},
		{Title: "GiB", Right: true, Cell: plain(func(o ops.SizeOption) string { return fmt.Sprintf("%g", o.MemoryGiB) })},
		{Title: "GPU", Right: true, Cell: plain(func(o ops.SizeOption) string { return positive(o.GPUs) })},
		{Title: "ARCH", Drop: 2, Cell: plain(architecture)},
		{Title: "EPHEMERAL GiB", Right: true, Drop: 3, Cell: plain(func(o ops.SizeOption) string { return positive(o.EphemeralGiB) })},
		{Title: "DISKS", Right: true, Drop: 4, Cell: plain(func(o ops.SizeOption) string { return positive(o.MaxDataDisks) })},
		{Title: "ZONES", Cell: plain(func(o ops.SizeOption) string { return orNone(strings.Join(o.Zones, ",")) })},
		{Title: "QUOTA", Right: true, Cell: func(o ops.SizeOption) widget.Line { return p.figure(o.QuotaLeft) }},
		{Title: "NODES", Right: true, Cell: p.nodesNeeded},
		{Min: 10, Drop: 1, Cell: p.remark},
	}
}

func (p *picker) nodesNeeded(o ops.SizeOption) widget.Line {
	switch {
	case p.form.sizes.pool == "":
		return nil
	case o.NodesNeeded == 0:
		return widget.Text(theme.Muted, "-")
	}
	return p.figure(o.NodesNeeded)
}

// figure is a number that is negative while it is loading, or if it could not be read.
func (p *picker) figure(n int) widget.Line {
	switch {
	case n >= 0:
		return widget.Text(theme.Plain, strconv.Itoa(n))
	case p.form.sizes.complete:
		return widget.Text(theme.Muted, theme.UnknownSym)
	}
	return widget.Text(theme.Muted, "…")
}

func (p *picker) remark(o ops.SizeOption) widget.Line {
	if strings.EqualFold(o.Name, p.form.pool.Size) {
		return widget.Text(theme.Accent, theme.OK+" current")
	}
	if brief, _ := p.problem(o); brief != "" {
		return widget.Text(theme.Warn, theme.Alert+" "+brief)
	}
	return nil
}

func architecture(o ops.SizeOption) string {
	if o.Arm64 {
		return "arm64"
	}
	return "x64"
}

func positive(n int) string {
	if n <= 0 {
		return ""
	}
	return strconv.Itoa(n)
}
