package browse

import (
	"fmt"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
)

// nodeNote is something about a pool's nodes that the pool's own row does not show.
type nodeNote struct {
	style        theme.Style
	symbol, text string
	keys         []string // pairs of an action and its label
}

func nodeWarning(format string, args ...any) nodeNote {
	return nodeNote{theme.Warn, theme.Alert, screen.Sentence(fmt.Sprintf(format, args...)), []string{"why", "why"}}
}

// nodeNotes takes whether this process is changing the pool, during which nodes come and go.
func nodeNotes(k *ops.Kube, p ops.Pool, changing bool) (notes []nodeNote) {
	if k == nil || p.Stopped {
		return nil
	}
	nodes := k.NodesOf(p.Name)
	if at := upgradeNote(k, p); at != nil {
		notes = append(notes, *at)
	} else if outdated := k.Outdated(p); outdated != "" && !p.State.Busy() {
		notes = append(notes, nodeNote{style: theme.Warn, symbol: theme.Alert, text: outdated + "."})
	}
	if missing := p.Count - len(nodes); missing > 0 && p.State == ops.Succeeded && !changing {
		notes = append(notes, nodeWarning("%d of %s not in Kubernetes", missing, txt.Plural(p.Count, "machine")))
	}
	if missing := fit.MissingGPUs(k, nodes); len(missing) > 0 {
		notes = append(notes, nodeWarning("no GPU is offered on %s", txt.Enumerate(seq.Map(missing, fit.MissingGPU.Name), 1)))
	}
	if off := ops.UsageOf(nodes).Deallocated; off > 0 {
		notes = append(notes, nodeNote{style: theme.Muted, symbol: theme.Halted, text: txt.Plural(off, "deallocated node") + "."})
	}
	return notes
}

// upgradeNote says where a running upgrade is, whoever started it.
func upgradeNote(k *ops.Kube, p ops.Pool) *nodeNote {
	if !k.Upgrading(p) {
		return nil
	}
	at := k.UpgradeAt(p.Name)
	if len(at) == 0 {
		return nil
	}
	note := nodeWarning("the upgrade is at %s", at[0])
	if !at[0].Stuck {
		note.style, note.symbol, note.keys = theme.Spinning, theme.Working, nil
	}
	return &note
}
