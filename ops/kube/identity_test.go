package kube_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"akspool/ops/errs"
	"akspool/ops/kube"
	"akspool/sim/link"
)

func TestOneNodeInTheNodeGroupProvesAContext(t *testing.T) {
	hosted := pool("hostedpool", 30)
	for i := range hosted.Machines {
		hosted.Machines[i].ProviderID = strings.Replace(hosted.Machines[i].ProviderID, "/sub/", "/aks-own/", 1)
	}
	story(t, "", func(t *testing.T, r *rig) {
		r.useKubeconfig(kubeconfig("https://127.0.0.1", `{"token": "mine"}`))
		r.Sync([]link.Pool{hosted})
		failed(t, after(time.Minute, r.connect()).Err, errs.Refused, "has no AKS node")

		r.Sync([]link.Pool{hosted, pool("user", 1)})
		r.view(r.connect())

		r.Sync([]link.Pool{hosted})
		r.must(r.Apply(`{apiVersion: v1, kind: Node, metadata: {name: provisioned, labels: {karpenter.sh/nodepool: default}},
  spec: {providerID: "azure:///subscriptions/sub/resourceGroups/mc_rg-test/providers/Microsoft.Compute/virtualMachines/provisioned"}}`))
		time.Sleep(time.Minute)
		r.view(r.connect())
	})
}

func TestOnlyASignInThatAsksAPersonIsReplaced(t *testing.T) {
	for _, c := range []struct {
		command, args, inFile, inShell string
		replaced                       bool
	}{
		{"kubelogin", "", "", "", true},
		{"/opt/kubelogin.exe", "--legacy --login=interactive -e AzurePublicCloud", "", "", true},
		{"kubelogin", "--login spn", "devicecode", "msi", true},
		{"kubelogin", "--disable-environment-override", "", "msi", true},
		{"kubelogin", "--login spn --client-id x", "", "", false},
		{"kubelogin", "--legacy -l msi", "", "", false},
		{"kubelogin", "-l=workloadidentity", "", "", false},
		{"kubelogin", "-lazurecli", "", "", false},
		{"kubelogin", "--login devicecode", "ropc", "", false},
		{"kubelogin", "--login devicecode", "", "azd", false},
		{"as-admin.sh", "", "", "", false},
	} {
		t.Setenv("AAD_LOGIN_METHOD", c.inShell)
		args := strings.Join(strings.Fields("get-token "+c.args+" --server-id 6dae42f8-4368-4678-94ff-3960e28e3630"), `", "`)
		var env string
		if c.inFile != "" {
			env = fmt.Sprintf(`{"name": "AAD_LOGIN_METHOD", "value": %q}`, c.inFile)
		}
		k, err := kube.LoadKubeconfig(write(t, "config", kubeconfig("https://127.0.0.1", fmt.Sprintf(
			`{"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": %q, "args": ["%s"], "env": [%s]}}`, c.command, args, env))), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := k.Identity(); strings.Contains(got, "own Azure login") != c.replaced {
			t.Errorf("%+v signs in as %s", c, got)
		}
	}
}
