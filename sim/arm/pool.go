package arm

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"strings"

	"github.com/google/uuid"

	"akspool/sim/link"
)

// Provisioning and power states.
const (
	succeeded = "Succeeded"
	failed    = "Failed"
	canceled  = "Canceled"
	running   = "Running"
	stopped   = "Stopped"
)

const (
	scaleSetType        = "VirtualMachineScaleSets"
	virtualMachinesType = "VirtualMachines"
)

type pool struct {
	cluster    *cluster
	name       string
	scaleSet   string
	properties object
	spec       poolSpec // read from properties
	eTag       string

	machines     []link.Machine
	serial       int // of the next machine
	operation    *operation
	deleting     bool // a delete was accepted
	countStopped int  // what a start brings back
	// toReimage names the machines that the last upgrade has not reached.
	toReimage []string
	earlier   *usedVersion // what a rollback returns to
	given     *ExactPool   // nil unless the scenario has its machines
}

// poolSpec is what the simulator reads of a pool's properties.
type poolSpec struct {
	Count, MinCount, MaxCount       int
	EnableAutoScaling               bool
	VMSize, Type, Mode              string
	OSType, OSSKU, OSDiskType       string
	OSDiskSizeGB, MaxPods           int
	AvailabilityZones, NodeTaints   []string
	NodeInitializationTaints        []string // of the preview API
	NodeLabels, Tags                map[string]string
	ScaleSetPriority, ScaleDownMode string
	ScaleSetEvictionPolicy          string
	VnetSubnetID, PodSubnetID       string
	GPUInstanceProfile              string
	EnableEncryptionAtHost          bool
	EnableFIPS                      bool
	OrchestratorVersion             string
	CurrentOrchestratorVersion      string
	NodeImageVersion                string
	ProvisioningState               string
	PowerState                      powerState
	WorkloadRuntime                 string
	VirtualMachinesProfile          struct{ Scale scaleProfiles }
	VirtualMachineNodesStatus       []group
	UpgradeSettings                 struct {
		MaxSurge, MaxUnavailable                         string
		DrainTimeoutInMinutes, NodeSoakDurationInMinutes int
	}
	SecurityProfile struct{ EnableSecureBoot, EnableVTPM bool }
	CreationData    struct{ SourceResourceID string }
	GatewayProfile  struct{ PublicIPPrefixSize int }
}

// group is a number of machines of one size.
type group struct {
	Size  string `json:"size"`
	Count int    `json:"count"`
}

func readSpec(properties object) (spec poolSpec, err error) {
	err = json.Unmarshal(properties.json(), &spec)
	// A recorded reply has "windows", so letter case cannot be relied on.
	for word, given := range map[string]*string{"System": &spec.Mode, "Windows": &spec.OSType, "Spot": &spec.ScaleSetPriority, "Ephemeral": &spec.OSDiskType} {
		if strings.EqualFold(*given, word) {
			*given = word
		}
	}
	return spec, err
}

func (s poolSpec) system() bool  { return s.Mode == "System" }
func (s poolSpec) spot() bool    { return s.ScaleSetPriority == "Spot" }
func (s poolSpec) windows() bool { return s.OSType == "Windows" }

// groups are the machines that the pool asks for. There is at least one.
func (s poolSpec) groups() []group {
	if profiles := s.profiles(); len(profiles) > 0 {
		return profiles
	}
	return []group{{s.VMSize, s.Count}}
}

func (s poolSpec) nodes() int { return countOf(s.groups()) }

func countOf(groups []group) (total int) {
	for _, g := range groups {
		total += g.Count
	}
	return total
}

func busy(state string) bool { return state != succeeded && state != failed && state != canceled }

func (c *cluster) newPool(name string) *pool {
	// The number in a scale set's name is the same each time that a cluster has a pool of that name.
	number := 10_000_000 + crc32.ChecksumIEEE([]byte(strings.ToLower(c.id)+name))%90_000_000
	return &pool{cluster: c, name: name, scaleSet: fmt.Sprintf("aks-%s-%d-vmss", name, number), eTag: uuid.NewString()}
}

func (c *cluster) loadPool(profile json.RawMessage) error {
	properties, err := decodeObject(profile)
	if err != nil {
		return err
	}
	var name string
	if json.Unmarshal(properties["name"], &name) != nil || name == "" {
		return errors.New(`a pool has no "name"`)
	}
	if c.pool(name) != nil {
		return fmt.Errorf("pool %s is listed twice", name)
	}
	p := c.newPool(name)
	_ = json.Unmarshal(properties["eTag"], &p.eTag) // it may have none
	delete(properties, "name")
	delete(properties, "eTag")
	setDefault(properties, "osDiskType", "Managed")
	setDefault(properties, "provisioningState", succeeded)
	if p.spec, err = c.applyDefaults(properties); err != nil {
		return fmt.Errorf("pool %s: %w", name, err)
	}
	if nodes := p.spec.nodes(); nodes < 0 || nodes > maxClusterNodes {
		return fmt.Errorf("pool %s: its count, %d, is not between 0 and %d", name, nodes, maxClusterNodes)
	}
	p.properties = properties
	for _, g := range p.spec.groups() {
		c.azure.learnSize(g.Size)
	}
	if exact, found := c.exact(); found {
		p.restore(exact)
	} else {
		c.azure.assumeSnapshot(p)
	}
	c.pools = append(c.pools, p)
	return nil
}

// edit changes properties to values that are known to be well formed.
func (p *pool) edit(change func(properties object)) {
	change(p.properties)
	p.spec, _ = readSpec(p.properties)
	p.cluster.changed()
}

func (p *pool) setState(state string) {
	p.eTag = uuid.NewString()
	p.edit(func(o object) { set(o, "provisioningState", state) })
}

// shown is a copy of the properties as a reply has them.
func (p *pool) shown() object {
	properties := maps.Clone(p.properties)
	if !p.cluster.azure.settings.Readings.NoETags {
		set(properties, "eTag", p.eTag)
	}
	if p.spec.Type == virtualMachinesType {
		set(properties, "virtualMachineNodesStatus", p.present())
	}
	return properties
}

func (p *pool) id() string { return p.cluster.id + "/agentPools/" + p.name }

func (p *pool) json() json.RawMessage {
	return object{
		"id": encode(p.id()), "name": encode(p.name), "type": encode("Microsoft.ContainerService/managedClusters/agentPools"),
		"properties": p.shown().json(),
	}.json()
}

func (p *pool) frozen() bool {
	state := p.spec.ProvisioningState
	return p.deleting || p.cluster.stopped() || p.spec.PowerState.Code == stopped || busy(state) && state != "Updating"
}
