package arm

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/google/uuid"
)

// request has its path in lower case, as ARM ignores case.
type request struct {
	*http.Request
	spelled string // the path as it was sent
	body    []byte
	action  string // of its route
	logged  bool   // it has started an operation, which is in the activity log
}

func (r *request) subscription() string { return r.PathValue("subscription") }

type route struct {
	pattern string
	action  string // the right that it takes; empty for none
	limit   limit
	serve   func(*Azure, *request) (reply, *refusal)
}

const (
	atSubscription = "/subscriptions/{subscription}"
	atGroup        = atSubscription + "/resourcegroups/{group}"
	aks            = "/providers/microsoft.containerservice"
	atCluster      = atGroup + aks + "/managedclusters/{cluster}"
	atPool         = atCluster + "/agentpools/{pool}"
	atRegion       = atSubscription + aks + "/locations/{region}"
	networks       = atGroup + "/providers/microsoft.network/virtualnetworks"

	onClusters = "Microsoft.ContainerService/managedClusters/"
	onPools    = onClusters + "agentPools/"
)

var routes = []route{
	{"GET /subscriptions", "", limit{}, (*Azure).listSubscriptions},
	{"GET " + atSubscription, "", limit{}, (*Azure).getSubscription},
	{"GET " + atSubscription + aks + "/managedclusters", onClusters + "read", listsBySubscription, (*Azure).listClusters},
	{"GET " + atGroup + aks + "/managedclusters", onClusters + "read", listsByGroup, (*Azure).listClusters},
	{"GET " + atCluster, onClusters + "read", clusterReads, onCluster(getCluster)},
	{"POST " + atCluster + "/listclusterusercredential", onClusters + "listClusterUserCredential/action", otherCalls, onCluster(listCredentials)},
	{"GET " + atCluster + "/agentpools", onPools + "read", otherCalls, onCluster(listPools)},
	{"GET " + atPool, onPools + "read", otherCalls, onPool(getPool)},
	{"PUT " + atPool, onPools + "write", poolWrites, onCluster(putPool)},
	{"DELETE " + atPool, onPools + "delete", otherCalls, onCluster(deletePool)},
	{"GET " + atPool + "/machines", onPools + "machines/read", otherCalls, onPool(listMachines)},
	{"GET " + atPool + "/upgradeprofiles/default", onPools + "upgradeProfiles/read", otherCalls, onPool(getUpgradeProfile)},
	{"POST " + atPool + "/deletemachines", onPools + "deleteMachines/action", otherCalls, onPool(deleteMachines)},
	{"POST " + atPool + "/abort", onPools + "abort/action", otherCalls, onPool(abort)},
	{"POST " + atPool + "/upgradenodeimageversion", onPools + "upgradeNodeImageVersion/action", otherCalls, onPool(upgradeImage)},
	{"GET " + atRegion + "/operations/{operation}", "Microsoft.ContainerService/locations/operations/read", polls, (*Azure).getOperation},
	{"GET " + atRegion + "/operationresults/{operation}", "Microsoft.ContainerService/locations/operationresults/read", polls, (*Azure).getResult},
	{"GET " + atSubscription + "/providers/microsoft.compute/skus", "Microsoft.Compute/skus/read", limit{}, (*Azure).listSizes},
	{"GET " + atSubscription + "/providers/microsoft.compute/locations/{region}/usages", "Microsoft.Compute/locations/usages/read", limit{}, (*Azure).listUsages},
	{"GET " + networks, "Microsoft.Network/virtualNetworks/read", limit{}, (*Azure).listNetworks},
	{"GET " + networks + "/{network}/usages", "Microsoft.Network/virtualNetworks/usages/read", limit{}, (*Azure).listSubnetUsages},
	{"GET " + atSubscription + "/providers/microsoft.insights/eventtypes/management/values", "Microsoft.Insights/eventtypes/values/read", limit{}, (*Azure).listActivity},
	{"POST /providers/microsoft.resourcegraph/resources", "", graphQueries, (*Azure).queryGraph},
	{"/", "", limit{}, func(_ *Azure, r *request) (reply, *refusal) {
		return reply{}, refuse(http.StatusNotFound, "InvalidResourceType", "The simulator does not serve %s %s.", r.Method, r.spelled).byARM()
	}},
}

