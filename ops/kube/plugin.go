package kube

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientauth "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

// pluginTimeout separates a slow plugin from one that waits for a person.
const pluginTimeout = 15 * time.Second

// runPlugin puts a credential plugin's answer into config. client-go's own runner is of no use here: it gives the
// plugin the terminal, and cannot be cancelled. The plugin's output may hold secrets, so none of it is passed on.
// https://kubernetes.io/docs/reference/access-authn-authz/authentication/#client-go-credential-plugins
func (k *Kubeconfig) runPlugin(ctx context.Context, config *rest.Config) (expires time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, pluginTimeout)
	defer cancel()
	failed := func(how string) error {
		return errs.Errorf(errs.SignIn, "sign-in is needed for context %q: its credential plugin %q %s", k.context, filepath.Base(k.plugin.Command), how).
			WithFix("Sign in by running kubectl with that context in another terminal.")
	}
	cmd := exec.CommandContext(ctx, k.plugin.Command, k.plugin.Args...)
	cmd.Env, cmd.WaitDelay = k.pluginEnv(), time.Second
	detach(cmd)
	out, err := cmd.Output()
	var answer clientauth.ExecCredential
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, os.ErrNotExist):
		return expires, errs.Errorf(errs.SignIn, "the credential plugin %q of context %q is not installed", k.plugin.Command, k.context).
			WithFix("Install it, or use a context that does not need it.")
	case ctx.Err() != nil:
		return expires, failed("gave no answer, and may be waiting for a person")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return expires, failed("failed with " + txt.Clean(err.Error()))
	case json.Unmarshal(out, &answer) != nil || answer.Status == nil || answer.Status.Token+answer.Status.ClientKeyData == "":
		return expires, failed("gave no credential")
	}
	config.BearerToken = answer.Status.Token
	if answer.Status.ClientKeyData != "" {
		config.CertData, config.KeyData = []byte(answer.Status.ClientCertificateData), []byte(answer.Status.ClientKeyData)
	}
	if at := answer.Status.ExpirationTimestamp; at != nil {
		expires = at.Time
	}
	return expires, nil
}

func (k *Kubeconfig) pluginEnv() []string {
	info := clientauth.ExecCredential{TypeMeta: metav1.TypeMeta{APIVersion: k.plugin.APIVersion, Kind: "ExecCredential"}}
	if c := k.config; k.plugin.ProvideClusterInfo {
		info.Spec.Cluster = &clientauth.Cluster{Server: c.Host, TLSServerName: c.ServerName, InsecureSkipTLSVerify: c.Insecure, CertificateAuthorityData: c.CAData}
		info.Spec.Cluster.Config.Object = k.plugin.Config
	}
	text, _ := json.Marshal(info) // Plain data, decoded a moment ago.
	env := os.Environ()
	for _, v := range k.plugin.Env {
		env = append(env, v.Name+"="+v.Value)
	}
	return append(env, "KUBERNETES_EXEC_INFO="+string(text))
}
