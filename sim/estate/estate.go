// Package estate writes scenarios in Go, for the demo and for tests.
package estate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"akspool/sim"
	"akspool/sim/arm"
)

// The defaults of a Cluster.
const (
	Subscription = "11111111-2222-4333-8444-555555555555"
	Group        = "rg-main"
	Name         = "aks-main"
	Region       = "westeurope"
	Version      = "1.33.5"
)

// Cluster is a cluster on an overlay network, unless its Properties say otherwise.
type Cluster struct {
	Subscription, Group, Name, Region, Version string

	Properties Props // laid over the defaults
	Pools      []Props
	Objects    string // Kubernetes YAML, as package manifest writes it
	// Maintenance are its maintenance configurations, which need not name it.
	Maintenance []arm.Maintenance
}

// Of is the default cluster with a System pool of three that takes only add-ons, and these pools.
func Of(objects string, pools ...Props) Cluster {
	if !slices.ContainsFunc(pools, func(p Props) bool { return p["mode"] == "System" }) {
		pools = append([]Props{Pool("system", "D4s_v5", 3, System, AddOnsOnly)}, pools...)
	}
	return Cluster{Pools: pools, Objects: objects}
}

// WellKept is Of for a cluster in which an audit finds nothing until April 2027, and so under the clock of testing/synctest.
// Its pools are in three zones unless they name their own.
func WellKept(objects string, pools ...Props) Cluster {
	c := Of(objects, slices.Clone(pools)...)
	for i, p := range c.Pools {
		if p["type"] == nil {
			c.Pools[i] = Zonal.With(p)
		}
	}
	c.Version = "1.36.0"
	return c
}

// Named is the same cluster under another name and group.
func (c Cluster) Named(group, name string) Cluster {
	c.Group, c.Name = group, name
	return c
}

// With is the same cluster with more properties.
func (c Cluster) With(traits ...Props) Cluster {
	c.Properties = c.Properties.With(traits...)
	return c
}

// Maintained is the same cluster with a maintenance configuration that opens once a week, at a time in UTC.
func (c Cluster) Maintained(name, day, start string, hours int) Cluster {
	weekly := arm.Schedule{Weekly: arm.Recurrence{IntervalWeeks: 1, DayOfWeek: day}}
	c.Maintenance = append(slices.Clip(c.Maintenance), arm.Maintenance{Name: name, Window: arm.MaintenanceWindow{Schedule: weekly, StartTime: start, DurationHours: hours}})
	return c
}

// ID is the cluster's resource ID.
func (c Cluster) ID() string {
	return fmt.Sprintf("/subscriptions/%s/resourcegroups/%s/providers/Microsoft.ContainerService/managedClusters/%s",
		cmp.Or(c.Subscription, Subscription), cmp.Or(c.Group, Group), cmp.Or(c.Name, Name))
}

// Scenario runs the clusters under the settings.
func Scenario(settings sim.Settings, clusters ...Cluster) *sim.Scenario {
	s := &sim.Scenario{Objects: map[string]string{}, Settings: settings}
	resources := []Props{}
	for _, c := range clusters {
		c.Group, c.Name, c.Region, c.Version = cmp.Or(c.Group, Group), cmp.Or(c.Name, Name), cmp.Or(c.Region, Region), cmp.Or(c.Version, Version)
		resources = append(resources, c.resource())
		for _, m := range c.Maintenance {
			m.Cluster = c.Group + "/" + c.Name
			s.Settings.Maintenance = append(slices.Clip(s.Settings.Maintenance), m)
		}
		if c.Objects != "" {
			s.Objects[strings.ToLower(c.Group+"/"+c.Name)] = c.Objects
		}
	}
	s.Clusters = []byte(Props{"value": resources}.JSON())
	return s
}

// resource is the cluster as "list managed clusters" returns it.
func (c Cluster) resource() Props {
	minor := c.Version[:strings.LastIndex(c.Version, ".")] // as most owners spell it
	var pools []Props
	for _, p := range c.Pools {
		pools = append(pools, Props{"orchestratorVersion": minor}.With(p))
	}
	return Props{
		"id": c.ID(), "name": c.Name, "location": c.Region,
		"sku": Props{"name": "Base", "tier": "Standard"}, "identity": Props{"type": "SystemAssigned"},
		"properties": Props{
			"kubernetesVersion": minor, "currentKubernetesVersion": c.Version,
			"dnsPrefix": c.Name, "fqdn": fmt.Sprintf("%s.hcp.%s.azmk8s.io", c.Name, c.Region),
			"enableRBAC": true, "agentPoolProfiles": pools,
		}.With(Network(nil), c.Properties),
	}
}

// Props is a JSON object of ARM's.
type Props map[string]any

// With lays other properties over a copy.
func (p Props) With(overrides ...Props) Props {
	merged := Props{}
	for _, o := range append([]Props{p}, overrides...) {
		maps.Copy(merged, o)
	}
	return merged
}

// JSON is the object as text.
func (p Props) JSON() string {
	text, _ := json.Marshal(p) // it holds only strings, numbers and more of itself
	return string(text)
}
