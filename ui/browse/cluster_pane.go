package browse

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (s *clusters) pane(width, height int) []widget.Line {
	r := s.selected()
	name, q := widget.Text(theme.Bold, r.ID.Name), r.quote(s.ctx)
	if width < twoPanes {
		title := widget.Join(widget.Dot, name, q.aMonth(), muted(r.SubscriptionName), muted(r.ID.Group), muted(r.Location))
		return preview(title, poolColumns(s.ctx, nil), poolRows(s.ctx, r.Cluster), width, height, q.breakdown(width-4)...)
	}
	const clusterHeight, leastChart = 15, 7
	left, upper := width*3/8, choose(height >= clusterHeight+leastChart, clusterHeight, height)
	body := r.faultLines(s.ctx, left-4)
	body = append(body, s.facts(r.Cluster).Grid(left-4, upper-2-len(body))...)
	pools := preview(widget.Join(widget.Dot, muted("pools"), q.aMonth()), poolColumns(s.ctx, nil), poolRows(s.ctx, r.Cluster), width-left, upper, q.breakdown(width-left-4)...)
	lines := widget.Beside(panel(name, body, left, upper), left, pools)
	if upper == height {
		return lines
	}
	if s.sizes == nil {
		s.sizes, s.versions = countNodes(s.fleet)
	}
	return append(lines, widget.Beside(chart("all clusters, by version", "VERSION", s.versions, left, height-upper), left,
		chart("all clusters, by size", "VM SIZE", s.sizes, width-left, height-upper))...)
}

func (s *clusters) describe() {
	s.showDetails("details", func(r *clusterRow, width int) []widget.Line {
		var lines []widget.Line
		if r != nil {
			all := s.facts(r.Cluster)
			r.quote(s.ctx).addTo(&all)
			all.Add("Route from", s.ctx.Engine.Route(r.ID).Source)
			all.Add("Resource ID", r.ID.String())
			lines = slices.Concat([]widget.Line{widget.Heading(r.ID.Name, width)}, r.faultLines(s.ctx, width), all.Lines(width), []widget.Line{nil})
		}
		lines = append(lines, widget.Heading("Subscriptions", width))
		for _, sub := range s.ctx.Snapshot.Fleet.Subscriptions {
			lines = append(lines, widget.Wrap(theme.Plain, fmt.Sprintf("%s (%s%s) %s", sub.Name, sub.ID,
				choose(sub.Tenant == "", "", ", in tenant "+sub.Tenant), subscriptionStatus(sub)), width)...)
		}
		if gap := s.ctx.Snapshot.Fleet.Gap; gap != nil {
			lines = append(lines, widget.Wrap(theme.Warn, screen.Sentence(gap.Error()), width)...)
		}
		return lines
	})
}

func (s *clusters) facts(c *ops.Cluster) widget.Facts {
	var fs widget.Facts
	if c.Cached {
		fs.Add("From the cache", "read "+screen.Ago(c.ReadAt))
	} else if signs := s.ctx.Snapshot.Signs.Of(c.ID); signs.Known() && !c.Stopped {
		fs.Add("Kubernetes", fmt.Sprintf("%d nodes Ready, %s", signs.Value.Ready, screen.Ago(signs.At)))
	}
	fs.Add("Azure's state", string(c.State))
	fs.Add("Subscription", c.SubscriptionName)
	fs.Add("Resource group", c.ID.Group)
	fs.Add("Region", c.Location)
	fs.Add("Version", c.Version)
	fs.Add("Tier", c.Tier)
	fs.Add("API server", choose(c.Private, "private", "public")+choose(c.EntraID, ", Entra ID", ""))
	if route := s.ctx.Engine.Route(c.ID); !route.Direct() || c.Private {
		fs.Add("Route", route.String())
	}
	fs.Add("Network", c.Network.Plugin+choose(c.Network.Overlay, " overlay", ""))
	fs.Add("Pod range", c.Network.PodCIDR)
	fs.Add("Outbound", c.Network.OutboundType)
	fs.Add("Load balancer", choose(c.Network.BasicBalancer, "Basic", ""))
	fs.Add("Auto-provisioning", choose(c.AutoProvisioning, "on", ""))
	fs.Add("Node group", c.NodeGroup)
	fs.Add("Tags", pairs(c.Tags)...)
	return fs
}
