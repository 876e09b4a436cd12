package engine

import (
	"context"
	"fmt"
	"os"
	"time"

	"akspool/ops"
)

func leaseName(pool string) string { return "akspool-" + pool }

func (r *runner) lease(pool string) (_ func(), err error) {
	var release func()
	host, _ := os.Hostname() // only there to help the next operator find this one
	holder := fmt.Sprintf("%s/%d/%s", host, os.Getpid(), r.id)
	r.held, err = retryRead(r, func() (held context.Context, err error) {
		held, release, err = r.kube.Lease(r.ctx, leaseName(pool), holder, r.lock.lastHolder(), func(other string) {
			r.waiting(ops.Waiting{For: "the Lease of " + other + " to run out, which takes under a minute", Since: time.Now()})
		})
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
