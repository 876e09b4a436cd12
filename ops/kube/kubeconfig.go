package kube

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

// client-go logs to standard error, which would garble the screen. Whatever matters comes back as an error.
func init() {
	klog.SetLoggerWithOptions(logr.Discard(), klog.ContextualLogger(true))
	// One of them logs. The other sleeps until the time of the last error, which in a rehearsal lies hours ahead.
	utilruntime.ErrorHandlers = nil //nolint:reassign // this is how client-go has them replaced
}

// Kubeconfig is one context of a kubeconfig: a server and a way to sign in to it.
type Kubeconfig struct {
	context  string
	config   *rest.Config
	entraID  bool                     // the token comes from akspool's own login
	plugin   *clientcmdapi.ExecConfig // or from this program
	replaced string                   // the way of signing in that entraID stands in for
}

// LoadKubeconfig reads a context once, so that a later `kubectl config use-context` cannot change the target.
// An empty path means KUBECONFIG or ~/.kube/config, and an empty context the current one.
func LoadKubeconfig(path, context string) (*Kubeconfig, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = path, nil, false
	where := cmp.Or(path, strings.Join(rules.Precedence, ", "))
	file, err := rules.Load()
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, errs.Errorf(errs.Invalid, "cannot read the kubeconfig %q: %v", where, unreadable.Err).WithFix("Check its path.")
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
		return nil, missing.WithFix("%s", strings.TrimSpace("Name one that it has. "+txt.Clean(advice)))
	}
	k, err := loadContext(file, context)
	if err == nil {
		err = rest.LoadTLSFiles(k.config)
	}
	if err != nil {
		return nil, errs.Errorf(errs.Invalid, "context %q of the kubeconfig %q cannot be used: %s", context, where, txt.Clean(err.Error())).
			WithFix("Repair it, or name another context.")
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
	case asksAPerson(kubeloginMode(k.plugin)):
		k.entraID, k.replaced, k.plugin = true, "kubelogin's "+kubeloginMode(k.plugin)+" mode", nil
	case provider != nil && provider.Name == "azure":
		k.entraID, k.replaced = true, "the auth-provider azure"
	case provider != nil:
		return nil, errors.New("its auth-provider is not supported; use a credential plugin")
	}
	config.ExecProvider, config.AuthProvider = nil, nil
	return k, nil
}
