package browse

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (s *clusters) pane(width, height int) []widget.Line {
	r := s.selected()
	name := widget.Text(theme.Bold, r.ID.Name)
	if width < twoPanes {
		title := widget.Join(widget.Dot, name, muted(r.SubscriptionName), muted(r.ID.Group))
		return preview(title, poolColumns(nil), poolRows(r.Cluster), width, height)
	}
	const clusterHeight, leastChart = 15, 7
	left, upper := width*3/8, choose(height >= clusterHeight+leastChart, clusterHeight, height)
	var body []widget.Line
	for _, reason := range r.attention {
		body = append(body, widget.Text(theme.Warn, theme.Alert+" "+reason))
	}
	body = append(body, clusterFacts(r.Cluster).grid(left-4, upper-2-len(body))...)
	lines := widget.Beside(panel(name, body, left, upper), left, preview(muted("pools"), poolColumns(nil), poolRows(r.Cluster), width-left, upper))
	if upper == height {
		return lines
	}
	if s.sizes == nil {
		s.sizes, s.versions = census(s.fleet)
	}
	return append(lines, widget.Beside(chart("all clusters, by version", "VERSION", s.versions, left, height-upper), left,
		chart("all clusters, by size", "VM SIZE", s.sizes, width-left, height-upper))...)
}

func (s *clusters) describe() {
	s.showDetails("details", func(r *clusterRow, width int) []widget.Line {
		var lines []widget.Line
		if r != nil {
			all := clusterFacts(r.Cluster)
			all.add("Attention", r.attention...)
			all.add("Resource ID", r.ID.String())
			lines = slices.Concat([]widget.Line{widget.Heading(r.ID.Name, width)}, all.lines(width), []widget.Line{nil})
		}
		lines = append(lines, widget.Heading("Subscriptions", width))
		for _, sub := range s.ctx.Snapshot.Fleet.Subscriptions {
			lines = append(lines, widget.Wrap(theme.Plain, fmt.Sprintf("%s (%s) %s", sub.Name, sub.ID, subscriptionStatus(sub)), width)...)
		}
		return lines
	})
}

func clusterFacts(c *ops.Cluster) facts {
	var fs facts
	fs.add("Subscription", c.SubscriptionName)
	fs.add("Resource group", c.ID.Group)
	fs.add("Region", c.Location)
	fs.add("Version", c.Version)
	fs.add("Tier", c.Tier)
	fs.add("API server", choose(c.Private, "private", "public")+choose(c.EntraID, ", Entra ID", ""))
	fs.add("Network", c.Network.Plugin+choose(c.Network.Overlay, " overlay", ""))
	fs.add("Pod range", c.Network.PodCIDR)
	fs.add("Outbound", c.Network.OutboundType)
	fs.add("Load balancer", choose(c.Network.BasicBalancer, "Basic", ""))
	fs.add("Auto-provisioning", choose(c.AutoProvisioning, "on", ""))
	fs.add("Node group", c.NodeGroup)
	fs.add("Tags", pairs(c.Tags)...)
	return fs
}
