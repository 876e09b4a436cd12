package kubeapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/kubernetes/scheme"
)

// bodyLimit is kube-apiserver's.
const bodyLimit = 3 << 20

const apiClient = "a client of the API"

func readBody(r *http.Request) ([]byte, error) {
	if r.Body == nil {
		return nil, nil
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, bodyLimit+1))
	if len(body) > bodyLimit {
		return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", bodyLimit))
	}
	return body, err
}

func decodeBody(r *http.Request, into runtime.Object) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	return decode(body, into)
}

// decode takes JSON or protobuf.
func decode(body []byte, into runtime.Object) error {
	got, gvk, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, into)
	if err == nil && got != into {
		return fmt.Errorf("the body is a %s, which does not belong at this path", gvk)
	}
	return err
}

// serveObject serves get, create, update, patch and delete.
func (c *Cluster) serveObject(w http.ResponseWriter, r call) error {
	body, err := readBody(r.Request)
	if err != nil {
		return err
	}
	var result object
	code := http.StatusOK
	c.do(func() {
		c.refreshStatus(r.kind)
		result = c.get(r.kind, r.key())
		switch {
		case r.verb == "create" && r.name == "" && r.kind != nodes:
			code = http.StatusCreated
			result, err = c.create(r, body)
		case result == nil && r.name != "":
			err = apierrors.NewNotFound(r.kind.resource(), r.name)
		case result != nil && (r.verb == "update" || r.verb == "patch"):
			result, err = c.update(r, result, body)
		case result != nil && r.verb == "delete":
			err = c.delete(r, result, body)
		case r.verb != "get":
			err = apierrors.NewMethodNotSupported(r.kind.resource(), r.Method)
		}
	})
	if err == nil {
		reply(w, code, result)
	}
	return err
}

func blank(k *kind) object {
	if k == nodePools {
		return &unstructured.Unstructured{}
	}
	obj, _ := scheme.Scheme.New(k.GroupVersionKind) // Every other served kind is in the scheme.
	return obj.(object)
}

func (c *Cluster) create(r call, body []byte) (object, error) {
	obj := blank(r.kind)
	if err := decode(body, obj); err != nil {
		return nil, err
	}
	obj.SetNamespace(r.namespace)
	c.generateName(obj)
	switch {
	case r.kind.namespaced && c.get(namespaces, r.namespace) == nil:
		return nil, apierrors.NewNotFound(namespaces.resource(), r.namespace)
	case c.get(r.kind, keyOf(obj)) != nil:
		return nil, apierrors.NewAlreadyExists(r.kind.resource(), obj.GetName())
	}
	return c.commit(r, obj)
}

func (c *Cluster) update(r call, old object, body []byte) (object, error) {
	obj := blank(r.kind)
	if err := readUpdate(r, old, body, obj); err != nil {
		return nil, err
	}
	return c.commit(r, obj)
}

// readUpdate fills obj with what an update or a patch makes of old.
func readUpdate(r call, old object, body []byte, obj object) (err error) {
	if r.verb == "patch" {
		if body, err = patched(old, r.Header.Get("Content-Type"), body); err != nil {
			return err
		}
	}
	if err := decode(body, obj); err != nil {
		return err
	}
	obj.SetNamespace(r.namespace)
	if obj.GetName() != r.name {
		return fmt.Errorf("the name of the object (%s) does not match the name on the URL (%s)", obj.GetName(), r.name)
	}
	if v, uid := obj.GetResourceVersion(), obj.GetUID(); v != "" && v != old.GetResourceVersion() || uid != "" && uid != old.GetUID() {
		return apierrors.NewConflict(r.kind.resource(), r.name,
			errors.New("the object has been modified; please apply your changes to the latest version and try again"))
	}
	return nil
}

func patched(old object, contentType string, patch []byte) ([]byte, error) {
	original, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	switch media, _, _ := mime.ParseMediaType(contentType); types.PatchType(media) {
	case types.MergePatchType:
		return jsonpatch.MergePatch(original, patch)
	case types.StrategicMergePatchType:
		return strategicpatch.StrategicMergePatch(original, patch, old)
	case types.JSONPatchType:
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, err
		}
		return operations.Apply(original)
	}
	return nil, apierrors.NewGenericServerResponse(http.StatusUnsupportedMediaType, "patch", nodes.resource(), old.GetName(), "", 0, false)
}

