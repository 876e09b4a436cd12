package arm

import (
	"slices"
	"time"

	"akspool/sim/link"
)

// Settings are Azure's part of scenario.yaml. In every entry, an empty name stands for all.
// docs/simulator.md explains each key.
type Settings struct {
	Subscriptions []Subscription `yaml:"subscriptions"`
	Quotas        []Quota        `yaml:"quotas"`
	Sizes         []Size         `yaml:"sizes"`
	Catalogue     []Size         `yaml:"catalogue"` // in place of the built-in sizes
	Restrictions  []Restriction  `yaml:"restrictions"`
	Capacity      []Capacity     `yaml:"capacity"`
	Subnets       []Subnet       `yaml:"subnets"`
	Unjoined      []Unjoined     `yaml:"unjoined"`
	Failures      []Failure      `yaml:"failures"`
	Activity      []Activity     `yaml:"activity"`
	Unreachable   []string       `yaml:"unreachable"` // clusters whose API does not answer
	Actions       []string       `yaml:"actions"`     // the caller's role; default all
	NotActions    []string       `yaml:"notActions"`  // that the role leaves out
	Roles         []Role         `yaml:"roles"`       // that the caller also has
	Locks         []Lock         `yaml:"locks"`
	Policies      []Policy       `yaml:"policies"`
	Maintenance   []Maintenance  `yaml:"maintenance"`
	Usage         []link.Usage   `yaml:"usage"`
	Exact         []Exact        `yaml:"exact"`
	Versions      `yaml:",inline"`

	PageSize   int           `yaml:"pageSize"`   // default 100
	Unlimited  bool          `yaml:"unlimited"`  // no request limits
	NodesReady time.Duration `yaml:"nodesReady"` // after Azure reports success; default 20s
	GPUsReady  time.Duration `yaml:"gpusReady"`  // after the node is Ready; default 1m
	Readings   Readings      `yaml:"readings"`
}

// Quota is a vCPU limit. Of several that match, the last holds.
type Quota struct {
	Subscription string `yaml:"subscription"`
	Region       string `yaml:"region"`
	// Name is RegionalQuota, SpotQuota, a family or one of its sizes. Empty is every family.
	Name          string `yaml:"name"`
	Limit         int    `yaml:"limit"`
	UsedElsewhere int    `yaml:"usedElsewhere"` // by VMs outside the clusters
	Used          int    `yaml:"used"`          // at the start, with the clusters' VMs; it replaces UsedElsewhere
	Label         string `yaml:"label"`         // with one, the name need not be that of a family on offer
	Unlisted      bool   `yaml:"unlisted"`      // Azure's list leaves it out
}

// Restriction withholds a size from the subscriptions, in some zones or else in the whole region.
type Restriction struct {
	Size   string   `yaml:"size"`
	Region string   `yaml:"region"`
	Zones  []string `yaml:"zones"`
}

// Capacity is how many more VMs Azure can supply. No API shows it.
type Capacity struct {
	Size   string `yaml:"size"`
	Region string `yaml:"region"`
	Zone   string `yaml:"zone"`
	Left   int    `yaml:"left"`
}

// Subnet sizes a subnet. One that has no entry is a /16.
type Subnet struct {
	Name          string `yaml:"name"` // or its ID; the one that AKS makes is aks-subnet
	Addresses     int    `yaml:"addresses"`
	UsedElsewhere int    `yaml:"usedElsewhere"`
	Used          int    `yaml:"used"` // as in a Quota
}

// Unjoined keeps VMs from becoming nodes.
type Unjoined struct {
	Cluster  string `yaml:"cluster"`
	Pool     string `yaml:"pool"`
	Machines int    `yaml:"machines"` // the newest of those that exist at the start
	New      bool   `yaml:"new"`      // and all that are added
}

// Work is a kind of operation.
type Work string

const (
	Create  Work = "create"
	Scale   Work = "scale"
	Update  Work = "update"
	Upgrade Work = "upgrade"
	Delete  Work = "delete"
)

// Failure makes operations fail after they were accepted.
type Failure struct {
	Cluster string `yaml:"cluster"`
	Pool    string `yaml:"pool"`
	Work    Work   `yaml:"operation"`
	Code    string `yaml:"code"`
	Message string `yaml:"message"`
	Times   int    `yaml:"times"` // default always
}

// clone copies the lists that Azure changes as it runs.
func (s Settings) clone() Settings {
	s.Subscriptions, s.Capacity, s.Failures = slices.Clone(s.Subscriptions), slices.Clone(s.Capacity), slices.Clone(s.Failures)
	s.Quotas, s.Subnets = slices.Clone(s.Quotas), slices.Clone(s.Subnets)
	return s
}
