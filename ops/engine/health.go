package engine

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

// parallelDiagnoses bounds how many clusters' pods are in memory at once.
const parallelDiagnoses = 8

// Signs looks at the health of each cluster now. A stopped cluster has no signs.
func (e *Engine) Signs(ctx context.Context, clusters []*ops.Cluster) *ops.FleetSigns {
	e.survey.Sweep(ctx, clusters, func(*ops.Cluster, ops.Reading[*ops.Signs]) {})
	return e.survey.Signs()
}

// DiagnoseFleet looks at each cluster, and diagnoses in full those that show any sign of trouble. It calls found for each
// cluster as soon as it is done with that one. What could not be listed or read is a gap.
func (e *Engine) DiagnoseFleet(ctx context.Context, fleet *ops.Fleet, found func(diagnose.Diagnosis)) {
	if gaps := unlisted(fleet); len(gaps) > 0 {
		found(diagnose.Diagnosis{At: time.Now(), Gaps: gaps})
	}
	results, turns := make(chan diagnose.Diagnosis), semaphore.NewWeighted(parallelDiagnoses)
	go func() {
		defer close(results)
		e.survey.Sweep(ctx, fleet.Clusters, func(c *ops.Cluster, signs ops.Reading[*ops.Signs]) {
			results <- e.followUp(ctx, *c, signs, turns)
		})
	}()
	for result := range results {
		found(result)
	}
}

// followUp diagnoses a cluster if its signs call for that, once it has one of the turns.
func (e *Engine) followUp(ctx context.Context, c ops.Cluster, signs ops.Reading[*ops.Signs], turns *semaphore.Weighted) diagnose.Diagnosis {
	result := diagnose.Diagnosis{Cluster: c.ID, At: time.Now()}
	if signs.Err != nil {
		result.Gaps = []diagnose.Gap{{Source: facts.Kubernetes.Name, Reason: signs.Err.Error()}}
	}
	if !doubtful(c, signs) || turns.Acquire(ctx, 1) != nil {
		return result
	}
	defer turns.Release(1)
	full, err := func() (_ diagnose.Diagnosis, err error) {
		defer errs.Recover(e.opts.Log, &err) // nothing above this goroutine would restore the terminal
		return e.diagnose(ctx, c.ID, func(set *facts.Set) (diagnose.Diagnosis, error) {
			if signs.Err != nil { // another try would only wait as long again
				facts.Kubernetes.Put(set, "", ops.Reading[*ops.Kube]{Err: signs.Err})
			}
			return diagnose.Run(set, "")
		}, nil)
	}()
	if err != nil {
		result.Gaps = append(result.Gaps, diagnose.Gap{Source: "the cluster in Azure", Reason: err.Error()})
		return result
	}
	return full
}

func doubtful(c ops.Cluster, signs ops.Reading[*ops.Signs]) bool {
	if signs.Known() && signs.Value.Doubtful || c.Stopped || c.Partial || c.State.Busy() {
		return true
	}
	// Without Kubernetes, even a pool at its maximum may be a cause.
	return slices.ContainsFunc(c.Pools, func(p ops.Pool) bool { return p.State.Busy() }) ||
		slices.ContainsFunc(c.Faults(signs, time.Now()), func(f ops.Fault) bool { return f.Level >= ops.Degraded || f.Pool != "" && signs.Err != nil })
}

func unlisted(fleet *ops.Fleet) []diagnose.Gap {
	gaps := seq.Map(fleet.Failures(), func(f ops.ListingFailure) diagnose.Gap {
		return diagnose.Gap{Source: "the clusters of " + f.Subject(), Reason: f.Err.Error()}
	})
	for _, err := range []*errs.Error{fleet.Err, fleet.Gap} {
		if err != nil {
			gaps = append(gaps, diagnose.Gap{Source: "the list of subscriptions", Reason: err.Error()})
		}
	}
	return gaps
}

// runner has a short timeout, so that a slow answer does not hold back a cluster's health.
func (e *Engine) runner(ctx context.Context, cluster ops.Cluster, pool string) ops.Reading[ops.Runner] {
	ctx, cancel := context.WithTimeout(ctx, firstWait)
	defer cancel()
	return Read(ctx, e, facts.Lease, cluster, pool)
}
