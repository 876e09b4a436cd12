package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// awaitMachines gives Kubernetes a moment to show the machines that came or went, so that the outcome counts them.
func (r *runner) awaitMachines(name string) {
	if r.kube == nil {
		return
	}
	machines, err := r.opts.Azure.Machines(r.ctx, facts.Request{Cluster: r.cluster, Key: name})
	pool, _ := r.cluster.Pool(name)
	for deadline := time.Now().Add(max(12*r.poll(), 2*time.Second)); err == nil && time.Now().Before(deadline); {
		nodes, changed, known := r.nodes(name)
		// Azure lists deallocated machines too.
		usage := ops.UsageOf(nodes)
		if !known || usage.Ready+usage.Deallocated == len(machines) && (!pool.Deallocates() || usage.Ready <= pool.Count) {
			return
		}
		err = r.sleep(r.poll(), changed)
	}
}

// awaitNodes waits until the nodes that Azure has delivered are Ready, and offer their GPUs.
func (r *runner) awaitNodes(step ops.Step) error {
	limit := cmp.Or(time.Duration(r.plan.Change.Drain.Timeout), rotate.DefaultTimeout)
	for since := time.Now(); r.kube != nil; {
		pool, _ := r.cluster.Pool(step.Pool)
		want := max(pool.Count, pool.Autoscaler.Min)
		nodes, changed, known := r.nodes(step.Pool)
		ready := ops.UsageOf(nodes).Ready
		switch {
		case known && ready >= want:
			return cmp.Or(r.awaitGPUs(pool, limit), r.readCluster())
		case !known && time.Since(since) > time.Minute:
			r.logf(ops.EventWarning, "Kubernetes cannot be read, so whether the nodes are Ready is unknown")
			return nil
		case time.Since(since) > limit:
			return errs.Errorf(errs.Remote, "Azure is done, but the nodes are not all Ready after %s", txt.Brief(limit)).
				WithFix("See `akspool why`.")
		case known:
			r.report(fmt.Sprintf("%d of %d Ready", ready, want), ready, want)
		}
		if err := cmp.Or(r.sleep(r.poll(), changed), r.refresh()); err != nil {
			return err
		}
	}
	return nil
}

// gpuPolls make 15 minutes by default, which allows for an operator that builds the driver on each node.
const gpuPolls = 180

// awaitGPUs fails only if a device plugin is meant to run. Otherwise installing one may be the operator's next step.
func (r *runner) awaitGPUs(pool ops.Pool, limit time.Duration) error {
	limit = min(limit, max(gpuPolls*r.poll(), 10*time.Second))
	for since := time.Now(); ; {
		nodes, changed, _ := r.nodes(pool.Name)
		missing := r.missingGPUs(nodes)
		if len(missing) == 0 {
			if slices.ContainsFunc(nodes, fit.WithholdsGPU) && pool.Spec.Text(props.GPUDriver) != "None" {
				r.logf(ops.EventProgress, "not waiting for GPUs, because no pod is Pending for one and no device plugin was found")
			}
			return nil
		}
		names := txt.Enumerate(seq.Map(missing, fit.MissingGPU.Name), 3)
		plugin := slices.ContainsFunc(missing, func(m fit.MissingGPU) bool { return m.Plugin != "" })
		switch late := time.Since(since) > limit; {
		case late && plugin:
			return errs.Errorf(errs.Remote, "Azure is done, but there is still no GPU on %s after %s", names, txt.Brief(limit)).
				WithFix("Check the GPU driver and the device plugin. See `akspool why`.")
		case late || !plugin && pool.Spec.Text(props.GPUDriver) == "None":
			r.logf(ops.EventWarning, "Pending pods need a GPU, and there is none on %s: install the GPU driver and a device plugin, or repair them", names)
			return nil
		}
		r.waiting(ops.Waiting{For: "a GPU to be offered on " + names, Since: since, Until: since.Add(limit)})
		if err := r.sleep(r.poll(), changed); err != nil {
			return err
		}
	}
}

// missingGPUs takes what nodes has just returned.
func (r *runner) missingGPUs(nodes []*ops.Node) []fit.MissingGPU {
	if r.hadGPUs {
		return seq.Map(seq.Filter(nodes, fit.WithholdsGPU), func(n *ops.Node) fit.MissingGPU {
			return fit.MissingGPU{Node: n, Plugin: "the pool offered GPUs before it was reimaged"}
		})
	}
	if change := r.plan.Change; change.Like != "" && !change.Edits.Has(props.GPUDriver) {
		return fit.MissingGPUs(r.shownKube(), nodes, change.Like)
	}
	return fit.MissingGPUs(r.shownKube(), nodes)
}
