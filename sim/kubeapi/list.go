package kubeapi

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes/scheme"
)

// listingsLimit is how many paged lists can be under way before the oldest expires.
const listingsLimit = 32

// query is what a list or a watch asks for.
type query struct {
	metav1.ListOptions
	kind      *kind
	namespace string
	labels    labels.Selector
	fields    fields.Selector
}

func parseQuery(r call) (q query, err error) {
	q = query{kind: r.kind, namespace: r.namespace}
	if err = scheme.ParameterCodec.DecodeParameters(r.URL.Query(), corev1.SchemeGroupVersion, &q.ListOptions); err != nil {
		return q, err
	}
	if q.labels, err = labels.Parse(q.LabelSelector); err != nil {
		return q, err
	}
	if q.fields, err = fields.ParseSelector(q.FieldSelector); err != nil {
		return q, err
	}
	for _, requirement := range q.fields.Requirements() {
		if !(fieldsOf{blank(r.kind)}).Has(requirement.Field) {
			return q, fmt.Errorf("field label not supported: %s", requirement.Field)
		}
	}
	return q, nil
}

func (q query) matches(obj object) bool {
	return obj != nil && (q.namespace == "" || obj.GetNamespace() == q.namespace) &&
		q.labels.Matches(labels.Set(obj.GetLabels())) && q.fields.Matches(fieldsOf{obj})
}

// fieldsOf offers the fields of https://kubernetes.io/docs/concepts/overview/working-with-objects/field-selectors/
type fieldsOf struct{ object }

const unknownField = "\x00"

func (f fieldsOf) Has(name string) bool { return f.Get(name) != unknownField }

func (f fieldsOf) Get(name string) string {
	switch name {
	case "metadata.name":
		return f.GetName()
	case "metadata.namespace":
		return f.GetNamespace()
	}
	switch o := f.object.(type) {
	case *corev1.Pod:
		switch name {
		case "spec.nodeName":
			return o.Spec.NodeName
		case "status.phase":
			return string(o.Status.Phase)
		}
	case *corev1.Node:
		if name == "spec.unschedulable" {
			return strconv.FormatBool(o.Spec.Unschedulable)
		}
	case *corev1.Service:
		if name == "spec.type" {
			return string(o.Spec.Type)
		}
	case *corev1.Event:
		about := o.InvolvedObject
		if value, ok := map[string]string{
			"involvedObject.kind": about.Kind, "involvedObject.namespace": about.Namespace,
			"involvedObject.name": about.Name, "involvedObject.uid": string(about.UID),
			"reason": o.Reason, "type": o.Type, "reportingComponent": o.ReportingController,
			"source": cmp.Or(o.Source.Component, o.ReportingController),
		}[name]; ok {
			return value
		}
	}
	return unknownField
}

// refreshStatus updates objects that a real cluster rewrites every few seconds.
func (c *Cluster) refreshStatus(k *kind) {
	switch k {
	case configMaps:
		c.publishAutoscalerStatus()
	case nodePools:
		c.publishNodePools()
	}
}

// snapshot gives the selected objects, in order, and the version at which they were read.
func (c *Cluster) snapshot(q query) (items []object, version uint64) {
	items = []object{}
	c.do(func() {
		c.refreshStatus(q.kind)
		version = c.version
		name, _ := q.fields.RequiresExactMatch("spec.nodeName")
		var indexed iter.Seq[*pod]
		switch {
		case c.nodes[name] != nil:
			indexed = maps.Keys(c.nodes[name].pods)
		case q.kind == pods && q.namespace != "":
			indexed = c.matching(q.namespace, q.labels)
		default:
			items = slices.AppendSeq(items, maps.Values(c.tables[q.kind].objects))
			return
		}
		for p := range indexed {
			items = append(items, p.obj)
		}
	})
	items = slices.DeleteFunc(items, func(obj object) bool { return !q.matches(obj) })
	slices.SortFunc(items, func(a, b object) int {
		return cmp.Or(strings.Compare(a.GetNamespace(), b.GetNamespace()), strings.Compare(a.GetName(), b.GetName()))
	})
	return items, version
}

type list struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ListMeta `json:"metadata"`
	Items           []object        `json:"items"`
}

// position is a continue token.
type position struct {
	listing, version uint64
	offset           int
}

const positionFormat = "%d-%d-%d"

func (c *Cluster) serveList(w http.ResponseWriter, r call) error {
	q, err := parseQuery(r)
	if err != nil {
		return err
	}
	all, at, err := c.resume(q)
	if err != nil {
		return err
	}
	page := list{TypeMeta: metav1.TypeMeta{APIVersion: r.kind.GroupVersion().String(), Kind: r.kind.Kind + "List"}}
	page.Metadata.ResourceVersion = strconv.FormatUint(at.version, 10)
	page.Items = all[at.offset:]
	// A list at version 0 comes from the watch cache, which ignores the limit.
	if left := int64(len(page.Items)) - q.Limit; q.Limit > 0 && left > 0 && q.ResourceVersion != "0" {
		page.Items = page.Items[:q.Limit]
		page.Metadata.Continue = fmt.Sprintf(positionFormat, c.keepListing(at.listing, all), at.version, at.offset+len(page.Items))
		if q.labels.Empty() && q.fields.Empty() {
			page.Metadata.RemainingItemCount = &left
		}
	}
	if c.delayPage(r, len(page.Items), len(all)) {
		return replyList(w, r, page)
	}
	return nil
}

// resume gives the whole result of a list, as of its first page, and where this page starts.
func (c *Cluster) resume(q query) (all []object, at position, err error) {
	if q.Continue == "" {
		all, at.version = c.snapshot(q)
		return all, at, nil
	}
	if _, err := fmt.Sscanf(q.Continue, positionFormat, &at.listing, &at.version, &at.offset); err != nil || at.offset < 0 {
		return nil, at, apierrors.NewBadRequest("continue key is not valid")
	}
	c.do(func() { all = c.listings[at.listing] })
	if at.offset >= len(all) {
		return nil, at, apierrors.NewResourceExpired("The provided continue parameter is too old to display a consistent list result.")
	}
	return all, at, nil
}

func (c *Cluster) keepListing(id uint64, all []object) uint64 {
	c.do(func() {
		if id == 0 {
			c.lastListing++
			id = c.lastListing
			c.listings[id] = all
			delete(c.listings, id-listingsLimit)
		}
	})
	return id
}

// delayPage spends a page's share of a slowed list's time. It reports whether the client is still there.
func (c *Cluster) delayPage(r call, page, total int) bool {
	var wait time.Duration
	c.do(func() { wait = c.cfg.Scale(c.slow[r.kind.plural]) })
	if wait == 0 {
		return true
	}
	select {
	case <-time.After(wait * time.Duration(max(page, 1)) / time.Duration(max(total, 1))):
	case <-c.life.Done():
	case <-r.Context().Done():
	}
	return r.Context().Err() == nil
}
