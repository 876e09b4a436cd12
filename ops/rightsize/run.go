package rightsize

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Search answers one request. It is run again as facts arrive, and keeps the work that they cannot change.
type Search struct {
	request  Request
	defaults ops.DrainOptions
	loads    map[string]*load    // by pool
	plans    map[string]ops.Plan // by command
	asked    map[string]bool     // the commands whose facts have been asked for
}

// New prepares a search. Its options are planned with the defaults, as their commands will be.
func New(request Request, defaults ops.DrainOptions) *Search {
	return &Search{request, defaults, map[string]*load{}, map[string]ops.Plan{}, map[string]bool{}}
}

// Run fails if Kubernetes cannot be read. Without the sizes or the prices, each pool has its use and an error. Any other
// source that is unreadable leads to a note.
func (s *Search) Run(ctx context.Context, set *facts.Set) (Report, error) {
	var report Report
	pools, err := s.pools(set.Cluster)
	if err != nil {
		return report, err
	}
	prices, sizes := facts.Prices.Get(set), facts.Sizes.Get(set)
	pricer := cost.For(set.Cluster, prices.Value, sizes.Value)
	report.Terms = prices.Value.PriceTerms
	for _, pool := range pools {
		advice := Advice{Pool: pool, Today: today(pool, pricer)}
		advice.WhyNone, advice.Err = whyNot(set.Cluster, pool)
		if err := advice.gather(set); err != nil && advice.WhyNone == "" {
			return report, err
		} else if err != nil {
			advice.History.Err, advice.Sample.Err = err, err
		}
		if err := cmp.Or(unread("the prices", prices.Err), unread("the VM sizes", sizes.Err)); err != nil && advice.WhyNone == "" {
			advice.WhyNone, advice.Err = notSearched(err)
		}
		report.Pools = append(report.Pools, advice)
	}
	if report.Pending = set.Loading(); len(report.Pending) > 0 {
		return report, nil
	}
	searched := slices.Clone(report.Pools)
	for i := range searched {
		if searched[i].WhyNone == "" {
			(&poolSearch{Search: s, Advice: &searched[i], set: set, pricer: pricer}).run(ctx)
		}
	}
	// The plans have asked for facts of their own.
	if report.Pending = set.Loading(); len(report.Pending) == 0 {
		report.Pools = searched
	}
	return report, ctx.Err()
}

func (s *Search) pools(c ops.Cluster) ([]ops.Pool, error) {
	if share := s.request.MinSaving; !(share >= 0 && share < 1) {
		return nil, errs.Errorf(errs.Invalid, "a minimum saving of %g%% is not possible", 100*share).WithFix("Give one of at least 0%% and below 100%%.")
	}
	if s.request.Pool == "" {
		return c.Pools, nil
	}
	pool, err := c.FindPool(s.request.Pool)
	return []ops.Pool{pool}, err
}

func today(pool ops.Pool, pricer cost.Pricer) Layout {
	bill := pricer.Pool(pool)
	sizes := seq.Map(pool.Sizes(), func(part ops.SizeCount) string { return part.Size })
	return Layout{Size: strings.Join(sizes, ", "), Count: pool.Count, Autoscaler: pool.Range(), Spot: pool.Spot, Monthly: bill.Monthly, DiskMonthly: bill.Disks}
}

// whyNot says why a pool is not searched. The error is set if there may be a cheaper layout all the same.
func whyNot(c ops.Cluster, pool ops.Pool) (string, *errs.Error) {
	_, rotating := c.RotationOf(pool.Name)
	switch obstacle := plan.OperationOf(ops.Scale).WhyNot(c, pool.Name); {
	case c.Stopped:
		return "The cluster is stopped, so its VMs cost nothing and there are no pods to place.", nil
	case pool.Stopped && !rotating:
		return "The pool is stopped, so its VMs cost nothing and there are no pods to place.", nil
	case pool.Count == 0 && !rotating:
		return "The pool has no nodes, so it costs nothing.", nil
	case pool.Gateway():
		return "A Gateway pool is sized for egress traffic, which akspool does not measure.", nil
	case pool.ManagedByAKS():
		return "AKS manages this pool, and chooses its size and count.", nil
	case obstacle != "":
		return notSearched(errs.Errorf(errs.Refused, "%s", obstacle))
	case len(pool.Sizes()) > 1:
		return notSearched(errs.Errorf(errs.Refused, "pool %s has several sizes (%s), and the search is for pools of one", pool.Name, pool.DescribeSizes()).
			WithFix("`akspool scale-profiles` changes them."))
	}
	return "", nil
}

func notSearched(err *errs.Error) (string, *errs.Error) {
	return txt.Sentences(sentence("There was no search, because %s", err.Message), err.Fix), err
}

// unread is nil if the source has no error.
func unread(source string, cause *errs.Error) *errs.Error {
	if cause == nil {
		return nil
	}
	err := *cause
	err.Message = fmt.Sprintf("%s could not be read: %s", source, err.Message)
	return &err
}

// sentence ends with one full stop, whether or not its last argument has one.
func sentence(format string, args ...any) string {
	return strings.TrimRight(fmt.Sprintf(format, args...), ". ") + "."
}

// gather asks for the facts that the search needs, and takes from them what is shown before it ends.
func (a *Advice) gather(set *facts.Set) *errs.Error {
	if set.Cluster.Stopped || a.Pool.Stopped || a.Pool.Count == 0 {
		return errs.Errorf(errs.NotFound, "the pool has no running nodes")
	}
	kube := facts.Kubernetes.Get(set)
	if kube.Err != nil {
		return unread("Kubernetes", kube.Err)
	}
	facts.Quotas.Ask(set)
	facts.PodUsage.Ask(set)
	sample := facts.NodeUsage.Get(set)
	a.History, a.Sample.Err = facts.UsageHistory.At(set, a.Pool.Name), sample.Err
	if !kube.Known() {
		return nil
	}
	nodes := ops.Running(kube.Value.NodesOf(a.Pool.Name))
	for _, n := range nodes {
		a.Allocatable.AddCPUAndMemory(n.Allocatable)
		a.count(seq.Filter(n.Pods, func(p *ops.Pod) bool { return !p.Terminating }))
	}
	if use, complete := sample.Value.OfNodes(nodes); complete {
		a.Sample = ops.Reading[ops.Resources]{Value: use, At: sample.At}
	} else if sample.Known() {
		a.Sample.Err = errs.Errorf(errs.NotFound, "metrics-server has not measured every node of the pool")
	}
	return nil
}

func (a *Advice) count(pods []*ops.Pod) {
	for _, p := range pods {
		a.Requests.AddCPUAndMemory(p.Requests)
	}
	a.Pods += len(pods)
}
