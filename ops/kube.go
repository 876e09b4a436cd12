package ops

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops/seq"
)

// Kube is a snapshot of the Kubernetes objects of a cluster, reduced to the fields that akspool reads.
type Kube struct {
	Nodes []*Node // by name
	// Unbound are the pods that have no node yet. All others are under their Node. Finished pods are left out.
	Unbound    []*Pod
	Workloads  map[WorkloadID]*Workload
	Budgets    []*Budget
	Claims     map[string]*Claim            // by namespace/name
	Namespaces map[string]map[string]string // their labels
	Balancers  []*Balancer                  // by namespace and name

	// Nodes arrive first. Until Complete, the rest may be missing, and PodsLoaded counts up.
	Complete   bool
	PodsLoaded int
	// Unread names the optional kinds of object that the login may not list, such as "cronjobs".
	Unread []string
}

func (k *Kube) Pods(yield func(*Pod) bool) {
	for _, n := range k.Nodes {
		for _, p := range n.Pods {
			if !yield(p) {
				return
			}
		}
	}
	for _, p := range k.Unbound {
		if !yield(p) {
			return
		}
	}
}

func (k *Kube) NodesOf(pool string) []*Node {
	return seq.Filter(k.Nodes, func(n *Node) bool { return n.Pool == pool })
}

// PodsOn counts the pods on a pool that a drain would have to move.
func (k *Kube) PodsOn(pool string) int {
	return seq.Sum(k.NodesOf(pool), func(n *Node) int { return seq.Count(n.Pods, (*Pod).Moves) })
}

func (k *Kube) BudgetsOf(p *Pod) []*Budget {
	return seq.Filter(k.Budgets, func(b *Budget) bool { return b.Covers(p) })
}

// Resources are requests, or room for them.
type Resources struct {
	MilliCPU int64
	Memory   int64
	Storage  int64                         // ephemeral
	Extended map[corev1.ResourceName]int64 // GPUs and the like
}

// WorkloadID names the top controller of a pod: the Deployment, not its ReplicaSet.
type WorkloadID struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (id WorkloadID) String() string { return id.Namespace + "/" + id.Name }

// Custom reports whether the kind is a Kubernetes operator's, whose desired replica count akspool cannot read.
func (id WorkloadID) Custom() bool {
	switch id.Kind {
	case "", "Pod", "Deployment", "StatefulSet", "ReplicaSet", "DaemonSet", "Job", "CronJob":
		return false
	}
	return true
}

// Workload is a Deployment, StatefulSet, DaemonSet, ReplicaSet that no Deployment owns, or CronJob.
type Workload struct {
	ID                WorkloadID
	Wanted, Available int
	Template          *Pod // its Node is the template's nodeName
}

// Pod is a pod that has not finished.
type Pod struct {
	Namespace, Name, UID string
	Node                 string
	Owner                WorkloadID // zero for a bare pod
	Created              time.Time
	Running, Ready       bool
	Terminating          bool
	Failing              bool // not Ready, and a container has crashed or cannot start
	Mirror               bool
	// NodeBound means that a Kubernetes operator runs the pod for this node only, and does not replace it elsewhere.
	NodeBound bool
	// PerNode means that a Kubernetes operator runs one such pod on each node, as a DaemonSet would.
	PerNode       bool
	Unschedulable string // the scheduler's message
	Wait          *Wait  // nil unless it is Pending
	Labels        map[string]string
	Claims        []string // names of its PersistentVolumeClaims
	*PodShape
}

// Wait is what a Pending pod's status says about it.
type Wait struct {
	Since           time.Time // when it was given its node, or else created
	Reason, Message string    // the kubelet's or the scheduler's; empty if neither has spoken
}

// InitRunning is the Reason of a pod whose init containers are at work.
const InitRunning = "Init"

// PodShape is what decides where a pod can run. Replicas share one.
type PodShape struct {
	Requests     Resources // effective: with init containers, sidecars and overhead
	NodeSelector map[string]string
	Affinity     *corev1.Affinity
	Tolerations  []corev1.Toleration
	Spread       []corev1.TopologySpreadConstraint
	HostPorts    []corev1.ContainerPort
	Priority     int32
	LocalData    []string // volumes of data that are deleted with the pod, such as "emptyDir uploads"
	Scratch      []string // the emptyDir volumes that seem to hold no data
	RunOnce      bool     // its restart policy is Never or OnFailure
	DoNotEvict   string   // the annotation by which its owner asks that it be left alone
	Unmodelled   string   // a constraint that akspool cannot judge, if any
}

