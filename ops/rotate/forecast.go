package rotate

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// forecast is a predicted cluster in which every decision succeeds. Each node is empty or has one placeholder pod,
// because the plan's checks judge whether the real pods fit.
type forecast struct {
	Observed
	nodesAdded int
}

var placeholderPods = []*ops.Pod{{Owner: ops.WorkloadID{Kind: "Job"}, PodShape: &ops.PodShape{}}}

func newForecast(in ops.Intent, cluster ops.Cluster, kube *ops.Kube, now time.Time) *forecast {
	f := &forecast{Observed: Observed{Now: now, Cluster: cluster, Basis: cluster, Memory: &Memory{}, Retry: true, predicted: true}}
	if in.Drain.None {
		return f
	}
	f.Kube = &ops.Kube{Complete: true}
	for _, name := range []string{in.Pool, in.Via} {
		pool, exists := cluster.Pool(name)
		if !exists {
			continue
		}
		if kube == nil {
			f.addNodes(pool, true)
			f.occupy(name)
			continue
		}
		f.Kube.Nodes = append(f.Kube.Nodes, seq.Map(kube.NodesOf(name), simplifiedNode)...)
	}
	return f
}

func simplifiedNode(n *ops.Node) *ops.Node {
	bare := &ops.Node{Name: n.Name, Pool: n.Pool, Created: n.Created, Ready: n.Ready, Cordoned: n.Cordoned, Deallocated: n.Deallocated}
	if n.DrainAnnotation != nil {
		mark := *n.DrainAnnotation
		mark.Workloads = nil
		bare.DrainAnnotation = &mark
	}
	if slices.ContainsFunc(n.Pods, (*ops.Pod).Moves) {
		bare.Pods = placeholderPods
	}
	return bare
}

func (f *forecast) addNodes(pool ops.Pool, ready bool) {
	for range pool.Count - len(ops.Running(f.Kube.NodesOf(pool.Name))) {
		f.nodesAdded++
		f.Kube.Nodes = append(f.Kube.Nodes, &ops.Node{Name: fmt.Sprint("node-", f.nodesAdded), Created: f.Now, Pool: pool.Name, Ready: ready})
	}
}

// edit replaces each node of a pool that the function changes, because clusterIndex detects changes by pointer.
func (f *forecast) edit(pool string, edit func(*ops.Node) bool) {
	var scratch ops.Node
	for i, n := range f.Kube.Nodes {
		if n.Pool != pool {
			continue
		}
		if scratch = *n; edit(&scratch) {
			f.Kube.Nodes[i] = new(scratch)
		}
	}
}

func (f *forecast) occupy(pool string) {
	f.edit(pool, func(n *ops.Node) (changed bool) {
		changed, n.Pods = n.Pods == nil, placeholderPods
		return changed
	})
}

func (f *forecast) apply(d Decision) {
	f.Proof = nil
	switch d.Verb {
	case Write:
		f.write(d.Step)
		if d.Last {
			f.Phase = Finishing
		}
	case ChangeNodes:
		for _, c := range d.Changes {
			n := *c.Node
			n.Cordoned, n.DrainAnnotation = c.Cordoned, c.DrainAnnotation
			f.Kube.Nodes[slices.Index(f.Kube.Nodes, c.Node)] = &n
		}
	case Evict:
		f.edit(d.From, func(n *ops.Node) (changed bool) {
			changed, n.Pods = n.Pods != nil && n.DrainAnnotation != nil && !n.DrainAnnotation.Began.IsZero(), nil
			return changed
		})
		f.occupy(d.To)
	case Verify:
		nodes := f.Kube.NodesOf(d.Step.Pool)
		f.Proof = &Proof{Nodes: nodes, Machines: seq.Map(nodes, func(n *ops.Node) ops.Machine { return ops.Machine{Name: n.Name} })}
	case Wait:
		f.wait(d)
	}
}

func (f *forecast) wait(d Decision) {
	if d.Step.Kind == ops.Hold {
		f.released = true
		return
	}
	if !d.Until.IsZero() {
		f.Now = d.Until
		return
	}
	f.Cluster.State = ops.Succeeded
	pool, exists := f.Cluster.Pool(d.Step.Pool)
	switch {
	case !exists:
	case pool.State == ops.Deleting:
		f.write(ops.Step{Kind: ops.DeletePool, Pool: pool.Name})
	case pool.State.Busy():
		f.put(pool)
	default:
		pool.Count = max(capacity(&pool), d.Total)
		f.addNodes(pool, true)
		f.edit(pool.Name, func(n *ops.Node) (changed bool) {
			if n.Deallocated {
				return false
			}
			changed = !n.Ready || n.Cordoned && pool.Name == d.To
			n.Ready, n.Cordoned = true, n.Cordoned && pool.Name != d.To
			return changed
		})
	}
}

func (f *forecast) write(step ops.Step) {
	pool, _ := f.Cluster.Pool(step.Pool)
	switch step.Kind {
	case ops.CreatePool:
		f.put(ops.NewPool(f.Cluster.ID, step.Pool, step.Spec))
	case ops.DeletePool:
		f.Cluster.Pools = slices.DeleteFunc(slices.Clone(f.Cluster.Pools), func(p ops.Pool) bool { return p.Name == step.Pool })
		f.dropNodes(func(n *ops.Node) bool { return n.Pool == step.Pool })
	case ops.DeleteMachines:
		uncounted := f.Kube.Uncounted(pool, step.Nodes)
		f.dropNodes(func(n *ops.Node) bool { return slices.Contains(step.Nodes, n.Name) })
		f.put(pool.With(props.Set(props.Count, pool.Count-len(step.Nodes)+uncounted)))
	default:
		f.put(pool.With(step.Edits...))
	}
}

func (f *forecast) dropNodes(gone func(*ops.Node) bool) {
	if f.Kube != nil {
		f.Kube.Nodes = slices.DeleteFunc(f.Kube.Nodes, gone)
	}
}

// put stores a pool as it will be once Azure is done with it. Earlier states share nothing that it changes.
func (f *forecast) put(pool ops.Pool) {
	before, existed := f.Cluster.Pool(pool.Name)
	pool = pool.With(props.Set(props.Count, capacity(&pool)), props.Edit{Path: "provisioningState", JSON: `"Succeeded"`})
	f.Cluster.Pools = slices.Clone(f.Cluster.Pools)
	if existed {
		f.Cluster.Pools[slices.IndexFunc(f.Cluster.Pools, func(p ops.Pool) bool { return p.Name == pool.Name })] = pool
	} else {
		f.Cluster.Pools = append(f.Cluster.Pools, pool)
	}
	if f.Kube != nil && (pool.Count > before.Count || before.State.Busy()) {
		f.addNodes(pool, false)
	}
}
