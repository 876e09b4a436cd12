// Package capture turns the facts about a cluster into the files of a simulator's scenario. It does no I/O.
//
// Nothing is copied whole. Each value is built from the fields that are named here, and each name goes through a renamer.
package capture

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type Options struct {
	Anonymize bool
	// Rehearsed is the plan that the copy is for, if it is for one alone. The copy then has every right, as that plan has
	// judged the login's, and the requests that AKS limits are sent only for the plan's pools.
	Rehearsed *ops.Plan
}

// details reports whether a pool's machines and upgrades are read. Without them, it has a machine for each node.
func (o Options) details(p ops.Pool) bool {
	if o.Rehearsed == nil {
		return true
	}
	named := func(name string) bool { return strings.EqualFold(name, p.Name) }
	return named(o.Rehearsed.Change.Pool) || slices.ContainsFunc(o.Rehearsed.Steps, func(s ops.Step) bool { return named(s.Pool) })
}

// Copy is a scenario with one cluster.
type Copy struct {
	Files []File
	Gaps  []Gap
	// LacksWorkloads is set if a gap hides pods, or what decides how they fare.
	LacksWorkloads bool
	// Cluster and Pools have the names by which the copy knows them.
	Cluster ops.ClusterID
	Pools   []Renamed
	Counts
	Real       ops.ClusterID
	Anonymized bool
}

// NamesHeading introduces the Names of an anonymized copy.
const NamesHeading = "The copy has other names, and the folder does not have this list:"

// Names say what the cluster and each pool are called in the copy.
func (c Copy) Names() []string {
	pools := seq.Map(c.Pools, func(p Renamed) string { return "pool " + p.Real + " is " + p.Copy })
	return append([]string{"cluster " + c.Real.Name + " is " + c.Cluster.Name}, pools...)
}

type File struct {
	Name    string
	Content []byte
}

// Renamed is a name in the real cluster and in the copy. They differ only if the copy is anonymized.
type Renamed struct {
	Real string `json:"real"`
	Copy string `json:"copy"`
}

type Counts struct {
	Nodes     int `json:"nodes"`
	Workloads int `json:"workloads"`
	Pods      int `json:"pods"`
}

func (c Counts) String() string {
	return txt.Plural(c.Nodes, "node") + ", " + txt.Plural(c.Workloads, "workload") + " and " + txt.Plural(c.Pods, "pod")
}

// RecordFile says what the snapshot is and what it lacks. No cluster's name has a dot, so no cluster's file can have this name.
const RecordFile = "akspool.snapshot.json"

const recordVersion = 1

type record struct {
	Version    int       `json:"version"`
	TakenAt    time.Time `json:"takenAt"`
	Cluster    string    `json:"cluster"`
	Anonymized bool      `json:"anonymized"`
	Counts
	Gaps []Gap `json:"gaps"`
}

// Make builds the copy from a set that has everything that Ask asks for.
func Make(set *facts.Set, opts Options) Copy {
	names := newRenamer(opts.Anonymize, set.Cluster)
	if opts.Anonymize { // pseudonyms keep the order of the names, so all names have to be seen first
		build(set, opts, names)
		names.assign()
	}
	return build(set, opts, names).files()
}

// copier makes one copy.
type copier struct {
	*renamer
	set     *facts.Set
	opts    Options
	cluster ops.Cluster
	real    objects

	copy     Copy
	body     clusterBody
	objects  []runtime.Object
	scenario scenario
}

func build(set *facts.Set, opts Options, names *renamer) *copier {
	c := &copier{renamer: names, set: set, opts: opts, cluster: set.Cluster, copy: Copy{Real: set.Cluster.ID, Anonymized: names.on}}
	c.copy.Cluster = ops.ClusterID{Subscription: c.uuid(c.cluster.ID.Subscription), Group: c.azure(c.cluster.ID.Group), Name: c.azure(c.cluster.ID.Name)}
	c.scenario.Exact = []exact{{Cluster: c.copy.Cluster.Name}}
	c.copyKubernetes()
	c.copyCluster()
	c.copySurroundings()
	return c
}

func (c *copier) files() Copy {
	objects := c.copy.Cluster.Name + ".json"
	if strings.EqualFold(objects, "clusters.json") {
		objects = c.copy.Cluster.Name + ".yaml"
	}
	gaps := append([]Gap{}, c.copy.Gaps...)
	for i := range gaps {
		gaps[i].Detail = "" // a server's words can hold anything
	}
	c.copy.Files = []File{
		{"clusters.json", indented(map[string][]clusterBody{"value": {c.body}})},
		{objects, []byte(`{"apiVersion":"v1","kind":"List","items":[` + "\n" + strings.Join(seq.Map(c.objects, compact), ",\n") + "\n]}\n")},
		{"scenario.yaml", c.scenario.yaml()},
		{RecordFile, indented(record{recordVersion, c.set.Now.UTC().Truncate(time.Second), c.copy.Cluster.String(), c.on, c.copy.Counts, gaps})},
	}
	return c.copy
}

func compact[T any](value T) string {
	text, _ := json.Marshal(value) // only plain data is encoded here
	return string(text)
}

func indented[T any](value T) []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(compact(value)+"\n"), "", "  ") // it has just been encoded
	return out.Bytes()
}
