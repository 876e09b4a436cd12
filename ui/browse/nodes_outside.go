package browse

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/seq"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// The list of nodes also shows those that belong to none of Azure's pools.

var outsideNodesKey = poolAction{
	Name: "other-nodes", Keys: []string{"K"}, Label: "other nodes",
	Help: "List the nodes outside the pools: those of node auto-provisioning, by NodePool, and those that AKS hosts.",
	When: func(s *pools) bool {
		return s.cluster != nil && (s.cluster.AutoProvisioning || s.cluster.HostedSystem || s.kube.Value != nil && len(s.kube.Value.OutsidePools(*s.cluster)) > 0)
	},
	Run: func(s *pools) { openNodes(s.ctx, s.cluster, "") },
}

func outsideSummary(k *ops.Kube, c *ops.Cluster) widget.Line {
	if outside := len(k.OutsidePools(*c)); outside > 0 {
		return count(outside, "other node")
	}
	return nil
}

func outsideRows(k *ops.Kube, c *ops.Cluster) []nodeRow {
	if k == nil {
		return nil
	}
	nodes := k.OutsidePools(*c)
	slices.SortStableFunc(nodes, func(a, b *ops.Node) int { return cmp.Compare(a.Group(), b.Group()) })
	return joinedRows(k, nodes)
}

func (s *nodes) viewOutside(width, height int) []widget.Line {
	k, summary := s.kube.Value, kubeProgress(s.kube)
	if k != nil && len(s.list.All()) == 0 {
		return widget.Notice(theme.Plain, "The cluster has no nodes outside its pools.", "", width, height)
	}
	if k != nil {
		u := ops.UsageOf(seq.Map(s.list.All(), func(r nodeRow) *ops.Node { return r.Node }))
		summary = widget.Join(widget.Dot, widget.Line{widget.F(theme.Bold, "%d/%d", u.Ready, u.Nodes), widget.S(theme.Muted, " Ready")},
			choose(k.Complete, count(u.Pods, "pod"), nil), summary)
	}
	return s.view(kubeBanner(s.ctx, s.kube, width), s.withMarks(summary), s.pane, width, height)
}

func (c chosenNodes) outsideRefusal(op *plan.Operation) string {
	if c.pool != "" {
		return ""
	}
	for _, r := range c.rows {
		switch {
		case r.NodePool == "" && r.Pool != "":
			return "Azure lists no pool " + r.Pool + ", so akspool does not change its nodes"
		case r.Pool == "" && op.Effects.RemovesNodes:
			return "node " + r.Name + " belongs to no pool, so only the tool that created it can remove it"
		}
	}
	return ""
}
