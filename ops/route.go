package ops

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Route is a way to a cluster's Kubernetes API. The zero value is the direct one, with the credentials from Azure.
type Route struct {
	Clusters            []string // patterns
	Context, Kubeconfig string
	Proxy               *url.URL // may hold a password
	Source              string   // FILE:LINE, or RouteFlags
}

// RouteFlags is the source of the route that the command line gives.
const RouteFlags = "the command line"

// Routes are tried in order.
type Routes []Route

// To is the first route that matches the cluster, with its placeholders filled in.
func (routes Routes) To(id ClusterID) Route {
	route, _ := seq.Find(routes, func(r Route) bool { return id.Matches(r.Clusters) })
	if route.Source != RouteFlags {
		route.Context, route.Kubeconfig = FillRoute(route.Context, id), FillRoute(route.Kubeconfig, id)
	}
	return route
}

// FillRoute replaces the placeholders that let one route serve many clusters.
func FillRoute(text string, id ClusterID) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "{name}", id.Name), "{group}", id.Group)
}

// Matches tries shell patterns, in any letter case, on NAME, GROUP/NAME, SUBSCRIPTION/GROUP/NAME and the resource ID.
// A malformed pattern matches every cluster, so that a typo protects too much and never too little.
func (id ClusterID) Matches(patterns []string) bool {
	for _, pattern := range patterns {
		for _, spelling := range []string{id.Name, id.Short(), id.Key(), id.String()} {
			if match, err := path.Match(strings.ToLower(pattern), strings.ToLower(spelling)); match || err != nil {
				return true
			}
		}
	}
	return false
}

func (r Route) UsesKubeconfig() bool { return r.Context != "" || r.Kubeconfig != "" }

func (r Route) Direct() bool { return !r.UsesKubeconfig() && r.Proxy == nil }

// String leaves out the proxy's user and password.
func (r Route) String() string {
	var parts []string
	switch {
	case r.Direct():
		return "direct"
	case r.Context != "" && r.Kubeconfig != "":
		parts = append(parts, "context "+r.Context+" of "+r.Kubeconfig)
	case r.Context != "":
		parts = append(parts, "context "+r.Context)
	case r.Kubeconfig != "":
		parts = append(parts, "the current context of "+r.Kubeconfig)
	}
	if r.Proxy != nil {
		parts = append(parts, "proxy "+r.Proxy.Scheme+"://"+r.Proxy.Host)
	}
	return txt.Clean(strings.Join(parts, " and "))
}

// Undo completes "..., or ..." with how to do without the route.
func (r Route) Undo() string {
	if r.Source == RouteFlags {
		return "leave out --kubeconfig and --context"
	}
	return "change the route at " + txt.Clean(r.Source)
}

// Advice says how to reach a cluster that does not answer on this route.
func (r Route) Advice(cluster Cluster) string {
	switch {
	case r.Proxy != nil:
		return "Check that the proxy is running and can reach the cluster, or " + r.Undo() + "."
	case r.UsesKubeconfig():
		return "Check the context's server, and start the tunnel to it if there is one, or " + r.Undo() + "."
	case cluster.Private:
		return fmt.Sprintf("The cluster is private: run akspool inside its network, or add `routes: [{clusters: %s, proxy: \"socks5://localhost:1080\"}]` "+
			"to config.yaml, with your proxy's address. For a tunnel, write `context: NAME` in place of the proxy, or pass --kubeconfig or --context.", cluster.ID.Name)
	}
	return "Check the network and the cluster's authorized IP ranges."
}

// Advise gives that advice as the fix of a timeout, which has none.
func (r Route) Advise(cluster Cluster, err error) error {
	if failure := errs.From(err); failure != nil && failure.Kind == errs.Transient && failure.Fix == "" && failure.Cause == nil {
		return failure.WithFix("%s", r.Advice(cluster))
	}
	return err
}
