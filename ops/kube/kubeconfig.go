package kube

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

// client-go logs to standard error, which would garble the screen. Whatever matters comes back as an error.
func init() { klog.SetLoggerWithOptions(logr.Discard(), klog.ContextualLogger(true)) }

// aksServerID is the Entra ID application that every AKS API server accepts tokens for.
// https://learn.microsoft.com/azure/aks/kubelogin-authentication
const aksServerID = "6dae42f8-4368-4678-94ff-3960e28e3630"

// Kubeconfig is one context of a kubeconfig: a server and a way to sign in to it.
type Kubeconfig struct {
	context string
	config  *rest.Config
	entraID bool                     // the token comes from akspool's own login
	plugin  *clientcmdapi.ExecConfig // or from this program
}

// LoadKubeconfig reads a context once, so that a later `kubectl config use-context` cannot change the target.
// An empty path means KUBECONFIG or ~/.kube/config, and an empty context the current one.
func LoadKubeconfig(path, context string) (*Kubeconfig, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = path, nil, false
	where := cmp.Or(path, strings.Join(rules.Precedence, ", "))
	file, err := rules.Load()
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, errs.Errorf(errs.Invalid, "cannot read the kubeconfig %q: %v", where, unreadable.Err).WithFix("Check --kubeconfig.")
	}
	if err != nil { // The parser's message may quote a secret.
		return nil, errs.Errorf(errs.Invalid, "%q cannot be read as a kubeconfig", where).WithFix("Run `kubectl config view` to see what is wrong with it.")
	}
	context = cmp.Or(context, file.CurrentContext)
	if file.Contexts[context] == nil {
		missing := errs.Errorf(errs.Invalid, "the kubeconfig %q has no context %q", where, context)
		if context == "" {
			missing = errs.Errorf(errs.Invalid, "the kubeconfig %q has no current context", where)
		}
		advice := txt.Suggest(context, slices.Sorted(maps.Keys(file.Contexts)))
		return nil, missing.WithFix("%s", strings.TrimSpace("Name one with --context. "+txt.Clean(advice)))
	}
	k, err := loadContext(file, context)
	if err == nil {
		err = rest.LoadTLSFiles(k.config)
	}
	if err != nil {
		return nil, errs.Errorf(errs.Invalid, "context %q of the kubeconfig %q cannot be used: %s", context, where, txt.Clean(err.Error())).
			WithFix("Repair it, or name another with --context.")
	}
	k.config.CAFile, k.config.CertFile, k.config.KeyFile = "", "", ""
	return k, nil
}

// parseCredential takes Azure's kubeconfig. No program that it names is run, and no file read.
func parseCredential(text []byte) (*Kubeconfig, error) {
	unusable := errs.Errorf(errs.Remote, "Azure's credential for the cluster is not a usable kubeconfig").
		WithFix("Use --kubeconfig to pass one that works.")
	file, err := clientcmd.Load(text)
	if err != nil {
		return nil, unusable
	}
	entraID := false
	for _, user := range file.AuthInfos {
		entraID = entraID || user.Exec != nil || user.AuthProvider != nil
		*user = clientcmdapi.AuthInfo{Token: user.Token, ClientCertificateData: user.ClientCertificateData, ClientKeyData: user.ClientKeyData}
	}
	for _, cluster := range file.Clusters {
		cluster.CertificateAuthority = ""
	}
	k, err := loadContext(file, file.CurrentContext)
	if err != nil {
		return nil, unusable
	}
	k.entraID = entraID
	return k, nil
}

func loadContext(file *clientcmdapi.Config, context string) (*Kubeconfig, error) {
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("it names no server")
	}
	if err != nil {
		return nil, err
	}
	k := &Kubeconfig{context: context, config: config, plugin: config.ExecProvider}
	switch provider := config.AuthProvider; {
	case k.plugin != nil && strings.Contains(strings.Join(k.plugin.Args, " "), aksServerID), provider != nil && provider.Name == "azure":
		k.entraID, k.plugin = true, nil
	case provider != nil:
		return nil, errors.New("its auth-provider is not supported; use a credential plugin")
	}
	config.ExecProvider, config.AuthProvider = nil, nil
	return k, nil
}

// verifyCluster checks that the operator's kubeconfig leads to this cluster. Names can be anything and a tunnel hides
// the address, so it reads the resource group in a node's provider ID, which belongs to one cluster only.
func (c *client) verifyCluster(ctx context.Context, s *session) error {
	var sample corev1.NodeList
	err := s.request(http.MethodGet, nodes).Param("labelSelector", poolLabel).Param("limit", "20").Do(ctx).Into(&sample)
	if apierrors.IsUnauthorized(err) {
		s.refused.Store(true)
	}
	if err != nil {
		return c.explain("list nodes", err)
	}
	cluster, proven := c.opts.Cluster, false
	const fix = "Name this cluster's context with --context, or leave out --kubeconfig and --context."
	for _, n := range sample.Items {
		subscription, group, ok := machineGroup(n.Spec.ProviderID)
		if ok && (!strings.EqualFold(subscription, cluster.ID.Subscription) || !strings.EqualFold(group, cluster.NodeGroup)) {
			return errs.Errorf(errs.Refused, "context %q leads to another cluster: its nodes are in resource group %q of subscription %q, and those of %s in %q of %q",
				c.source.context, group, subscription, cluster.ID.Name, cluster.NodeGroup, cluster.ID.Subscription).WithFix(fix)
		}
		proven = proven || ok
	}
	if !proven {
		return errs.Errorf(errs.Refused, "context %q has no AKS node to prove that it leads to cluster %s", c.source.context, cluster.ID.Name).WithFix(fix)
	}
	return nil
}

// machineGroup reads azure:///subscriptions/ID/resourceGroups/NAME/providers/...
func machineGroup(providerID string) (subscription, group string, ok bool) {
	path, ok := strings.CutPrefix(providerID, "azure:///")
	parts := strings.Split(path, "/")
	if !ok || len(parts) < 4 {
		return "", "", false
	}
	return parts[1], parts[3], true
}
