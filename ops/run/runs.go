// Package run carries out plans, and keeps each run's progress. Only the engine starts a run.
package run

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/background"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/follow"
	"akspool/ops/gather"
	"akspool/ops/pace"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Azure is what a run needs of Azure. Errors are *errs.Error, of a kind that says whether to try again.
type Azure interface {
	// Cluster reads a cluster, with its pools, in one request.
	Cluster(ctx context.Context, id ops.ClusterID) (ops.Cluster, error)
	// Pools reads the pool resources themselves, the only base for a write.
	Pools(ctx context.Context, id ops.ClusterID) ([]ops.Pool, error)
	Machines(ctx context.Context, r facts.Request) ([]ops.Machine, error)

	// CreatePool sends pool.Spec.Writable() under If-None-Match: *.
	CreatePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	// UpdatePool sends the pool with the edits under If-Match: pool.ETag, or * if there is none.
	UpdatePool(ctx context.Context, pool ops.Pool, edits ...props.Edit) (ops.AzureOperation, error)
	// DeletePool deletes under If-Match, if there is an ETag.
	DeletePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	DeletePoolIgnoringBudgets(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	DeleteMachines(ctx context.Context, pool ops.Pool, names []string) (ops.AzureOperation, error)
	Abort(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	UpgradeImage(ctx context.Context, pool ops.Pool, snapshot string) (ops.AzureOperation, error)
	WriteSnapshot(ctx context.Context, cluster ops.Cluster, step ops.Step) error
}

type Options struct {
	Azure       Azure
	Facts       *gather.Gatherer
	Connections *connect.Connections
	Limits      *pace.Limits
	// ReadLease reads one Lease of a cluster, without a connection that watches its pods.
	ReadLease func(ctx context.Context, cluster ops.Cluster, name string) (ops.Runner, error)
	Poll      time.Duration // of operations and health gates; 0 for the default
	StateDir  string        // for the history and the locks; empty keeps none
	Log       *slog.Logger
	// Changed is called when any run's progress changes, and Observed when a run has read its cluster.
	Changed  func()
	Observed func(ops.Cluster)
}

// Runs are the runs of this process. They are safe for concurrent use.
type Runs struct {
	Options
	// Others is the work of other processes that a screen has asked about.
	Others Recent[follow.Progress]

	locked sync.Map // the pools that have a run
	jobs   background.Jobs[*progress]
}

// keptRuns bounds the finished runs that stay on screen. The history has the rest.
const keptRuns = 50

// Start takes the named lock of a cluster, calls makePlan while it holds the lock, and runs the plan.
func (rs *Runs) Start(id ops.ClusterID, lockName string, makePlan func() (ops.Plan, ops.Cluster, error)) (string, error) {
	lock, err := rs.lock(id, lockName)
	if err != nil {
		return "", err
	}
	plan, cluster, err := makePlan()
	if err == nil {
		r := newRunner(&rs.Options, plan, cluster, lock)
		if err = rs.jobs.Start(r.progress, keptRuns, r.run); err == nil {
			return r.id, nil
		}
	}
	lock.release()
	return "", err
}

// Close pauses the runs and waits for them. None starts afterwards.
func (rs *Runs) Close() {
	rs.jobs.Close()
	rs.Others.close()
}

// Follow calls each with the events of a run, in order, and returns the run once it has ended. A caller that falls
// far behind gets a warning in the place of the oldest events.
func (rs *Runs) Follow(id string, each func(ops.Event)) ops.Run {
	p, found := rs.jobs.Find(id)
	if !found {
		return ops.Run{ID: id, State: ops.RunFailed, Err: errs.Errorf(errs.Invalid, "there is no run %s", id)}
	}
	p.feed.Follow(each, p.ended, func(gap ops.Event) ops.Event { return gap })
	return p.snapshot()
}

// Pause asks a run to stop at a safe step. An operation that Azure has accepted continues in Azure.
func (rs *Runs) Pause(id string) { rs.jobs.Pause(id) }

// Get is a run as it stands, if it is still kept.
func (rs *Runs) Get(id string) (ops.Run, bool) {
	if p, found := rs.jobs.Find(id); found {
		return p.snapshot(), true
	}
	return ops.Run{}, false
}

// List gives the runs, oldest first.
func (rs *Runs) List() []ops.Run { return seq.Map(rs.jobs.All(), (*progress).snapshot) }
