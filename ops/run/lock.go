package run

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
)

// poolLock prevents a second run on a pool from this computer. The operating system releases it when the process dies.
type poolLock struct {
	path    string // empty if no file is locked
	release func()
}

func (rs *Runs) lock(cluster ops.ClusterID, pool string) (poolLock, error) {
	key := lockKey(cluster, pool)
	taken := errs.Errorf(errs.Refused, "akspool is already changing pool %s on this computer", pool).
		WithFix("Wait for that operation to end, or pause it.").Because(ops.ErrTaken)
	if _, held := rs.locked.LoadOrStore(key, false); held {
		return poolLock{}, taken
	}
	inProcess := poolLock{release: func() { rs.locked.Delete(key) }}
	if rs.StateDir == "" {
		return inProcess, nil
	}
	file := flock.New(rs.lockPath(cluster, pool))
	got, err := false, os.MkdirAll(filepath.Dir(file.Path()), 0o700)
	if err == nil {
		got, err = file.TryLock()
	}
	switch {
	case err != nil:
		// A full or read-only disk must not stop an operation. The Lease and the ETags still guard it.
		rs.Log.Warn("no local lock", "error", err)
		return inProcess, nil
	case !got:
		inProcess.release()
		return poolLock{}, taken
	}
	rs.locked.Store(key, true) // the file too
	return poolLock{path: file.Path(), release: func() {
		_ = file.Close()
		inProcess.release()
	}}, nil
}

func lockKey(cluster ops.ClusterID, pool string) string { return cluster.Key() + "/" + pool }

func (rs *Runs) lockPath(cluster ops.ClusterID, pool string) string {
	return filepath.Join(rs.StateDir, "locks", fmt.Sprintf("%x.lock", sha256.Sum256([]byte(lockKey(cluster, pool)))))
}

func (rs *Runs) ranHere(holder string, cluster ops.ClusterID, pool string) bool {
	return holder != "" && rs.StateDir != "" && (poolLock{path: rs.lockPath(cluster, pool)}).lastHolder() == holder
}

// diedHere reports whether a Lease's holder ran on this computer, and has released the lock.
func (rs *Runs) diedHere(runner ops.Runner, cluster ops.ClusterID, pool string) bool {
	if !rs.ranHere(runner.Holder, cluster, pool) {
		return false
	}
	if file, _ := rs.locked.Load(lockKey(cluster, pool)); file == true { // as while a run plans again
		_, own := rs.Get(path.Base(runner.Holder))
		return !own
	}
	lock, err := rs.lock(cluster, pool)
	if err != nil {
		return false
	}
	defer lock.release()
	return lock.path != ""
}

// The lock file names the last runner that held both the lock and the Lease. Whoever holds the lock now knows that this
// runner is dead, which neither a host name nor a process ID would prove.
const (
	noteOffset = 1 // Windows lets only the locking handle touch the first byte
	noteLength = 4096
)

// place identifies the file by host and path, because the lock of a copied or shared file proves nothing.
func (l poolLock) place() string {
	host, _ := os.Hostname() // on failure, the path alone identifies it
	return host + "\n" + l.path + "\n"
}

// noteHolder only saves the next runner a wait, so it may fail.
func (l poolLock) noteHolder(holder string) {
	if file, err := os.OpenFile(l.path, os.O_WRONLY, 0); err == nil {
		defer file.Close()
		_, _ = file.WriteAt([]byte(l.place()+holder+"\n"), noteOffset)
	}
}

// lastHolder is empty if none is known.
func (l poolLock) lastHolder() string {
	file, err := os.Open(l.path)
	if err != nil {
		return ""
	}
	defer file.Close()
	note, _ := io.ReadAll(io.NewSectionReader(file, noteOffset, noteLength)) // a partial note is ignored below
	rest, here := strings.CutPrefix(string(note), l.place())
	if holder, _, whole := strings.Cut(rest, "\n"); here && whole {
		return holder
	}
	return ""
}

func (l *loop) lease(pool string) (_ func(), err error) {
	var release func()
	r := l.runner
	host, _ := os.Hostname() // only there to help the next operator find this one
	holder := fmt.Sprintf("%s/%d/%s", host, os.Getpid(), r.id)
	claim := ops.LeaseClaim{Name: ops.LeaseName(pool), Holder: holder, Dead: r.lock.lastHolder(), Waiting: func(other string) {
		r.waiting(ops.Waiting{For: "the Lease of " + other + ", which expires within a minute if that runner has died", Since: time.Now()})
	}}
	if in := l.intent; in != nil {
		claim.Report = func() *ops.Report { return r.describe(in.ID) }
	}
	r.held, err = retryRead(r, func() (held context.Context, err error) {
		held, release, err = r.kube.HoldLease(r.ctx, claim)
		return held, err
	})
	if err != nil {
		r.held = nil
		return nil, err
	}
	r.lock.noteHolder(holder)
	r.waiting(ops.Waiting{})
	stopWatching := context.AfterFunc(r.held, func() { r.cancel(context.Cause(r.held)) })
	return func() {
		stopWatching()
		release()
	}, nil
}

// ReadRunner is the reader of facts.Lease. It reads the Lease alone, and none of the cluster's pods.
func (rs *Runs) ReadRunner(ctx context.Context, r facts.Request) (ops.Runner, error) {
	rotation, _ := r.Cluster.RotationOf(r.Key)
	switch {
	case !rotation.UsesLease():
		return ops.Runner{}, errs.Errorf(errs.Remote, "the %s does not use Kubernetes, so its runner holds no Lease", rotation.Goal.Noun())
	case r.Cluster.Stopped:
		return ops.Runner{}, errs.Errorf(errs.Remote, "cluster %s is stopped", r.Cluster.ID.Name)
	}
	runner, err := rs.ReadLease(ctx, r.Cluster, ops.LeaseName(r.Key))
	if runner.Live() && rs.diedHere(runner, r.Cluster.ID, r.Key) {
		runner.Holder, runner.Lost = "", runner.Holder
	}
	runner.LostHere = rs.ranHere(runner.Lost, r.Cluster.ID, r.Key)
	if runner.Report != nil && runner.Report.Rotation != rotation.ID { // left by an earlier rotation
		runner.Report = nil
	}
	return runner, err
}
