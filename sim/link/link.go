// Package link is the seam between the simulator's Azure side and one cluster's Kubernetes side,
// which is the built-in API or an adapter to a real control plane.
//
// Locks are taken in one order: Azure, then Kubernetes, then the harm sink. So the Azure side may
// call a Kubernetes while it holds its own lock (Close excepted), and a Kubernetes calls Azure and
// Drain.Done only from a goroutine of its own, holding no lock.
package link

import (
	"net/http"
	"time"
)

// Cluster is what a Kubernetes side is started with.
type Cluster struct {
	Name              string
	Subscription      string
	Region            string
	NodeResourceGroup string
	Version           string // of the control plane, such as 1.33.5
	Pools             []Pool // as they are at the start
	Objects           []byte // the scenario's multi-document YAML; may be empty
	Exact             *Exact // set if the objects are to be taken as they are
	Speed             float64
	Admission         Admission
	Usage             []Usage // the entries for this cluster
	Azure             Azure
	Harm              func(Harm)   // must not call back into the simulator
	Note              func(string) // hears what was left out of Objects; may be nil
}

// Exact is what a recorded cluster has beside its objects.
type Exact struct {
	Denied []string // rights that the caller lacks, as "verb resource"
}

// Admission is what AKS's admission rules deny to every client of the API.
type Admission struct {
	NodeEdits       bool // changes to a node's labels and taints
	SystemWrites    bool // writes in kube-system
	SystemEvictions bool // evictions in kube-system
}

// Factory starts the Kubernetes side of a cluster.
type Factory func(Cluster) (Kubernetes, error)

// Kubernetes is a cluster as its Azure side sees it.
type Kubernetes interface {
	// Sync hands over all pools whenever one changes. A machine that is no longer listed is gone at
	// once, with whatever ran on it. The caller must not modify the slices and maps afterwards.
	Sync(pools []Pool)
	// Drain cordons nodes and evicts their pods, as AKS does before it removes or reimages them.
	// After cancel, no more pods are evicted and the nodes that Drain cordoned are schedulable again.
	Drain(Drain) (cancel func())
	Endpoint() Endpoint
	// Close waits for calls into Azure to return, so the caller must not hold Azure's lock.
	Close()
}

// Drain is a request to empty nodes. Names that are not registered count as empty.
type Drain struct {
	Nodes   []string
	Timeout time.Duration // simulated time, not yet divided by the speed; zero waits for ever
	// Done is called at most once: with nil when the nodes are empty, or at the timeout with an
	// error that names the pod and the budget in the way. It may race with cancel.
	Done func(error)
}

// Endpoint is where a cluster's API is served: by Handler, or else at Server.
type Endpoint struct {
	// Handler expects paths that start at /api, /apis or /version, and leaves authentication to its caller.
	Handler http.Handler

	Server string
	CA     []byte // PEM
	Token  string
}

// Azure is what the cluster autoscaler may ask of the cloud. A change is followed by a Sync, which
// may happen before the call returns. Refusals are of type *Error.
type Azure interface {
	// Grow adds machines to a pool. It may add some and still fail.
	Grow(pool string, by int) error
	Remove(pool, machine string) error
}

// Error is Azure's refusal, such as QuotaExceeded, AllocationFailed or SubnetIsFull.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Pool is a node pool, with what its nodes take from it.
type Pool struct {
	Name     string
	ScaleSet string // the autoscaler's name for the pool, such as aks-apps-12345678-vmss
	Type     string // VirtualMachineScaleSets, VirtualMachines or AvailabilitySet
	System   bool
	Spot     bool
	Windows  bool
	OSSKU    string
	FIPS     bool
	Labels   map[string]string
	Taints   []string // as ARM spells them: key=value:Effect
	Zones    []string // "1", "2"
	MaxPods  int
	Size     Size
	DiskGiB  int
	// EphemeralDisk is set when the OS disk is on the machine's local storage.
	EphemeralDisk bool
	Version       string // that new machines get
	Image         string

	// NodePool is set if node auto-provisioning made the machines. Name is then empty.
	NodePool string

	Autoscale bool
	Min, Max  int
	// Frozen keeps the autoscaler away, as when the pool is stopped or being deleted.
	Frozen bool

	Machines []Machine
}

// Size is what a VM size offers.
type Size struct {
	Name         string
	VCPUs        int
	MemoryMiB    int
	GPUs         int
	Arm64        bool
	MaxDataDisks int
}

// Machine is a VM. Its times are wall-clock times, so the speed is already applied; zero means long ago.
type Machine struct {
	Name       string // of its node
	ProviderID string
	Zone       string // "1", or empty in a pool without zones
	Size       Size   // when it differs from the pool's
	Version    string // when it differs from the pool's
	Image      string // when it differs from the pool's
	OSSKU      string // when it or FIPS differs from the pool's
	FIPS       bool

	Created time.Time
	JoinsAt time.Time // the node is registered, NotReady
	ReadyAt time.Time // moving this into the future takes the node down until then, as a reimage does
	GPUsAt  time.Time // the node advertises its GPUs

	NeverJoins  bool
	Deallocated bool // the node stays registered, NotReady and with ShutdownTaint
	Silent      bool // the VM runs, and its kubelet does not report
}

// Harm is one injury to a workload.
type Harm struct {
	Time   time.Time `json:"time"`
	Kind   HarmKind  `json:"kind"`
	Object string    `json:"object"` // namespace/name, or the cluster's name
	Detail string    `json:"detail,omitempty"`
}

type HarmKind string

const (
	PodKilled      HarmKind = "pod-killed"      // stopped without an eviction
	BudgetViolated HarmKind = "budget-violated" // stopped although its budget allowed no disruption
	BarePodLost    HarmKind = "bare-pod-lost"   // no controller replaces it
	LocalDataLost  HarmKind = "emptydir-lost"
	NowhereToGo    HarmKind = "nowhere-to-go"  // evicted, and its replacement fits no node
	NoCapacity     HarmKind = "no-capacity"    // a workload has no Ready pod, and no node for one
	NoSystemNode   HarmKind = "no-system-node" // no Ready node of a System pool is left

	NoReadyPod         HarmKind = "no-ready-pod"        // the last Ready pod of a workload with two or more replicas was stopped
	ServiceUnreachable HarmKind = "service-unreachable" // a LoadBalancer Service lost its last serving node
)

// Scale turns a simulated duration into real time.
func (c Cluster) Scale(d time.Duration) time.Duration {
	if c.Speed <= 0 {
		return d
	}
	return time.Duration(float64(d) / c.Speed)
}
