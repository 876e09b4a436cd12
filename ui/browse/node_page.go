package browse

import (
	"context"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/why"
	"akspool/ui/widget"
)

// nodePage is all that is known of one node, or of a machine that never joined.
type nodePage struct {
	screen.Base
	ctx     *screen.Context
	cluster *ops.Cluster
	pool    string
	row     nodeRow // as last seen
	gone    bool
	kube    ops.Reading[*ops.Kube]

	events  ops.Reading[[]ops.KubeEvent]
	machine ops.Reading[ops.MachineState]
	stop    context.CancelFunc
	scroll  widget.Scroll
}

// nodeRefresh is how often the page reads what no watch tells it.
const nodeRefresh = 30 * time.Second

func openNode(ctx *screen.Context, cluster *ops.Cluster, pool string, row nodeRow) {
	p := &nodePage{ctx: ctx, cluster: cluster, pool: pool, row: row, stop: func() {}}
	ctx.Push(p)
	p.read()
}

type nodePageAction = screen.Action[*nodePage]

var nodePageKeys = screen.Declare("Node", slices.Concat([]nodePageAction{
	{Name: "why", Keys: []string{"w"}, Label: "why", Help: "Find out what is wrong with the node.",
		When: (*nodePage).hasSelection, Run: func(p *nodePage) { why.OpenNode(p.ctx, p.cluster.ID, p.row.Name) }},
}, nodeChanges[*nodePage](), []nodePageAction{
	{Name: "open", Keys: []string{"enter"}, Label: "pods", Help: "Open the list of the node's pods.", When: (*nodePage).hasSelection,
		Refusal: func(p *nodePage) string { return notInKubernetes(p.row, p.kube.Value) },
		Run:     func(p *nodePage) { openPods(p.ctx, p.cluster.ID, p.row.Name) }},
	{Name: "copy", Keys: []string{"y"}, Help: "Copy the node's name.", Run: func(p *nodePage) { p.ctx.Copy("the name", p.row.Name) }},
	{Name: "refresh", Keys: []string{"ctrl+r"}, Help: "Read the node's events and its machine's state again.", Run: (*nodePage).read},
})...)

func (*nodePage) browses()                 {}
func (p *nodePage) Title() string          { return p.row.Name }
func (p *nodePage) Cluster() ops.ClusterID { return p.cluster.ID }
func (p *nodePage) hasSelection() bool     { return !p.gone }

func (p *nodePage) Actions() []screen.Bound {
	// The footer has room for only one of cordon and uncordon.
	actions := unlabel(nodePageKeys.Bind(p), string(choose(p.row.Cordoned, ops.Cordon, ops.Uncordon)))
	return append(actions, screen.Movement.Bind(&p.scroll)...)
}

func (p *nodePage) chosen() chosenNodes {
	return chosenNodes{p.ctx, p.cluster, p.pool, p.kube.Value, []nodeRow{p.row}, func() {}}
}

func (p *nodePage) Refresh() {
	if current := p.ctx.Cluster(p.cluster.ID); current != nil {
		p.cluster = current
	}
	if p.kube = kubeOf(p.ctx, p.cluster.ID); p.kube.Value == nil {
		return
	}
	was := p.row
	node, found := seq.Find(p.kube.Value.Nodes, func(n *ops.Node) bool {
		return n.Name == was.Name || !was.joined && (ops.Machine{Name: was.Name, ResourceID: was.ProviderID}).Is(n)
	})
	if p.gone = was.joined && !found; found {
		p.row = joinedRows(p.kube.Value, []*ops.Node{node})[0]
	}
	if was.Status() != p.row.Status() || len(was.Faults()) != len(p.row.Faults()) {
		p.read()
	}
}

func (p *nodePage) read() {
	p.stop()
	cluster, node := *p.cluster, p.row.Node
	stopEvents := keepReading(p, facts.NodeEvents, cluster, node.Name, &p.events)
	stopMachine := keepReading(p, facts.MachineState, cluster, node.ProviderID, &p.machine)
	p.stop = func() { stopEvents(); stopMachine() }
}

func keepReading[V any](p *nodePage, source *facts.Source[V], cluster ops.Cluster, key string, into *ops.Reading[V]) context.CancelFunc {
	return p.ctx.Go(p, func(work context.Context, post func(func())) {
		for {
			reading := engine.Read(work, p.ctx.Engine, source, cluster, key)
			post(func() { *into = reading })
			select {
			case <-time.After(nodeRefresh):
			case <-work.Done():
				return
			}
		}
	})
}
