package browse

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (s *pools) pane(width, height int) []widget.Line {
	r := s.selected()
	left := width
	if width >= twoPanes && s.kube.Value != nil {
		left = width * 7 / 16
	}
	body := s.notes(r, left-4)
	if len(body) > 0 && height > 12 {
		body = append(body, nil)
	}
	facts, hidden := s.facts(r).Flow(left-4, height-2-len(body))
	body = append(body, facts...)
	title := widget.Join(widget.Dot, widget.Text(theme.Bold, r.Name), muted(r.Size), r.quote(s.ctx).aMonth(), choose(hidden > 0, widget.Hint(s.ctx.KeyOf("details"), fmt.Sprint(hidden, " more")), nil))
	lines := panel(title, body, left, height)
	if left == width {
		return lines
	}
	return widget.Beside(lines, left, s.contents(r, width-left, height))
}

// contents are the pool's nodes and, where there is room, its workloads.
func (s *pools) contents(r *poolRow, width, height int) []widget.Line {
	k := s.kube.Value
	rows := nodeRows(k, r.Name, nil)
	if len(rows) == 0 {
		return panel(muted("nodes"), []widget.Line{muted("Kubernetes has no nodes of this pool.")}, width, height)
	}
	if height < 14 || !k.Complete || r.usage.Pods == 0 {
		return preview(muted("nodes"), nodeColumns(&s.kube, 6), rows, width, height)
	}
	if r.workloads == nil {
		r.workloads = workloadsOf(k, r.Name)
	}
	upper := min(len(rows)+3, max(height/2, height-len(r.workloads)-3))
	return append(preview(muted("nodes"), nodeColumns(&s.kube, 6), rows, width, upper),
		preview(muted("workloads"), workloadColumns(k), r.workloads, width, height-upper)...)
}

// notes are what the operator should know before the facts.
func (s *pools) notes(r *poolRow, width int) []widget.Line {
	var lines []widget.Line
	note := func(style theme.Style, symbol, text string, keys ...string) {
		lines = append(lines, widget.Note(style, symbol, s.ctx.Reword(text), width)...)
		var hints []widget.Line
		for pair := range slices.Chunk(keys, 2) {
			hints = append(hints, widget.Hint(s.ctx.KeyOf(pair[0]), pair[1]))
		}
		hint, last := widget.Join(widget.Space(2), hints...).Indent(2), &lines[len(lines)-1]
		if last.Width()+hint.Width() <= width {
			*last = widget.Concat(*last, hint)
		} else if len(hints) > 0 {
			lines = append(lines, hint)
		}
	}
	run := runOn(s.ctx.Snapshot.Runs, r)
	if run != nil {
		note(theme.Spinning, theme.Working, run.Plan.Title, "watch", "progress")
	} else if r.rotation != nil || r.State.Busy() {
		work := othersWork(s.ctx, r)
		n := operationNote(r, work)
		if r.rotation != nil {
			n = rotationNote(r.rotation, work)
		}
		note(n.style, n.symbol, n.text, n.keys...)
	} else if _, err := r.Intent(); err != nil {
		note(theme.Bad, theme.Cross, err.Error())
	}
	if r.State.Broken() {
		text := "The last operation is " + string(r.State) + ", and Azure gives no reason."
		if err := r.LastError(); err != nil {
			text = err.Summary()
		}
		note(theme.Bad, theme.Cross, text, "why", "why")
	}
	for _, n := range nodeNotes(s.kube.Value, *r.Pool, run != nil) {
		note(n.style, n.symbol, n.text, n.keys...)
	}
	if r.pending > 0 {
		note(theme.Warn, theme.Alert, txt.Plural(r.pending, "Pending pod")+" could run here.", "why", "why", "pending", "pods")
	}
	return lines
}

// summarised are the fields that facts words in its own way.
var summarised = []*props.Field{
	props.Count, props.Autoscale, props.MinCount, props.MaxCount, props.Labels, props.Taints, props.Tags, props.Version, props.RunningVersion, props.VMScale, props.VMAutoscale, props.Power,
}

func (s *pools) facts(r *poolRow) widget.Facts {
	var fs widget.Facts
	if r.cluster.Cached {
		fs.Add("From the cache", "Labels, taints, tags and other settings show once Azure has answered.")
		return fs
	}
	fs.Add("Nodes", fmt.Sprint(r.Count, choose(r.bounds.On, ", autoscaled "+r.bounds.String(), ", fixed")))
	if r.Type == ops.VirtualMachines {
		fs.Add("Sizes", seq.Map(r.Sizes(), ops.SizeCount.String)...)
	}
	if k, u := s.kube.Value, r.usage; k != nil && k.Complete && u.Nodes > 0 {
		addRequests(&fs, u.Requested, u.Allocatable)
	}
	fs.Add("Version", r.version)
	r.quote(s.ctx).addTo(&fs)
	fs.Add(props.Labels.Label, props.Labels.Items(r.Spec)...)
	fs.Add(props.Taints.Label, props.Taints.Items(r.Spec)...)
	fs.Add(props.Tags.Label, pairs(r.OwnTags())...)
	for _, f := range props.Fields {
		if value := f.Format(r.Spec); value != "false" && value != "" && !slices.Contains(summarised, f) {
			fs.Add(f.Label, value+choose(f == props.DiskSize, " GiB", ""))
		}
	}
	return fs
}

func (s *pools) describe() {
	s.showDetails(s.selected().Name, func(r *poolRow, width int) []widget.Line {
		all := s.facts(r)
		all.Add("Not priced", priceGap(s.ctx, r))
		all.Add("Health", healthCell(r.health, r.cluster, r.Stopped).String())
		all.Add("Azure's state", string(r.State))
		if err := r.LastError(); err != nil {
			all.Add("Last error", err.Summary())
		}
		all.Add("Resource ID", r.ID())
		return all.Lines(width)
	})
}