func (c *Cluster) commit(r call, obj object) (object, error) {
	meta := field.NewPath("metadata")
	faults := append(metavalidation.ValidateLabels(obj.GetLabels(), meta.Child("labels")),
		validation.ValidateAnnotations(obj.GetAnnotations(), meta.Child("annotations"))...)
	for _, fault := range validation.NameIsDNSSubdomain(obj.GetName(), false) {
		faults = append(faults, field.Invalid(meta.Child("name"), obj.GetName(), fault))
	}
	if len(faults) > 0 {
		return nil, apierrors.NewInvalid(r.kind.GroupKind(), obj.GetName(), faults)
	}
	if edited, ok := obj.(*corev1.Node); ok {
		if err := c.admitNodeEdit(c.nodes[edited.Name].obj, edited); err != nil {
			return nil, err
		}
	}
	if r.dryRun() {
		return obj, nil
	}
	if edited, ok := obj.(*corev1.Node); ok {
		return c.editNode(c.nodes[edited.Name], edited)
	}
	if edited, ok := obj.(*corev1.Pod); ok && r.verb != "create" {
		return c.updatePod(c.pods[r.key()], edited)
	}
	return obj, c.apply(r.kind, obj)
}

// editNode refuses to change what the pool has set: https://learn.microsoft.com/azure/aks/use-node-taints
func (c *Cluster) editNode(n *node, edited *corev1.Node) (object, error) {
	const refusal = `admission webhook "aks-node-validating-webhook.azmk8s.io" denied the request: the %s %q is set on the node pool`
	for name, value := range n.pool.Labels {
		if got, ok := edited.Labels[name]; !ok || got != value {
			return nil, fmt.Errorf(refusal, "label", name)
		}
	}
	for _, taint := range n.own.Spec.Taints {
		if !hasTaint(edited.Spec.Taints, taint) {
			return nil, fmt.Errorf(refusal, "taint", taint.ToString())
		}
	}
	c.refreshNode(n, func(obj *corev1.Node) {
		obj.Labels, obj.Annotations, obj.Spec = edited.Labels, edited.Annotations, edited.Spec
	})
	return n.obj, nil
}

func (c *Cluster) delete(r call, obj object, body []byte) error {
	options := &metav1.DeleteOptions{}
	if len(body) > 0 {
		if err := decode(body, options); err != nil {
			return err
		}
	}
	if err := checkPreconditions(r.kind, obj, options); err != nil || r.dryRun() || len(options.DryRun) > 0 {
		return err
	}
	if r.kind == pods {
		force := options.GracePeriodSeconds != nil && *options.GracePeriodSeconds == 0 || r.URL.Query().Get("gracePeriodSeconds") == "0"
		c.deletePod(c.pods[r.key()], force, apiClient)
	} else {
		c.remove(r.kind, obj)
	}
	return nil
}

func checkPreconditions(k *kind, obj object, options *metav1.DeleteOptions) error {
	const failed = "precondition failed: %[1]s in precondition: %[2]s, %[1]s in object meta: %[3]s"
	if options == nil || options.Preconditions == nil {
		return nil
	}
	switch uid, version := options.Preconditions.UID, options.Preconditions.ResourceVersion; {
	case uid != nil && *uid != obj.GetUID():
		return apierrors.NewConflict(k.resource(), obj.GetName(), fmt.Errorf(failed, "UID", *uid, obj.GetUID()))
	case version != nil && *version != obj.GetResourceVersion():
		return apierrors.NewConflict(k.resource(), obj.GetName(), fmt.Errorf(failed, "ResourceVersion", *version, obj.GetResourceVersion()))
	}
	return nil
}

func (c *Cluster) serveEviction(w http.ResponseWriter, r call) error {
	eviction := &policyv1.Eviction{}
	if err := decodeBody(r.Request, eviction); err != nil {
		return err
	}
	if eviction.Name != r.name {
		return errors.New("name in URL does not match name in Eviction object")
	}
	err := c.try(func() error {
		p, options := c.pods[r.key()], eviction.DeleteOptions
		if p == nil {
			return apierrors.NewNotFound(pods.resource(), r.name)
		}
		dryRun := r.dryRun() || options != nil && len(options.DryRun) > 0
		if err := c.admitEviction(p, dryRun); err != nil {
			return err
		}
		// The budget is consulted before the preconditions, as in the API server.
		if _, err := c.mayEvict(p); err != nil {
			return err
		}
		if err := checkPreconditions(pods, p.obj, options); err != nil || dryRun {
			return err
		}
		return c.evict(p, evicted, apiClient)
	})
	if err == nil {
		reply(w, http.StatusCreated, metav1.Status{TypeMeta: v1Type("Status"), Status: metav1.StatusSuccess, Code: http.StatusCreated})
	}
	return err
}