// serveRoutes adds routes from the init function of the file that serves them. Patterns are in lower case.
func serveRoutes(more ...route) { routes = append(routes, more...) }

func (a *Azure) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	lower := r.Clone(r.Context())
	lower.URL.Path, lower.URL.RawPath, lower.RequestURI = strings.ToLower(path.Clean(r.URL.Path)), "", r.URL.Path
	w.Header().Set("x-ms-request-id", uuid.NewString())
	w.Header().Set("x-ms-correlation-request-id", uuid.NewString())
	a.routes.ServeHTTP(w, lower)
}

func (a *Azure) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			const maxBody = 4 << 20                                // ARM's own limit
			body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody)) // a body that is cut short is not JSON
			answer, refused := a.serve(route, &request{Request: r, spelled: r.RequestURI, body: body, action: route.action})
			if refused != nil {
				answer = refused.reply()
			}
			answer.write(w)
		})
	}
	return mux
}

func (a *Azure) serve(route route, r *request) (reply, *refusal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !r.URL.Query().Has("api-version") {
		return reply{}, badRequest("MissingApiVersionParameter", "The api-version query parameter (?api-version=) is required for all requests.").byARM()
	}
	if refused := a.authorize(route.action, r); refused != nil {
		return reply{}, refused
	}
	if refused := a.throttle(route.limit, r); refused != nil {
		return reply{}, refused
	}
	answer, refused := reply{}, a.govern(r)
	if refused == nil {
		answer, refused = route.serve(a, r)
	}
	a.logRequest(r, refused)
	return answer, refused
}

// govern holds a request to the locks and, if it writes a pool, to the policies and the rights on its subnets.
func (a *Azure) govern(r *request) *refusal {
	c := a.clusterOf(r)
	if refused := a.checkLocks(r); refused != nil || c == nil || r.PathValue("pool") == "" || r.Method == http.MethodGet {
		return refused
	}
	var sent struct{ Properties poolSpec }
	_ = json.Unmarshal(r.body, &sent) // the route refuses a bad body
	return cmp.Or(a.authorizeSubnets(r, sent.Properties), a.checkPolicies(r, sent.Properties), c.checkNodeGroupLocks(r, sent.Properties))
}

func (a *Azure) clusterOf(r *request) *cluster {
	return a.byID["/subscriptions/"+r.subscription()+"/resourcegroups/"+r.PathValue("group")+aks+"/managedclusters/"+r.PathValue("cluster")]
}

func onCluster(serve func(*cluster, *request) (reply, *refusal)) func(*Azure, *request) (reply, *refusal) {
	return func(a *Azure, r *request) (reply, *refusal) {
		c := a.clusterOf(r)
		if c == nil {
			return reply{}, resourceNotFound(onClusters+r.PathValue("cluster"), r.PathValue("group"))
		}
		return serve(c, r)
	}
}

func onPool(serve func(*pool, *request) (reply, *refusal)) func(*Azure, *request) (reply, *refusal) {
	return onCluster(func(c *cluster, r *request) (reply, *refusal) {
		p := c.pool(r.PathValue("pool"))
		if p == nil {
			missing := refuse(http.StatusNotFound, "NotFound", "Could not find the agentpool: %s in subscription: %s, resourceGroup: %s, resourceName: %s.",
				r.PathValue("pool"), c.subscription, c.group, c.name)
			missing.subcode, missing.details = "GetAgentPool_NotFound_HCPServerError", []byte(`[{"code":"Unspecified","message":"Agent Pool not found"}]`)
			return reply{}, missing
		}
		c.createMachines()
		return serve(p, r)
	})
}
