package kube

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/txt"
)

const (
	// leaseSafeFor ends before another runner can take the Lease.
	leaseSafeFor = ops.LeaseDuration - 5*time.Second
	leaseRenew   = 10 * time.Second
	leaseRetry   = 2 * time.Second
	// leaseOutage is how long renewal may fail. View has an error meanwhile, so that the holder does nothing.
	leaseOutage = 10 * time.Minute
)

// lease is one holder's attempt on a Lease. client-go's leader election cannot tell a caller that the holder
// is alive, nor why a Lease was lost, and brings the whole clientset with it.
type lease struct {
	*Conn
	ops.LeaseClaim
	last    *coordinationv1.Lease
	renewed time.Time
}

// HoldLease takes a Lease and keeps it renewed. If another holder has it, HoldLease waits for it to expire, or fails with
// Refused if that holder is alive. held ends, with a cause, if the Lease is lost.
func (c *Conn) HoldLease(ctx context.Context, claim ops.LeaseClaim) (held context.Context, release func(), err error) {
	l := &lease{Conn: c, LeaseClaim: claim}
	if err := l.take(ctx); err != nil {
		return nil, nil, err
	}
	held, lose := context.WithCancelCause(context.WithoutCancel(ctx))
	keeping, stop := context.WithCancel(c.ctx)
	kept := make(chan struct{})
	c.workers.Go(func() {
		defer close(kept)
		defer c.views.setLease(l.Name, time.Time{})
		if err := l.keepRenewed(keeping); err != nil {
			lose(err)
		} else if c.ctx.Err() != nil {
			lose(errs.Errorf(errs.Remote, "the connection to Kubernetes is closed"))
		}
	})
	return held, sync.OnceFunc(func() {
		stop()
		<-kept
		if held.Err() == nil {
			l.release()
		}
		lose(nil)
	}), nil
}

// ReadLease reads a Lease without starting a watch. Unlike HoldLease it trusts the holder's clock, so use it only for
// display.
func ReadLease(ctx context.Context, opts Options, name string) (ops.Runner, error) {
	l := &lease{Conn: &Conn{api: newClient(ctx, opts)}, LeaseClaim: ops.LeaseClaim{Name: name}}
	defer l.api.dialer.CloseAll()
	if err := l.read(ctx); err != nil {
		return ops.Runner{}, err
	}
	runner := ops.Runner{Renewed: ptr.Deref(l.last.Spec.RenewTime, metav1.MicroTime{}).Time, Report: l.lastReport()}
	if holder := txt.Clean(l.lastHolder()); time.Since(runner.Renewed) < ops.LeaseDuration {
		runner.Holder = holder
	} else {
		runner.Lost = holder
	}
	return runner, nil
}

// lastReport passes over the report of an earlier holder, which an older akspool leaves in place when it takes the Lease.
func (l *lease) lastReport() *ops.Report {
	var r ops.Report
	err := json.Unmarshal([]byte(l.last.Annotations[ops.ReportAnnotationKey]), &r)
	if err != nil || r.Version != ops.ReportVersion || l.lastHolder() != "" && l.lastHolder() != r.Holder {
		return nil
	}
	r.By, r.Stopped, r.Waiting.For, r.Fraction = txt.Clean(r.By), txt.Readable(r.Stopped), txt.Readable(r.Waiting.For), min(max(r.Fraction, 0), 1)
	for i, step := range r.Steps {
		r.Steps[i].Title, r.Steps[i].Detail = txt.Readable(step.Title), txt.Readable(step.Detail)
	}
	return &r
}

// annotate puts the holder's report on a Lease, and returns it.
func (l *lease) annotate(next *coordinationv1.Lease) *ops.Report {
	if l.Report == nil {
		return nil
	}
	report := l.Report()
	report.Version, report.Holder = ops.ReportVersion, l.Holder
	encoded, _ := json.Marshal(report) // a Report holds nothing that fails
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, ops.ReportAnnotationKey, string(encoded))
	return report
}

func (c *Conn) leaseNamespace() string { return c.api.opts.Cluster.LeaseNamespace() }

func (l *lease) String() string { return "the Lease " + l.leaseNamespace() + "/" + l.Name }

func (l *lease) lastHolder() string { return ptr.Deref(l.last.Spec.HolderIdentity, "") }

