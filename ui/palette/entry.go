package palette

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// entry is an action, a cluster or a pool.
type entry struct {
	name    string
	text    string // what the search looks at
	action  *screen.Bound
	cluster *ops.Cluster // nil for an action
	isPool  bool
}

// actionEntries have each name once, as its key would reach only the first. Moving is least often looked for.
func actionEntries(ctx *screen.Context, actions []screen.Bound) []*entry {
	var entries, moving []*entry
	seen := map[string]bool{}
	for _, a := range actions {
		a.Refusal = ctx.Reword(a.Refusal)
		e := &entry{name: a.Name, text: a.Name, action: &a}
		if !strings.Contains(strings.ReplaceAll(a.Name, "-", " "), a.Label) {
			e.text += " " + a.Label
		}
		switch {
		case seen[a.Name]:
		case a.Group == screen.Moving:
			moving = append(moving, e)
		default:
			entries = append(entries, e)
		}
		seen[a.Name] = true
	}
	return slices.Concat(entries, moving)
}

func fleetEntries(fleet *ops.Fleet) []*entry {
	var clusters, pools []*entry
	for _, c := range fleet.Clusters {
		clusters = append(clusters, &entry{name: c.ID.Name, text: c.ID.Name, cluster: c})
		for _, p := range c.Pools {
			pools = append(pools, &entry{name: p.Name, text: p.Name + " " + c.ID.Name, cluster: c, isPool: true})
		}
	}
	return slices.Concat(clusters, pools)
}

func (e *entry) is(other *entry) bool {
	if e.cluster == nil || other.cluster == nil {
		return e == other
	}
	return e.name == other.name && e.isPool == other.isPool && e.cluster.ID.Is(other.cluster.ID)
}

func (e *entry) pool() string {
	if e.isPool {
		return e.name
	}
	return ""
}

func (e *entry) refused() bool { return e.action != nil && e.action.Refusal != "" }

var columns = []widget.Column[*entry]{
	{Cell: func(e *entry) widget.Line { return e.cell(theme.Plain, e.name) }, Min: 20},
	{Cell: (*entry).kind},
	{Cell: func(e *entry) widget.Line { return e.cell(theme.Muted, e.about()) }, Min: 10},
}

func (e *entry) cell(style theme.Style, text string) widget.Line {
	if e.refused() {
		style = theme.Faint
	}
	return widget.Text(style, text)
}

// kind is an action's keys, or what a name stands for.
func (e *entry) kind() widget.Line {
	switch {
	case e.action != nil:
		return e.cell(theme.Accent|theme.Bold, strings.Join(e.action.Keys, " "))
	case e.isPool:
		return widget.Text(theme.Muted, "pool")
	}
	return widget.Text(theme.Muted, "cluster")
}

func (e *entry) about() string {
	switch {
	case e.refused():
		return "Unavailable: " + e.action.Refusal
	case e.action != nil:
		return e.action.Help
	case e.isPool:
		return e.cluster.ID.Name + " · " + e.cluster.ID.Group
	}
	return txt.Plural(len(e.cluster.Pools), "pool") + " · " + e.cluster.ID.Group
}

// note says in full what choosing the entry does, or why it does nothing.
func (e *entry) note(width int) []widget.Line {
	switch {
	case e.refused():
		return widget.Hang(widget.Text(theme.Warn, theme.Alert+" "), theme.Plain, screen.Sentence(e.action.Refusal), width)
	case e.action != nil:
		return widget.Paragraph(theme.Plain, e.action.Help, width)
	}
	what, id := "cluster ", e.cluster.ID
	if e.isPool {
		what = "pool " + e.name + " of cluster "
	}
	return widget.Paragraph(theme.Plain, "Open "+what+id.Short()+" in subscription "+cmp.Or(e.cluster.SubscriptionName, id.Subscription)+".", width)
}
