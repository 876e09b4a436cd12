package rightsize

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

const (
	// mostOptions does not count today's size, which is shown whenever it saves enough.
	mostOptions = 3
	// mostRefusals ends a search whose plans are refused one after another, as under a policy that allows few sizes.
	mostRefusals = 40
	// exactUpTo is the count up to which every count is tried. Beyond it the steps are under 2%.
	exactUpTo = 64
)

// poolSearch tries layouts from the cheapest upwards. Each size starts at a count that cannot be too high, and gets a
// node more whenever it fails, so the first layout that holds is the cheapest and most sizes are never tried at all.
type poolSearch struct {
	*Search
	*Advice
	set    *facts.Set
	pricer cost.Pricer
	kube   *ops.Kube
	load   *load
	peak   ops.Resources // the highest use of the pods

	own      *candidate // today's size and priority
	baseline int        // the count of today's size that an option has to undercut
	queue    []*candidate
	refusals int
	missed   bool // a note names a cheaper layout that cannot be had
}

// candidate is a size at the lowest count that has not been ruled out.
type candidate struct {
	fit.Blueprint
	count    int
	vm, disk float64      // of one node, for a month
	own      bool         // it is today's size and priority
	packing  *fit.Packing // nil until the candidate has first been the cheapest
}

func (c *candidate) cost() float64 { return float64(c.count) * (c.vm + c.disk) }

