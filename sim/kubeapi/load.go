package kubeapi

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	yamlutil "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"akspool/sim/kubeapi/manifest"
)

var strictDecoder = serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()

type document struct {
	place string // for error messages
	kind  *kind
	obj   object
}

// load applies multi-document YAML. Nothing is applied unless all of it can be read.
func (c *Cluster) load(text []byte) error {
	docs, err := readDocuments(text)
	if err != nil {
		return err
	}
	if !c.restoring() {
		docs = c.mapDumpToMachines(docs)
	}
	slices.SortStableFunc(docs, func(a, b document) int {
		return slices.Index(kinds, a.kind) - slices.Index(kinds, b.kind)
	})
	for _, doc := range docs {
		c.generateName(doc.obj)
		if err := c.apply(doc.kind, doc.obj); err != nil {
			return fmt.Errorf("%s (%s %s): %w", doc.place, doc.kind.Kind, keyOf(doc.obj), err)
		}
	}
	return nil
}

func (c *Cluster) generateName(obj object) {
	if obj.GetName() == "" && obj.GetGenerateName() != "" {
		obj.SetName(obj.GetGenerateName() + suffix(c.next()))
	}
}

func readDocuments(text []byte) ([]document, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return nil, err
	}
	// A lone CR ends a line in YAML, but the reader would not see the documents after it.
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	reader := yamlutil.NewYAMLReader(bufio.NewReader(strings.NewReader(lines)))
	var docs []document
	for n := 1; ; n++ {
		raw, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		place := fmt.Sprintf("document %d", n)
		var values []json.RawMessage
		if err == nil {
			values, err = toJSON(raw)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		for _, value := range values {
			if docs, err = appendDocument(docs, place, value, metav1.TypeMeta{}); err != nil {
				return nil, err
			}
		}
	}
}

// toJSON takes a YAML document, or JSON values one after another, as appending dumps to a file leaves them.
func toJSON(raw []byte) (values []json.RawMessage, err error) {
	for stream := json.NewDecoder(bytes.NewReader(raw)); err == nil; {
		var value json.RawMessage
		if err = stream.Decode(&value); err == nil {
			values = append(values, value)
		}
	}
	if errors.Is(err, io.EOF) {
		return values, nil
	}
	// Of YAML that is appended like this, the parser would keep only the last.
	if bytes.Count(append([]byte("\n"), raw...), []byte("\nkind:")) > 1 {
		return nil, errors.New("it holds several objects; put a line of --- between them")
	}
	raw, err = yaml.YAMLToJSON(raw)
	return []json.RawMessage{raw}, err
}

// appendDocument takes the type that a list implies, since the API server leaves it out of the items.
func appendDocument(docs []document, place string, raw []byte, implied metav1.TypeMeta) ([]document, error) {
	var head *struct {
		metav1.TypeMeta
		Items []json.RawMessage `json:"items"`
	}
	err := json.Unmarshal(raw, &head)
	if head != nil && head.Kind == "" {
		head.TypeMeta = implied
	}
	switch {
	case err != nil, head != nil && (head.Kind == "" || head.APIVersion == ""):
		return nil, fmt.Errorf("%s is not a Kubernetes object: it needs apiVersion and kind", place)
	case head == nil:
		return docs, nil
	case strings.HasSuffix(head.Kind, "List"):
		implied = metav1.TypeMeta{APIVersion: head.APIVersion, Kind: strings.TrimSuffix(head.Kind, "List")}
		for i, item := range head.Items {
			if docs, err = appendDocument(docs, fmt.Sprintf("%s, item %d", place, i+1), item, implied); err != nil {
				return nil, err
			}
		}
		return docs, nil
	}
	k, gvk := kindNamed(head.Kind), head.GroupVersionKind()
	switch {
	case k != nil && k.GroupVersionKind == gvk:
		obj, err := decodeManifest(k, raw)
		if err != nil {
			return nil, fmt.Errorf("%s (%s): %w", place, k.Kind, err)
		}
		return append(docs, document{place, k, obj}), nil
	case k != nil && !strings.Contains(gvk.Group, "."):
		return nil, fmt.Errorf("%s: a %s needs apiVersion %s", place, k.Kind, k.GroupVersion())
	case scheme.Scheme.Recognizes(gvk), strings.Contains(gvk.Group, "."):
		return docs, nil // Secrets, other custom resources and the like have no bearing on nodes.
	default:
		return nil, fmt.Errorf("%s: %s has no kind %q; check the spelling", place, head.APIVersion, head.Kind)
	}
}

func decodeManifest(k *kind, raw []byte) (object, error) {
	decoded, _, err := strictDecoder.Decode(raw, &k.GroupVersionKind, blank(k))
	// An unknown field is a slip in a manifest, but in a dump of a newer cluster it is only a newer field.
	// Next to nothing of a Service is used.
	excused := runtime.IsStrictDecodingError(err) && (decoded.(object).GetUID() != "" || k == services)
	if err != nil && !excused {
		return nil, err
	}
	obj := decoded.(object)
	if obj.GetName() == "" && obj.GetGenerateName() == "" {
		return nil, errors.New("metadata.name is missing")
	}
	if k.namespaced {
		obj.SetNamespace(cmp.Or(obj.GetNamespace(), corev1.NamespaceDefault))
	} else {
		obj.SetNamespace("")
	}
	return obj, nil
}

// apply creates or replaces an object, and tells its controller.
func (c *Cluster) apply(k *kind, obj object) error {
	c.ensureNamespace(obj.GetNamespace())
	switch o := obj.(type) {
	case *corev1.Node:
		return c.overlayNode(o)
	case *corev1.Pod:
		return c.applyPod(o)
	case *policyv1.PodDisruptionBudget:
		return c.applyBudget(o)
	case *appsv1.Deployment, *appsv1.ReplicaSet, *appsv1.StatefulSet, *appsv1.DaemonSet, *batchv1.Job:
		return c.applyWorkload(k, obj)
	case *corev1.Service:
		c.applyService(o)
	case *corev1.PersistentVolume:
		c.applyVolume(o)
	case *corev1.PersistentVolumeClaim:
		c.applyClaim(o)
	case *corev1.Event:
		c.applyEvent(o)
	case *corev1.Namespace:
		c.moved.reset() // Affinity terms select namespaces by their labels.
		c.put(k, o)
	case *corev1.ConfigMap:
		c.statusGiven = c.statusGiven || keyOf(o) == statusKey
		c.autoscalerHangs = c.autoscalerHangs || keyOf(o) == statusKey && o.Annotations[manifest.Hangs] == "true"
		c.put(k, o)
	default:
		c.put(k, obj)
	}
	return nil
}

// remove deletes an object and what it owns. It is the owner's own act, so it is no harm.
func (c *Cluster) remove(k *kind, obj object) {
	switch k {
	case pods:
		c.terminate(c.pods[keyOf(obj)])
		return
	case nodes:
		c.unregister(c.nodes[obj.GetName()])
	case budgets:
		c.forgetBudget(obj)
	case services:
		c.forgetService(obj)
	}
	if w := c.workloads[workloadID{k, keyOf(obj)}]; w != nil {
		c.removeWorkload(w)
	}
	c.erase(k, keyOf(obj))
}

// advanceGeneration numbers a new specification of an object.
func (c *Cluster) advanceGeneration(k *kind, obj object) {
	obj.SetGeneration(1)
	if old := c.get(k, keyOf(obj)); old != nil {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
}
