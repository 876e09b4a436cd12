package kubeapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// call is a request for a resource: https://kubernetes.io/docs/reference/using-api/api-concepts/
type call struct {
	*http.Request
	kind                         *kind
	verb                         string
	namespace, name, subresource string
}

func (r call) key() string  { return key(r.namespace, r.name) }
func (r call) dryRun() bool { return r.URL.Query().Has("dryRun") }

var errNoRoute = apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-cache, private")
	if err := c.serve(w, r); err != nil {
		status := statusOf(err)
		if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
		}
		reply(w, int(status.Code), status)
	}
}

func (c *Cluster) serve(w http.ResponseWriter, r *http.Request) error {
	path := strings.Trim(r.URL.Path, "/")
	if path == "apis/authorization.k8s.io/v1/selfsubjectaccessreviews" && r.Method == http.MethodPost {
		return c.reviewAccess(w, r)
	}
	if resource, ok := strings.CutPrefix(path, groupPath(metricsVersion)+"/"); ok && r.Method == http.MethodGet {
		return c.serveMetrics(w, resource)
	}
	request, ok := parseCall(r, path)
	if !ok {
		return c.describe(w, path)
	}
	if resource := strings.TrimSuffix(request.kind.plural+"/"+request.subresource, "/"); !c.allows(request.verb, resource) {
		return forbidden(request.kind.resource(), request.name, request.verb, resource)
	}
	if err := c.admitSystemWrite(request); err != nil {
		return err
	}
	switch {
	case request.kind == pods && request.subresource == "eviction" && request.verb == "create":
		return c.serveEviction(w, request)
	case request.kind.scalable() && request.subresource == "scale":
		return c.serveScale(w, request)
	case request.subresource != "":
		return errNoRoute
	case request.verb == "list":
		return c.serveList(w, request)
	case request.verb == "watch":
		return c.serveWatch(w, request)
	default:
		return c.serveObject(w, request)
	}
}

func groupPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "api/" + gv.Version
	}
	return "apis/" + gv.String()
}

var verbs = map[string]string{
	http.MethodGet: "get", http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete",
}

func parseCall(r *http.Request, path string) (call, bool) {
	for _, k := range kinds {
		rest, ok := strings.CutPrefix(path, groupPath(k.GroupVersion())+"/")
		if !ok {
			continue
		}
		request, parts := call{Request: r, kind: k, verb: verbs[r.Method]}, strings.Split(rest, "/")
		if k.namespaced && len(parts) > 2 && parts[0] == "namespaces" {
			request.namespace, parts = parts[1], parts[2:]
		}
		if parts[0] != k.plural || len(parts) > 3 || k == namespaces && len(parts) > 2 {
			continue
		}
		parts = append(parts, "", "")
		request.name, request.subresource = parts[1], parts[2]
		if request.verb == "get" && request.name == "" {
			request.verb = "list"
			if watching, _ := strconv.ParseBool(r.URL.Query().Get("watch")); watching {
				request.verb = "watch"
			}
		}
		return request, true
	}
	return call{}, false
}

// https://kubernetes.io/docs/reference/kubectl/#resource-types
var shortNames = map[*kind]string{
	namespaces: "ns", nodes: "no", volumes: "pv", claims: "pvc", configMaps: "cm", events: "ev", services: "svc", pods: "po",
	daemonSets: "ds", statefulSets: "sts", deployments: "deploy", replicaSets: "rs", cronJobs: "cj", budgets: "pdb",
}

// describe serves the version, and the discovery documents that kubectl needs.
func (c *Cluster) describe(w http.ResponseWriter, path string) error {
	groups := metav1.APIGroupList{TypeMeta: v1Type("APIGroupList")}
	resources := metav1.APIResourceList{TypeMeta: v1Type("APIResourceList")}
	for _, k := range kinds {
		if k.Group != "" && !slices.ContainsFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == k.Group }) {
			v := metav1.GroupVersionForDiscovery{GroupVersion: k.GroupVersion().String(), Version: k.Version}
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: k.Group, Versions: []metav1.GroupVersionForDiscovery{v}, PreferredVersion: v})
		}
		if path == groupPath(k.GroupVersion()) {
			resources.GroupVersion = k.GroupVersion().String()
			resources.APIResources = append(resources.APIResources, metav1.APIResource{
				Name: k.plural, SingularName: strings.ToLower(k.Kind), Kind: k.Kind, Namespaced: k.namespaced, ShortNames: strings.Fields(shortNames[k]),
				Verbs: []string{"get", "list", "watch", "create", "update", "patch", "delete"},
			})
			if k.scalable() {
				resources.APIResources = append(resources.APIResources, metav1.APIResource{
					Name: k.plural + "/scale", Group: "autoscaling", Version: "v1", Kind: "Scale", Namespaced: true, Verbs: []string{"get", "update", "patch"},
				})
			}
		}
	}
	if path == "api/v1" {
		resources.APIResources = append(resources.APIResources,
			metav1.APIResource{Name: "pods/eviction", Group: "policy", Version: "v1", Kind: "Eviction", Namespaced: true, Verbs: []string{"create"}})
	}
	switch {
	case path == "version":
		parts := append(strings.Split(c.cfg.Version, "."), "")
		reply(w, http.StatusOK, version.Info{Major: parts[0], Minor: parts[1], GitVersion: "v" + c.cfg.Version, Platform: "linux/amd64"})
	case path == "api":
		reply(w, http.StatusOK, metav1.APIVersions{TypeMeta: v1Type("APIVersions"), Versions: []string{"v1"}})
	case path == "apis":
		reply(w, http.StatusOK, groups)
	case resources.GroupVersion != "":
		reply(w, http.StatusOK, resources)
	default:
		return errNoRoute
	}
	return nil
}

func (c *Cluster) reviewAccess(w http.ResponseWriter, r *http.Request) error {
	review := &authorizationv1.SelfSubjectAccessReview{}
	if err := decodeBody(r, review); err != nil {
		return err
	}
	asked := review.Spec.ResourceAttributes
	review.Status.Allowed = asked == nil || c.allows(asked.Verb, strings.TrimSuffix(asked.Resource+"/"+asked.Subresource, "/"))
	review.SetGroupVersionKind(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"))
	reply(w, http.StatusCreated, review)
	return nil
}

func v1Type(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }

func statusOf(err error) metav1.Status {
	known, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		known = apierrors.NewBadRequest(err.Error())
	}
	status := known.Status()
	status.TypeMeta = v1Type("Status")
	return status
}

func reply(w http.ResponseWriter, code int, body any) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the client has gone.
}
