package arm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"akspool/sim/link"
)

type cluster struct {
	azure                         *Azure
	id, subscription, group, name string
	region                        string
	body, properties              object
	spec                          clusterSpec
	pools                         []*pool

	encoded         json.RawMessage // nil after a change
	indexed         json.RawMessage // what Resource Graph last saw
	indexedAt       time.Time
	machinesCreated bool // its pools have their machines
	kube            link.Kubernetes
	outages
}

type powerState struct {
	Code string `json:"code"`
}

// clusterSpec is what the simulator reads of a cluster's properties.
type clusterSpec struct {
	ProvisioningState        string
	PowerState               powerState
	KubernetesVersion        string
	CurrentKubernetesVersion string
	NodeResourceGroup        string
	MaxAgentPools            int
	AgentPoolProfiles        []json.RawMessage
	AADProfile               *struct{}
	WindowsProfile           *struct{}
	APIServerAccessProfile   struct{ EnablePrivateCluster bool }
	NetworkProfile           struct {
		NetworkPlugin, NetworkPluginMode string
		PodCIDR, LoadBalancerSKU         string
		LoadBalancerProfile              struct {
			AllocatedOutboundPorts int
			ManagedOutboundIPs     struct{ Count int }
			EffectiveOutboundIPs   []struct{}
		}
	}
}

var clusterID = regexp.MustCompile(`(?i)^/subscriptions/([^/]+)/resourcegroups/([^/]+)/providers/Microsoft\.ContainerService/managedClusters/([^/]+)$`)

var regionName = regexp.MustCompile(`^[A-Za-z0-9]+$`)

func (a *Azure) loadCluster(text json.RawMessage) (*cluster, error) {
	body, err := decodeObject(text)
	if err != nil {
		return nil, err
	}
	c := &cluster{azure: a, body: body, region: "westeurope"}
	_ = json.Unmarshal(body["id"], &c.id) // judged by the pattern
	parts := clusterID.FindStringSubmatch(c.id)
	if parts == nil {
		return nil, fmt.Errorf(`its "id", %q, is not of the form /subscriptions/S/resourceGroups/G/providers/Microsoft.ContainerService/managedClusters/NAME`, c.id)
	}
	c.subscription, c.group, c.name = parts[1], parts[2], parts[3]
	setDefault(body, "name", c.name)
	setDefault(body, "location", c.region)
	setDefault(body, "type", "Microsoft.ContainerService/ManagedClusters")
	if body["properties"] == nil {
		return nil, errors.New(`it has no "properties"; save the reply of "az rest", as "az aks list" flattens them`)
	}
	if err := errors.Join(json.Unmarshal(body["location"], &c.region), c.loadProperties(body["properties"])); err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	if !regionName.MatchString(c.region) {
		return nil, fmt.Errorf(`%s: its "location", %q, is not a region's name, such as westeurope`, c.name, c.region)
	}
	delete(body, "properties")
	c.showPolicyAddon()
	return c, nil
}

func (c *cluster) loadProperties(text json.RawMessage) error {
	if err := errors.Join(json.Unmarshal(text, &c.properties), json.Unmarshal(text, &c.spec)); err != nil {
		return err
	}
	s := &c.spec
	s.ProvisioningState, s.PowerState.Code = cmp.Or(s.ProvisioningState, succeeded), cmp.Or(s.PowerState.Code, running)
	s.KubernetesVersion = cmp.Or(s.KubernetesVersion, s.CurrentKubernetesVersion, "1.33")
	s.CurrentKubernetesVersion = cmp.Or(s.CurrentKubernetesVersion, latestPatch(s.KubernetesVersion, ""))
	s.NodeResourceGroup = cmp.Or(s.NodeResourceGroup, fmt.Sprintf("MC_%s_%s_%s", c.group, c.name, c.region))
	s.MaxAgentPools = cmp.Or(s.MaxAgentPools, 100)
	setDefault(c.properties, "provisioningState", s.ProvisioningState)
	setDefault(c.properties, "powerState", s.PowerState)
	setDefault(c.properties, "kubernetesVersion", s.KubernetesVersion)
	setDefault(c.properties, "currentKubernetesVersion", s.CurrentKubernetesVersion)
	setDefault(c.properties, "nodeResourceGroup", s.NodeResourceGroup)
	setDefault(c.properties, "maxAgentPools", s.MaxAgentPools)
	setDefault(c.properties, "servicePrincipalProfile", json.RawMessage(`{"clientId":"msi"}`)) // az cannot list a cluster without it
	for _, profile := range s.AgentPoolProfiles {
		if err := c.loadPool(profile); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.pools, func(p *pool) bool { return p.spec.windows() }) { // it cannot have come without one
		s.WindowsProfile = &struct{}{}
		setDefault(c.properties, "windowsProfile", json.RawMessage(`{"adminUsername":"azureuser"}`))
	}
	s.AgentPoolProfiles = nil
	delete(c.properties, "agentPoolProfiles")
	return nil
}

