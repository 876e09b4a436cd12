package arm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"akspool/sim/link"
)

// ServerApplication is the audience of tokens for a cluster that uses Entra ID:
// https://learn.microsoft.com/azure/aks/kubelogin-authentication
const ServerApplication = "6dae42f8-4368-4678-94ff-3960e28e3630"

// The paths below which a cluster's API is served, followed by SUBSCRIPTION/GROUP/NAME. A private cluster
// answers only through the tunnel or the proxy.
const (
	KubePath   = "/kube/"
	TunnelPath = "/tunnel/"
)

func listCredentials(c *cluster, _ *request) (reply, *refusal) {
	config, err := c.kubeconfig()
	if err != nil {
		return reply{}, refuse(http.StatusInternalServerError, "InternalOperationError", "%v", err)
	}
	entry := object{"name": encode("clusterUser"), "value": encode(config)}.json()
	return reply{body: object{"kubeconfigs": array([]json.RawMessage{entry})}.json()}, nil
}

const kubeconfigForm = `apiVersion: v1
kind: Config
current-context: %[1]s
clusters:
- {name: %[1]s, cluster: {server: %[2]s, certificate-authority-data: %[3]s}}
contexts:
- {name: %[1]s, context: {cluster: %[1]s, user: clusterUser}}
users:
- {name: clusterUser, user: %[4]s}
`

func (c *cluster) kubeconfig() ([]byte, error) {
	kube, err := c.kubernetes()
	if err != nil {
		return nil, err
	}
	cfg, at := c.azure.cfg, kube.Endpoint()
	if at.Handler != nil {
		at = link.Endpoint{Server: cfg.URL + KubePath + strings.ToLower(c.subscription+"/"+c.group+"/"+c.name), CA: cfg.CA, Token: c.token()}
	}
	user := object{"token": encode(at.Token)}.json()
	if c.spec.AADProfile != nil && kube.Endpoint().Handler != nil {
		user = fmt.Appendf(nil, `{"exec":{"apiVersion":"client.authentication.k8s.io/v1beta1","command":"kubelogin","args":%s}}`, encode([]string{
			"get-token", "--environment", "AzurePublicCloud", "--server-id", ServerApplication,
			"--client-id", "80faf920-1908-4b52-b5ef-a8e7bedfc67a", "--tenant-id", c.tenant(), "--login", "devicecode",
		}))
	}
	return fmt.Appendf(nil, kubeconfigForm, encode(c.name), encode(at.Server), encode(at.CA), user), nil
}

func (c *cluster) tenant() string {
	s, _ := c.azure.subscription(c.subscription)
	return c.azure.tenantOf(s)
}

func (c *cluster) token() string {
	sum := sha256.Sum256(slices.Concat([]byte(c.id), c.azure.cfg.CA))
	return "sim-kube-token-" + hex.EncodeToString(sum[:16])
}

// KubeAccess is how a request reaches a cluster's API.
type KubeAccess struct {
	Handler http.Handler // strips the cluster's part of the path
	Token   string       // that it takes; empty if it takes Entra ID's
	Tenant  string       // of the Entra ID tokens that it takes
}

// KubeAccess finds the API that a path below KubePath or TunnelPath leads to. It is false if nothing would answer.
func (a *Azure) KubeAccess(path string, proxied bool) (KubeAccess, bool) {
	parts := strings.SplitN(path, "/", 6)
	if len(parts) < 5 {
		return KubeAccess{}, false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	c, tunnel := a.byID["/subscriptions/"+parts[2]+"/resourcegroups/"+parts[3]+aks+"/managedclusters/"+parts[4]], strings.HasPrefix(path, TunnelPath)
	if c == nil || c.stopped() || slices.ContainsFunc(a.settings.Unreachable, c.named) || c.spec.APIServerAccessProfile.EnablePrivateCluster && !tunnel && !proxied {
		return KubeAccess{}, false
	}
	kube, err := c.kubernetes()
	if err != nil || kube.Endpoint().Handler == nil {
		return KubeAccess{}, false
	}
	return KubeAccess{http.StripPrefix(strings.Join(parts[:5], "/"), kube.Endpoint().Handler), either(tunnel || c.spec.AADProfile == nil, c.token(), ""), c.tenant()}, true
}