func (p *Pod) String() string { return p.Namespace + "/" + p.Name }

// Bare reports whether no controller would replace the pod.
func (p *Pod) Bare() bool { return p.Owner == WorkloadID{} }

// Workload is the pod's owner or, for a bare pod, the pod itself. Consents and findings name it.
func (p *Pod) Workload() WorkloadID {
	if p.Bare() {
		return WorkloadID{Kind: "Pod", Namespace: p.Namespace, Name: p.Name}
	}
	return p.Owner
}

// Moves reports whether a drain has to evict the pod. Mirror pods, and those that a controller keeps on every node,
// go with their node.
func (p *Pod) Moves() bool { return !p.Mirror && !p.PerNode && p.Owner.Kind != "DaemonSet" }

// Replaced reports whether a controller replaces the evicted pod with another that is meant to stay Ready.
func (p *Pod) Replaced() bool {
	return p.Moves() && !p.Bare() && !p.NodeBound && !p.RunOnce && !p.OfJob()
}

// OfJob reports whether a Job runs the pod. The Jobs of a CronJob count as one workload.
func (p *Pod) OfJob() bool { return p.Owner.Kind == "Job" || p.Owner.Kind == "CronJob" }

// Budget is a PodDisruptionBudget.
type Budget struct {
	Namespace, Name string
	Selector        labels.Selector
	Rule            string // such as "minAvailable 2"
	Allowed         int    // disruptions, now
	Healthy         int
	Required        int // healthy pods
	Expected        int
	Operated        bool // a Kubernetes operator owns it, and relaxes it or moves the pods itself
	OfAKS           bool // AKS manages it, with one of its add-ons
}

// Covers reports whether the budget applies to the pod's eviction.
func (b *Budget) Covers(p *Pod) bool {
	return b.Namespace == p.Namespace && b.Selector.Matches(labels.Set(p.Labels))
}

// Shut reports whether the budget allows no eviction although all its pods are healthy, so that waiting cannot help.
func (b *Budget) Shut() bool {
	return b.Allowed == 0 && b.Healthy >= b.Expected && b.Required >= b.Expected
}

func (b *Budget) String() string { return b.Namespace + "/" + b.Name }

// Balancer is a Service of type LoadBalancer.
type Balancer struct {
	Namespace, Name string
	Selector        labels.Selector
}

// Serves reports whether the Service sends traffic to the pod.
func (b *Balancer) Serves(p *Pod) bool {
	return b.Namespace == p.Namespace && b.Selector.Matches(labels.Set(p.Labels))
}

// Claim is a PersistentVolumeClaim with what its volume demands of a node.
type Claim struct {
	Bound        bool
	Class        string // its StorageClass
	Provisioning bool   // the scheduler has picked a node, and waits for a volume to be made there
	NodeAffinity *corev1.NodeSelector
	AzureDisk    bool // counts against the size's data disks
}

// NodePool is a Karpenter NodePool, from which node auto-provisioning makes nodes.
type NodePool struct {
	Name         string
	Limits, Used corev1.ResourceList
	Labels       map[string]string
	Requirements []string // the labels whose values Karpenter chooses for each node
	Taints       []corev1.Taint
}

// KubeEvent is a Kubernetes event.
type KubeEvent struct {
	At                    time.Time
	Kind, Namespace, Name string // of its object
	Reason, Message       string
	Warning               bool
}

// AddCPUAndMemory leaves storage and extended resources as they are.
func (r *Resources) AddCPUAndMemory(more Resources) {
	r.MilliCPU += more.MilliCPU
	r.Memory += more.Memory
}

// CPUAndMemoryWithin reports whether the room has at least as much of both.
func (r Resources) CPUAndMemoryWithin(room Resources) bool {
	return r.MilliCPU <= room.MilliCPU && r.Memory <= room.Memory
}

// ShareOf is the fraction of the room's CPU and of its memory that these requests take.
func (r Resources) ShareOf(room Resources) (cpu, memory float64) {
	return float64(r.MilliCPU) / float64(max(room.MilliCPU, 1)), float64(r.Memory) / float64(max(room.Memory, 1))
}