func (c *cluster) json() json.RawMessage {
	if c.encoded == nil {
		var profiles []json.RawMessage
		for _, p := range c.pools {
			profile := p.shown()
			set(profile, "name", p.name)
			profiles = append(profiles, profile.json())
		}
		body, properties := maps.Clone(c.body), maps.Clone(c.properties)
		properties["agentPoolProfiles"] = array(profiles)
		body["properties"] = properties.json()
		c.encoded = body.json()
	}
	return c.encoded
}

func (c *cluster) stopped() bool { return c.spec.PowerState.Code == stopped }

func (c *cluster) pool(name string) *pool {
	if at := slices.IndexFunc(c.pools, func(p *pool) bool { return strings.EqualFold(p.name, name) }); at >= 0 {
		return c.pools[at]
	}
	return nil
}

// named reports whether a name or GROUP/NAME means this cluster.
func (c *cluster) named(reference string) bool {
	return matches(reference, c.name) || matches(reference, c.group+"/"+c.name)
}

func (c *cluster) objects() string {
	objects := c.azure.cfg.Objects
	return cmp.Or(objects[strings.ToLower(c.group+"/"+c.name)], objects[strings.ToLower(c.name)])
}

// changed must follow every change to the cluster's pools or machines.
func (c *cluster) changed() {
	c.encoded = nil
	if c.kube != nil {
		c.kube.Sync(c.linkedPools())
	}
}

// kubernetes starts the cluster's Kubernetes side, if it is not running yet.
func (c *cluster) kubernetes() (link.Kubernetes, error) {
	if c.kube != nil {
		return c.kube, nil
	}
	if err := c.azure.lifetime.Err(); err != nil {
		return nil, err
	}
	c.createMachines()
	cfg := c.azure.cfg
	kube, err := cfg.Kubernetes(link.Cluster{
		Name: c.name, Region: c.region, NodeResourceGroup: c.spec.NodeResourceGroup, Version: c.spec.CurrentKubernetesVersion,
		Pools: c.linkedPools(), Objects: []byte(c.objects()), Speed: cfg.Speed, Azure: scaleSets{c}, Harm: cfg.Harm, Note: cfg.Note,
		Subscription: c.subscription, Admission: c.admission(), Usage: c.usage(), Exact: c.linkedExact(),
	})
	if err == nil {
		c.kube = kube
	}
	return kube, err
}

func (c *cluster) linkedPools() []link.Pool {
	pools := make([]link.Pool, len(c.pools))
	for i, p := range c.pools {
		s := p.spec
		pools[i] = link.Pool{
			Name: p.name, ScaleSet: p.scaleSet, Type: s.Type, System: s.system(), Spot: s.spot(), Windows: s.windows(),
			OSSKU: s.OSSKU, FIPS: s.EnableFIPS, Labels: s.NodeLabels, Taints: s.NodeTaints, Zones: s.AvailabilityZones, MaxPods: s.MaxPods,
			Size: c.azure.size(s.groups()[0].Size).linked(), DiskGiB: s.OSDiskSizeGB, EphemeralDisk: s.OSDiskType == "Ephemeral",
			Version: s.CurrentOrchestratorVersion, Image: s.NodeImageVersion,
			Autoscale: s.EnableAutoScaling, Min: s.MinCount, Max: s.MaxCount, Frozen: p.frozen(),
			Machines: slices.Clone(p.machines),
		}
	}
	return pools
}
