package browse

import (
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (p *nodePage) View(width, height int) []widget.Line {
	const gutter = 4
	inner, n := width-4, p.row
	lines := slices.Concat(p.banners(width), []widget.Line{p.summary().Clip(inner)})
	if height >= 28 {
		lines = append(lines, nil)
	}
	switch left := (inner - gutter) / 2; {
	case !n.joined:
		lines = append(lines, p.machineLines(inner)...)
	case width >= twoPanes:
		right := inner - gutter - left
		lines = append(lines, widget.Beside(sections(true, conditionLines(n.Node, true, left), p.machineLines(left), p.eventLines(left, 20)), left+gutter,
			sections(true, p.podLines(right), factLines(n.Node, right)))...)
	default:
		lines = append(lines, sections(height >= 28, conditionLines(n.Node, height >= 28, inner), p.machineLines(inner), p.eventLines(inner, max(height/4, 3)),
			p.podLines(inner), factLines(n.Node, inner))...)
	}
	return p.scroll.View(widget.Indent(2, lines), width, height)
}

func sections(spaced bool, all ...[]widget.Line) (lines []widget.Line) {
	for i, section := range all {
		if spaced && i > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, section...)
	}
	return lines
}

func (p *nodePage) banners(width int) []widget.Line {
	switch {
	case p.gone:
		return banner(p.ctx, theme.Warn, theme.Alert, "The node has left the cluster. This is how it was last seen", width)
	case p.kube.Err != nil && p.row.joined:
		return append(kubeBanner(p.ctx, p.kube, width), muted("This is how the node was last seen."))
	case !p.row.joined:
		return banner(p.ctx, theme.Bad, theme.Cross, notInKubernetes(p.row, p.kube.Value), width)
	}
	return nil
}

func (p *nodePage) summary() widget.Line {
	n, state := p.row, nodeStateCell(p.row, choose(p.gone, nil, p.kube.Value))
	if !n.joined {
		return state
	}
	return widget.Join(widget.Dot, state, muted(n.Group()), muted(strings.TrimPrefix(n.Labels["node.kubernetes.io/instance-type"], "Standard_")),
		muted(n.Version), muted("created "+screen.Ago(n.Created)))
}

// conditionLines put the faults first. Unless all are wanted, the others share one line.
func conditionLines(n *ops.Node, all bool, width int) []widget.Line {
	lines := []widget.Line{widget.Heading("Conditions", width)}
	var quiet []string
	for _, c := range slices.Concat(n.Faults(), seq.Filter(n.Conditions, func(c ops.Condition) bool { return !c.Bad() })) {
		switch text := c.Describe(time.Now()); {
		case c.Bad():
			lines = append(lines, faultLines(c, width)...)
		case !all && c.Type != "Ready":
			quiet = append(quiet, c.Type+"="+c.Status)
		case c.Status == "Unknown":
			lines = append(lines, widget.Note(theme.Muted, theme.UnknownSym, text, width)...)
		default:
			lines = append(lines, widget.Hang(widget.Text(theme.Good, theme.OK+" "), theme.Plain, text, width)...)
		}
	}
	if len(quiet) > 0 {
		lines = append(lines, widget.Paragraph(theme.Muted, strings.Join(quiet, ", "), width)...)
	}
	if len(n.Conditions) == 0 {
		lines = append(lines, muted("The kubelet has not reported any."))
	}
	return lines
}

func faultLines(c ops.Condition, width int) []widget.Line {
	return widget.Note(theme.Bad, theme.Cross, strings.TrimSuffix(c.Describe(time.Now())+": "+c.Message, ": "), width)
}

// unread is what a section shows in place of a reading that is not known.
func (p *nodePage) unread(err *errs.Error, width int) []widget.Line {
	if err == nil {
		return []widget.Line{widget.Text(theme.Spinning, theme.Working+" reading")}
	}
	return widget.Note(theme.Warn, theme.UnknownSym, "Unknown: "+p.ctx.Reword(err.Summary()), width)
}

func (p *nodePage) machineLines(width int) []widget.Line {
	lines, m := []widget.Line{widget.Heading("Machine in Azure", width)}, p.machine.Value
	switch {
	case p.machine.Err != nil && p.machine.Err.Kind == errs.NotFound:
		return append(lines, widget.Text(theme.Bad, theme.Cross+" Azure has no such VM."))
	case !p.machine.Known():
		return append(lines, p.unread(p.machine.Err, width)...)
	}
	lines = append(lines, widget.Hang(choose(m.Well(), widget.Text(theme.Good, theme.OK+" "), widget.Text(theme.Warn, theme.Alert+" ")), theme.Plain, m.String(), width)...)
	for _, problem := range m.Problems {
		lines = append(lines, widget.Paragraph(theme.Warn, problem, width)...)
	}
	return lines
}

// eventLines are the newest events, and beyond those every warning.
func (p *nodePage) eventLines(width, newest int) []widget.Line {
	heading, events := widget.Heading("Events", width), p.events.Value
	switch {
	case !p.events.Known():
		return append([]widget.Line{heading}, p.unread(p.events.Err, width)...)
	case len(events) == 0:
		return []widget.Line{heading, muted("None. Kubernetes keeps events for about an hour.").Clip(width)}
	}
	var lines []widget.Line
	shown := slices.Concat(events[:min(len(events), newest)], seq.Filter(events[min(len(events), newest):], func(e ops.KubeEvent) bool { return e.Warning }))
	for _, e := range shown {
		prefix := widget.Concat(widget.Text(theme.Warn, choose(e.Warning, theme.Alert, " ")+" "), muted(screen.Ago(e.At)).Fit(10))
		lines = append(lines, widget.Hang(prefix, choose(e.Warning, theme.Warn, theme.Plain), e.Reason+": "+e.Message, width)...)
	}
	return append([]widget.Line{widget.CountedHeading("Events", width, len(shown), len(events))}, lines...)
}

func (p *nodePage) podLines(width int) []widget.Line {
	if k := p.kube.Value; k != nil && !k.Complete {
		return []widget.Line{widget.Heading("Pods", width), kubeProgress(p.kube)}
	}
	pods := p.row.Pods
	lines := []widget.Line{widget.Heading("Pods", width, widget.F(theme.Muted, " %d", len(pods)))}
	if len(pods) == 0 {
		return lines
	}
	return append(lines, widget.StaticTable(podColumns(), pods, width, len(pods)+1)...)
}

func factLines(n *ops.Node, width int) []widget.Line {
	return append([]widget.Line{widget.Heading("Resources, taints and labels", width)}, nodeFacts(n).Lines(width)...)
}
