package kubeapi

import (
	"context"
	"fmt"
	"net/http"
	"sort"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
)

// statusRefresh is how often a watch of ConfigMaps sees the autoscaler rewrite its status.
const statusRefresh = time.Minute

// serveWatch follows https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
func (c *Cluster) serveWatch(w http.ResponseWriter, r call) error {
	q, err := parseQuery(r)
	if err != nil {
		return err
	}
	var seen uint64
	if q.ResourceVersion != "" {
		if seen, err = strconv.ParseUint(q.ResourceVersion, 10, 64); err != nil {
			return fmt.Errorf("invalid resource version %q", q.ResourceVersion)
		}
	}
	var dropped <-chan struct{}
	c.do(func() { dropped = c.dropped })
	ctx := r.Context()
	if seconds := ptr.Deref(q.TimeoutSeconds, 0); seconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer cancel()
	}
	send, flusher := startWatch(w, r), http.NewResponseController(w)
	if seen == 0 || ptr.Deref(q.SendInitialEvents, false) {
		seen = c.sendInitial(r, q, send)
	}
	var refresh <-chan time.Time
	for {
		changes, more, err := c.changesSince(q.kind, seen)
		if err != nil {
			send(watch.Error, new(statusOf(err)))
			return nil
		}
		for _, ch := range changes {
			seen = ch.version
			if action := q.sees(ch); action != "" {
				send(action, ch.obj)
			}
		}
		if flusher.Flush() != nil {
			return nil
		}
		if q.kind == configMaps {
			refresh = time.After(statusRefresh)
		}
		select {
		case <-more:
			continue
		case <-refresh:
			c.do(c.publishAutoscalerStatus)
			continue
		case <-ctx.Done():
		case <-dropped:
		case <-c.life.Done():
		}
		return nil
	}
}

func (c *Cluster) sendInitial(r call, q query, send eventWriter) uint64 {
	const batch = 500
	items, version := c.snapshot(q)
	if !ptr.Deref(q.SendInitialEvents, true) {
		return version
	}
	for i, obj := range items {
		if i%batch == 0 && !c.delayPage(r, min(batch, len(items)-i), len(items)) {
			return version
		}
		send(watch.Added, obj)
	}
	if q.SendInitialEvents != nil {
		bookmark := blank(q.kind)
		bookmark.GetObjectKind().SetGroupVersionKind(q.kind.GroupVersionKind)
		bookmark.SetResourceVersion(strconv.FormatUint(version, 10))
		bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		send(watch.Bookmark, bookmark)
	}
	return version
}

// changesSince also gives a channel that is closed when there are more.
func (c *Cluster) changesSince(k *kind, version uint64) (changes []change, more <-chan struct{}, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tables[k]
	if version < t.forgotten {
		return nil, nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", version, t.forgotten))
	}
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.history[sort.Search(len(t.history), func(i int) bool { return t.history[i].version > version }):], t.changed, nil
}

// sees tells how a change looks through the selectors: an object that leaves them is deleted.
func (q query) sees(ch change) watch.EventType {
	switch was, is := q.matches(ch.old), ch.action != watch.Deleted && q.matches(ch.obj); {
	case was && is:
		return watch.Modified
	case was:
		return watch.Deleted
	case is:
		return watch.Added
	}
	return ""
}
