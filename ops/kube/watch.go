package kube

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"akspool/ops/errs"
	"akspool/ops/pace"
)

// An informer would hide whether its watch is up, and would show nothing until its whole list is in. So this is the
// loop of https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
const (
	pageSize     = 500
	watchTimeout = 30 * time.Minute

	firstRetry            = 500 * time.Millisecond
	slowestRetry          = 10 * time.Second
	slowestRetryIfRefused = time.Minute
)

var errConnectionClosed = errors.New("the connection was closed")

// selection is part of a resource.
type selection struct {
	resource
	labels, fields string
}

func (q selection) get(s *session, params ...string) *rest.Request {
	r := s.request(http.MethodGet, q.resource)
	for params = append(params, "labelSelector", q.labels, "fieldSelector", q.fields); len(params) > 0; params = params[2:] {
		if params[1] != "" {
			r.Param(params[0], params[1])
		}
	}
	return r
}

// list bypasses the server's caches. It reads a page at a time, so that only one page of whole objects is in memory.
func (c *client) list(ctx context.Context, q selection, take func([]runtime.Object)) (version string, err error) {
	for next := ""; ; {
		var page metav1.ListInterface
		var items []runtime.Object
		err := c.call(ctx, "list "+q.name, func(ctx context.Context, s *session) error {
			list, err := q.get(s, "limit", strconv.Itoa(pageSize), "continue", next).Do(ctx).Get()
			if err == nil {
				page, err = meta.ListAccessor(list)
			}
			if err == nil {
				items, err = meta.ExtractList(list)
			}
			return err
		})
		if err != nil {
			return "", err
		}
		take(items)
		if next = page.GetContinue(); next == "" {
			return page.GetResourceVersion(), nil
		}
	}
}

// kindWatcher keeps one kind in the store up to date.
type kindWatcher struct {
	*Conn
	kind    *kind
	version string // empty when a list is due
	listed  func()
}

// watchAll starts the other kinds once the nodes are listed, so that the nodes show first.
func (c *Conn) watchAll() {
	watchOthers := sync.OnceFunc(func() {
		for _, k := range kinds[1:] {
			c.workers.Go((&kindWatcher{Conn: c, kind: k, listed: func() {}}).run)
		}
	})
	(&kindWatcher{Conn: c, kind: kinds[0], listed: watchOthers}).run()
}

func (f *kindWatcher) run() {
	for pause := time.Duration(0); pace.Sleep(f.ctx, pause); {
		began := time.Now()
		err := f.catchUp()
		if f.ctx.Err() != nil {
			return
		}
		if time.Since(began) > slowestRetry && err == nil {
			pause = 0
			continue
		}
		slowest, trouble := slowestRetry, errs.From(err)
		switch {
		case err == nil:
			slowest = firstRetry
		case apierrors.IsResourceExpired(err), apierrors.IsGone(err), apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
			f.version, trouble = "", errs.Errorf(errs.Transient, "the watch of %s fell behind, and is catching up", f.kind.name)
		case trouble.Kind != errs.Transient && trouble.Kind != errs.SignIn:
			slowest = slowestRetryIfRefused
		}
		if time.Since(began) > slowestRetryIfRefused {
			pause = 0
		}
		pause = min(max(2*pause, firstRetry), slowest)
		if trouble != nil {
			pause = max(pause, min(trouble.RetryAfter, slowestRetryIfRefused))
			f.views.setHealth(f.kind, trouble)
		}
	}
}

func (f *kindWatcher) catchUp() (bug error) {
	defer errs.Recover(f.api.opts.Log, &bug)
	if f.version == "" {
		if err := f.relist(); err != nil {
			return err
		}
	}
	return f.watch()
}

func keyOf(obj metav1.Object) key { return key{obj.GetNamespace(), obj.GetName()} }

func (f *kindWatcher) relist() (err error) {
	var stale sets.Set[key]
	f.views.edit(func(s *store) { stale = f.kind.keys(s) })
	f.version, err = f.api.list(f.ctx, selection{resource: f.kind.resource, fields: f.kind.fields}, func(page []runtime.Object) {
		puts := make([]func(*store), 0, len(page))
		for _, obj := range page {
			if named, ok := obj.(metav1.Object); ok {
				delete(stale, keyOf(named))
				puts = append(puts, f.kind.convert(f.convert, keyOf(named), obj))
			}
		}
		f.views.edit(puts...)
	})
	if err != nil {
		return err
	}
	f.views.edit(func(s *store) {
		for at := range stale {
			f.kind.drop(s, at)
		}
	})
	f.views.setListed(f.kind)
	f.listed()
	return nil
}

// watch follows changes until the server hangs up, which is no error.
func (f *kindWatcher) watch() error {
	ctx, cancel := context.WithTimeout(f.ctx, watchTimeout+requestTimeout)
	defer cancel()
	doing, q := "watch "+f.kind.name, selection{resource: f.kind.resource, fields: f.kind.fields}
	var stream watch.Interface
	err := f.api.call(f.ctx, doing, func(opening context.Context, s *session) (err error) {
		defer context.AfterFunc(opening, cancel)() // only the opening is held to a request's time limit
		stream, err = q.get(s, "watch", "true", "allowWatchBookmarks", "true", "resourceVersion", f.version,
			"timeoutSeconds", strconv.Itoa(int(watchTimeout.Seconds()))).Watch(ctx)
		if _, open := stream.(*watch.StreamWatcher); err == nil && !open {
			return errConnectionClosed // client-go passes a broken connection off as an empty watch
		}
		return err
	})
	if err != nil {
		return err
	}
	defer stream.Stop()
	defer f.api.noteLoss() // the only sign of a quick restart of the API server
	f.views.setHealth(f.kind, nil)
	for event := range stream.ResultChan() {
		obj, ok := event.Object.(metav1.Object)
		if !ok || event.Type == watch.Error {
			if err := apierrors.FromObject(event.Object); !apierrors.HasStatusCause(err, "ClientWatchDecoding") {
				return f.api.explain(doing, err)
			}
			return f.api.explain(doing, errConnectionClosed)
		}
		switch f.version = obj.GetResourceVersion(); event.Type {
		case watch.Added, watch.Modified:
			f.views.edit(f.kind.convert(f.convert, keyOf(obj), event.Object))
		case watch.Deleted:
			f.views.edit(func(s *store) { f.kind.drop(s, keyOf(obj)) })
		}
	}
	return nil
}
