//go:build unix

package test

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

const toLargerNodes = " apps --node-vm-size Standard_D8s_v5 --yes"

// The runner is ended by a real kill -9. Most of the test is the wait for the dead runner's Lease.
func TestAKilledRotationIsResumedFromAnotherMachine(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	held, release := sim.holdDrains()
	rotation := sim.machine().start("rotate shop" + toLargerNodes)
	rotation.reaches("the drain", held)
	rotation.signal(syscall.SIGKILL).exits(killed)
	release()

	colleague := sim.machine()
	colleague.start("rotation list").exits(0).says("rg-shop/shop", "apps,appstmp")
	colleague.start("rotation resume shop apps --yes").exits(0)
	sim.endsWith("shop", "apps Standard_D8s_v5 2", systemPool)
	sim.signal(syscall.SIGTERM).exits(0)
}

func TestASignalPausesARotationAndPrintsHowToGoOn(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	operator, line := sim.machine(), "rotate shop"+toLargerNodes
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		held, _ := sim.holdDrains()
		rotation := operator.start(line)
		rotation.reaches("the drain", held)
		rotation.signal(signal).exits(4).says("cordoned", "akspool rotation rollback rg-shop/shop apps")
		line = regexp.MustCompile(`rotation resume .*`).FindString(rotation.err.String()) + " --yes"
	}
	sim.call(http.MethodDelete, "/sim/faults", "", "")
	operator.start(line).exits(0)
	sim.endsWith("shop", "apps Standard_D8s_v5 2", systemPool)
	operator.start("history").exits(0).says("paused", "done")
}

func TestTheTargetCannotChangeInMidOperation(t *testing.T) {
	t.Parallel()
	const production, test = "00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-000000000002"
	sim := startSimulator(t)
	contexts := api.NewConfig()
	sim.addContext(contexts, "production", production+"/resourceGroups/rg-prod")
	sim.addContext(contexts, "test", test+"/resourceGroups/rg-test")
	kubeconfig := filepath.Join(t.TempDir(), "config")
	use := func(context string) (written []byte) {
		contexts.CurrentContext = context
		written, err := clientcmd.Write(*contexts)
		if err == nil {
			err = os.WriteFile(kubeconfig, written, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		return written
	}

	use("test")
	held, release := sim.holdDrains()
	rotation := sim.machine().start("rotate rg-test/aks-main --soak 1h --kubeconfig " + kubeconfig + toLargerNodes)
	rotation.reaches("the drain", held)
	written := use("production")
	release()
	rotation.reaches("the soak", func() bool { return regexp.MustCompile(`(?m)^\d\d:.*\d\. Soak`).MatchString(rotation.out.String()) })
	rotation.signal(syscall.SIGINT).exits(4).says("rotation resume rg-test/aks-main apps --kubeconfig " + kubeconfig)

	switched := sim.machine("KUBECONFIG="+kubeconfig, "AZURE_SUBSCRIPTION_ID="+production)
	switched.start("rotation rollback rg-test/aks-main apps --yes --kubeconfig " + kubeconfig).exits(3)
	switched.start("rotation rollback rg-test/aks-main apps --yes").exits(0)
	sim.endsWith("rg-test/aks-main", "apps Standard_D4s_v5 3", systemPool)

	_, productionAPI, _ := strings.Cut(contexts.Clusters["production"].Server, sim.env["AKSPOOL_ARM_ENDPOINT"])
	for _, path := range sim.requests(`method!="GET"`) {
		if !strings.HasSuffix(path, "listClusterUserCredential") && (strings.Contains(path, "rg-prod") || strings.HasPrefix(path, productionAPI+"/")) {
			t.Errorf("production received a write: %s", path)
		}
	}
	if now, _ := os.ReadFile(kubeconfig); string(now) != string(written) {
		t.Errorf("the kubeconfig was changed:\n%s", now)
	}
}

// addContext does what `az aks get-credentials` does, for the aks-main of a resource group.
func (s *simulator) addContext(into *api.Config, name, group string) {
	s.t.Helper()
	reply := s.call(http.MethodPost, "/subscriptions/"+group+
		"/providers/Microsoft.ContainerService/managedClusters/aks-main/listClusterUserCredential?api-version=2026-01-01", s.token(), "")
	text, _ := base64.StdEncoding.DecodeString(reply.Get("kubeconfigs.0.value").Str) // Load refuses what is left
	given, err := clientcmd.Load(text)
	if err != nil {
		s.t.Fatal(err)
	}
	current := given.Contexts[given.CurrentContext]
	into.Clusters[name], into.AuthInfos[name] = given.Clusters[current.Cluster], given.AuthInfos[current.AuthInfo]
	into.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
}