func (l *lease) take(ctx context.Context) error {
	var watched string // the version of another holder's Lease
	var since time.Time
	for {
		err := l.read(ctx)
		if err != nil {
			return err
		}
		// Another holder writes times by its own clock, so only a lack of renewals shows that it is dead.
		switch rival := l.lastHolder(); {
		case rival == "", rival == l.Holder, rival == l.Dead, watched == l.last.ResourceVersion && time.Since(since) >= ops.LeaseDuration:
			if err = l.write(ctx); !errs.Is(err, errs.Conflict) {
				return err
			}
		case watched == "":
			watched, since = l.last.ResourceVersion, time.Now()
			l.Waiting(txt.Clean(rival))
		case watched != l.last.ResourceVersion:
			return errs.Errorf(errs.Refused, "another akspool, %s, is working on this pool and holds %s", txt.Clean(rival), l).
				WithFix("Wait for that run to end, or pause it in that akspool.").Because(ops.ErrTaken)
		}
		if !pace.Sleep(ctx, leaseRetry) {
			return context.Cause(ctx)
		}
	}
}

// read leaves a blank Lease if there is none.
func (l *lease) read(ctx context.Context) error {
	found := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.leaseNamespace(), Name: l.Name}}
	err := unlessGone(l.api.call(ctx, "read "+l.String(), func(ctx context.Context, s *session) error {
		return s.request(http.MethodGet, leases).Namespace(l.leaseNamespace()).Name(l.Name).Do(ctx).Into(found)
	}))
	if err == nil {
		l.last = found
	}
	return err
}

// write makes the Lease this holder's as of now, unless it has changed since it was last seen.
func (l *lease) write(ctx context.Context) error {
	now, next, written := metav1.NowMicro(), l.last.DeepCopy(), &coordinationv1.Lease{}
	if l.lastHolder() != l.Holder {
		next.Spec.AcquireTime = &now
	}
	next.Spec.HolderIdentity, next.Spec.RenewTime, next.Spec.LeaseDurationSeconds = &l.Holder, &now, new(int32(ops.LeaseDuration/time.Second))
	l.annotate(next)
	err := l.api.call(ctx, "hold "+l.String(), func(ctx context.Context, s *session) error {
		request := s.request(http.MethodPost, leases)
		if next.ResourceVersion != "" {
			request = s.request(http.MethodPut, leases).Name(l.Name)
		}
		return explainAdmission("hold "+l.String(), request.Namespace(l.leaseNamespace()).Body(next).Do(ctx).Into(written))
	})
	if err == nil {
		l.last, l.renewed = written, now.Time
		l.views.setLease(l.Name, now.Add(leaseSafeFor))
	}
	return err
}

// keepRenewed renews until ctx ends, which is no error, or the Lease is lost.
func (l *lease) keepRenewed(ctx context.Context) (bug error) {
	defer errs.Recover(l.api.opts.Log, &bug)
	for pause := leaseRenew; pace.Sleep(ctx, pause); {
		err := l.write(ctx)
		if apierrors.IsConflict(err) || apierrors.IsNotFound(err) { // another holder, or a renewal whose answer was lost
			if err = l.read(ctx); err == nil && l.lastHolder() != l.Holder {
				return l.lost()
			}
			if pause = leaseRetry; err == nil {
				continue
			}
		}
		switch {
		case err == nil || ctx.Err() != nil:
			pause = leaseRenew
		case errs.Is(err, errs.Transient) && time.Since(l.renewed) < leaseOutage:
			pause = leaseRetry
		default:
			return err
		}
	}
	return nil
}

func (l *lease) lost() error {
	if l.lastHolder() == "" {
		return errs.Errorf(errs.Remote, "someone has deleted %s", l).WithFix("Check that nobody else is working on this pool.")
	}
	return errs.Errorf(errs.Remote, "another akspool, %s, has taken over %s", txt.Clean(l.lastHolder()), l).
		WithFix("Let that akspool finish the work on this pool.").Because(ops.ErrTaken)
}

// release only saves the next holder a wait, and says why the run stopped, so it may fail.
func (l *lease) release() {
	ctx, cancel := context.WithTimeout(l.ctx, 5*time.Second)
	defer cancel()
	if l.read(ctx) != nil || l.lastHolder() != l.Holder {
		return
	}
	left := l.last.DeepCopy()
	left.Spec.HolderIdentity, left.Spec.RenewTime = nil, new(metav1.NowMicro())
	report := l.annotate(left)
	_ = l.api.call(ctx, "release "+l.String(), func(ctx context.Context, s *session) error {
		if report != nil && report.Stopped != "" {
			return s.request(http.MethodPut, leases).Namespace(l.leaseNamespace()).Name(l.Name).Body(left).Do(ctx).Error()
		}
		return s.request(http.MethodDelete, leases).Namespace(l.leaseNamespace()).Name(l.Name).
			Body(metav1.NewRVDeletionPrecondition(l.last.ResourceVersion)).Do(ctx).Error()
	})
}