// cheaper prefers, at the same cost to the cent, today's size, and then fewer nodes.
func cheaper(a, b *candidate) int {
	other := func(c *candidate) int {
		if c.own {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(math.Round(100*a.cost()), math.Round(100*b.cost())), other(a)-other(b), a.count-b.count, cmp.Compare(a.Size.Name, b.Size.Name))
}

func (s *poolSearch) run(ctx context.Context) {
	if err := s.prepare(); err != nil {
		s.WhyNone, s.Err = notSearched(err)
		return
	}
	needed := s.own.packing.NodesWithSpare()
	if needed == 0 && s.own.packing.AtLeast > 0 {
		v, _ := s.own.packing.WhyNot(s.own.packing.Most())
		s.WhyNone = sentence("No number of new nodes holds pod %s with room to lose a node: %s", v.Pod, v.Reason)
		return
	}
	if needed > 0 {
		s.own.count = max(needed, s.least(s.own))
	}
	s.setBaseline()
	s.enqueueSizes()
	for len(s.queue) > 0 && ctx.Err() == nil {
		c := s.queue[0]
		s.queue = s.queue[1:]
		s.try(c)
	}
	if len(s.Options) > 0 {
		s.WhyNone = ""
	} else {
		s.WhyNone = txt.Sentences(cmp.Or(s.WhyNone, "Nothing cheaper holds the pods with room to lose a node."), s.describeOwn())
	}
}

func (s *poolSearch) prepare() *errs.Error {
	s.kube = facts.Kubernetes.Get(s.set).Value
	size, listed := facts.Sizes.Get(s.set).Value.Find(s.Pool.Size)
	switch {
	case !listed:
		return errs.Errorf(errs.Remote, "Azure does not list %s in %s", s.Pool.Size, s.set.Cluster.Location)
	case !s.Today.Monthly.Known:
		return errs.Errorf(errs.Remote, "the price of %s is unknown, so no saving can be worked out", s.Pool.Size)
	case len(s.kube.NodesOf(s.Pool.Name)) == 0:
		return errs.Errorf(errs.Remote, "Kubernetes has no node of pool %s, so its pods are not known", s.Pool.Name).WithFix("`akspool why` looks for the cause.")
	case !s.Today.DiskMonthly.Known:
		s.note("The price of the OS disks is unknown, so only the VMs are compared.")
	}
	s.own = s.candidate(s.Pool, size, size)
	s.own.own = true
	if s.loads[s.Pool.Name] == nil {
		s.loads[s.Pool.Name] = loadOf(s.kube, s.set.Cluster, s.own.Blueprint, facts.PodUsage.Get(s.set).Value)
	}
	s.load = s.loads[s.Pool.Name]
	s.own.packing = s.load.demand.On(s.own.Blueprint)
	s.count(s.load.pending)
	s.Notes = append(s.Notes, s.load.notes...)
	s.findPeak()
	s.noteInflated()
	if err := facts.Quotas.Get(s.set).Err; err != nil {
		s.note("The quota could not be read, so another size may have none: %s", err.Summary())
	}
	return nil
}

func (s *poolSearch) note(format string, args ...any) {
	s.Notes = append(s.Notes, sentence(format, args...))
}

// candidate is nil if the size has no price.
func (s *poolSearch) candidate(pool ops.Pool, size, like ops.Size) *candidate {
	vm, disk := s.pricer.Monthly(pool, size.Name), ops.Amount(0)
	if s.Today.DiskMonthly.Known {
		disk = s.pricer.Disk(pool, size.Name)
	}
	if !vm.Known || !disk.Known {
		return nil
	}
	return &candidate{Blueprint: fit.Blueprint{Pool: pool, Size: size, Like: pool.Name, LikeSize: like}, vm: vm.Amount, disk: disk.Amount}
}

func (s *poolSearch) enqueueSizes() {
	switch objection := sizing.ObjectionToKeeping(s.own.Size, s.request.Allow); {
	case s.own.count == 0:
	case objection == "":
		s.enqueue(s.ownAt(s.least(s.own)))
	case s.own.count < s.baseline:
		s.WhyNone = "No cheaper layout is offered."
		s.note("%s would hold the pods, but is not offered, because %s", s.own, objection)
	}
	obstacle := plan.OperationOf(ops.Rotate).WhyNot(s.set.Cluster, s.Pool.Name)
	if len(s.load.pods) == 0 {
		if obstacle = "the pool runs only DaemonSets now, and nothing shows what other size would do."; !s.Pool.System() {
			obstacle += " If it is not needed, scale it to zero or delete it."
		}
	}
	if obstacle != "" {
		s.WhyNone = cmp.Or(s.WhyNone, "No lower count is offered.")
		s.note("Only today's size is considered, because %s", obstacle)
		return
	}
	pools := []ops.Pool{s.Pool}
	if s.request.OtherPriority && !s.Pool.System() {
		pools = append(pools, ops.NewPool(s.Pool.Cluster, s.Pool.Name, s.Pool.Clone().With(priority(!s.Pool.Spot))))
	}
	var asked ops.Resources
	for _, p := range s.load.pods {
		asked.AddCPUAndMemory(p.Requests)
	}
	floor := s.floor()
	for _, pool := range pools {
		for _, size := range facts.Sizes.Get(s.set).Value {
			c := s.candidate(pool, size, s.own.Size)
			if c == nil || pool.Spot == s.Pool.Spot && strings.EqualFold(size.Name, s.Pool.Size) {
				continue
			}
			// No node offers pods all that its size has.
			nominal := ops.Resources{MilliCPU: 1000 * int64(size.UsableVCPUs), Memory: int64(size.MemoryGiB * (1 << 30))}
			c.count = max(floor, withSpare(asked, nominal), withSpare(s.peak, nominal))
			s.enqueue(c)
		}
	}
}

func (s *poolSearch) ownAt(count int) *candidate {
	c := *s.own
	c.count = count
	return &c
}

func priority(spot bool) props.Edit {
	if spot {
		return props.Set(props.Priority, "Spot")
	}
	return props.Set(props.Priority, "Regular")
}

// enqueue drops a candidate that no longer saves anything on the VMs, or in total.
func (s *poolSearch) enqueue(c *candidate) {
	const halfCent = 0.005
	was := s.ownAt(s.baseline)
	if c.count > props.MaxPoolNodes || float64(c.count)*c.vm > float64(was.count)*was.vm-halfCent || c.cost() > was.cost()-halfCent {
		return
	}
	at, _ := slices.BinarySearchFunc(s.queue, c, cheaper)
	s.queue = slices.Insert(s.queue, at, c)
}

func (s *poolSearch) keepOnly(wanted func(*candidate) bool) {
	s.queue = slices.DeleteFunc(s.queue, func(c *candidate) bool { return !wanted(c) })
}

// try makes an option of the cheapest candidate, drops it, or puts it back with more nodes.
func (s *poolSearch) try(c *candidate) {
	if c.packing == nil {
		if s.suits(c) {
			c.count = max(c.count, s.least(c))
			s.enqueue(c)
		}
		return
	}
	lacksQuota := s.lacksQuota(c)
	switch saved := 1 - c.cost()/s.ownAt(s.baseline).cost(); {
	case lacksQuota != "" && s.missed:
	case saved < s.request.MinSaving && len(s.Options) > 0:
		s.queue = nil
	case !c.packing.Survives(c.count):
		s.grow(c)
	case lacksQuota != "":
		s.miss(c, lacksQuota)
	case saved < s.request.MinSaving:
		s.queue, s.WhyNone = nil, sentence("The cheapest layout that holds the pods, %s, saves %.1f%%, which is less than the minimum of %.4g%%",
			c, math.Floor(1000*saved)/10, 100*s.request.MinSaving)
	default:
		s.offer(c)
	}
}

func (s *poolSearch) grow(c *candidate) {
	if c.count < max(c.packing.Most(), s.least(c)) {
		c.count += 1 + c.count/exactUpTo
		s.enqueue(c)
	}
}

func (s *poolSearch) suits(c *candidate) bool {
	if (sizing.Need{Pool: c.Pool, Size: s.own.Size}).ObjectionAtAnyCount(c.Size, s.request.Allow, s.set.Now) != "" {
		return false
	}
	c.packing = s.load.demand.On(c.Blueprint)
	return c.packing.AtLeast > 0 && !s.load.strands(c.packing)
}

func (s *poolSearch) offer(c *candidate) {
	option, refusal := s.vet(c)
	isOwn := func(c *candidate) bool { return c.own }
	if refusal == nil {
		s.Options = append(s.Options, option)
		others := slices.DeleteFunc(slices.Clone(s.Options), func(o Option) bool { return o.Difference == "" })
		if len(others) == mostOptions {
			s.keepOnly(isOwn)
		}
		return
	}
	if refusal.scope == ofCount {
		s.grow(c)
	} else {
		s.miss(c, refusal.reason)
	}
	if refusal.scope == ofPool {
		s.keepOnly(func(other *candidate) bool { return s.way(other) != s.way(c) })
	}
	if s.refusals++; s.refusals == mostRefusals {
		s.keepOnly(isOwn)
		s.note("The search for another size stopped after %d plans had been refused, so a dearer one may be possible", mostRefusals)
	}
}

// miss notes the cheapest layout that holds the pods and cannot be had, as the operator may be able to change that.
func (s *poolSearch) miss(c *candidate, why string) {
	if s.missed || len(s.Options) > 0 {
		s.missed = true
		return
	}
	s.missed, s.WhyNone = true, "No cheaper layout can be carried out now."
	s.note("%s would hold the pods for %s a month, but %s", c, s.money(float64(c.count)*c.vm), why)
}

func (s *poolSearch) money(amount float64) string {
	return cost.Whole(ops.Amount(amount), facts.Prices.Get(s.set).Value.Currency)
}

func (c *candidate) String() string {
	return ops.SizeCount{Size: c.Size.Name, Count: c.count}.String()
}
