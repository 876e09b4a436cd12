package kube

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"akspool/ops/txt"
)

// aksServerID is the Entra ID application that every AKS API server accepts tokens for.
// https://learn.microsoft.com/azure/aks/kubelogin-authentication
const aksServerID = "6dae42f8-4368-4678-94ff-3960e28e3630"

// kubeloginMode is how a plugin signs in, or empty if it is not kubelogin asking for a token of AKS.
// https://azure.github.io/kubelogin/concepts/login-modes.html
func kubeloginMode(plugin *clientcmdapi.ExecConfig) string {
	if plugin == nil || strings.TrimSuffix(strings.ToLower(filepath.Base(plugin.Command)), ".exe") != "kubelogin" {
		return ""
	}
	flags := pflag.NewFlagSet("kubelogin", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	mode, server := flags.StringP("login", "l", "devicecode", ""), flags.String("server-id", "", "")
	ignoresVariables := flags.Bool("disable-environment-override", false, "")
	if flags.Parse(plugin.Args) != nil || !strings.EqualFold(*server, aksServerID) {
		return ""
	}
	if *ignoresVariables {
		return *mode
	}
	const variable = "AAD_LOGIN_METHOD"
	override := os.Getenv(variable)
	for _, v := range plugin.Env {
		if v.Name == variable {
			override = v.Value
		}
	}
	return cmp.Or(override, *mode)
}

// asksAPerson reports whether akspool's own login stands in for a mode. Every other mode names a principal, which may be
// another than akspool's.
func asksAPerson(mode string) bool { return mode == "devicecode" || mode == "interactive" }

// Identity says as whom akspool signs in through this context.
func (k *Kubeconfig) Identity() string {
	switch mode := kubeloginMode(k.plugin); {
	case k.entraID:
		return "akspool's own Azure login, in place of " + k.replaced + ", so kubectl may act as someone else"
	case mode != "":
		return "the same as kubectl, by running kubelogin in its " + txt.Clean(mode) + " mode"
	case k.plugin != nil:
		return "the same as kubectl, by running " + txt.Clean(filepath.Base(k.plugin.Command))
	}
	return "the same as kubectl, with the context's own credentials"
}
