// Package controlplane runs a real Kubernetes control plane on loopback: etcd, the API server, the controller manager
// and the scheduler, found on PATH. Nodes and their kubelets are stood in for. It judges akspool and the simulator.
package controlplane

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Operator is a user who has no rights until a role is bound to that name.
const Operator = "operator"

const controllers = "deployment,replicaset,statefulset,daemonset,job,disruption,garbagecollector,podgc,namespace," +
	"nodelifecycle,taint-eviction-controller,persistentvolume-binder,pvc-protection,pv-protection"

// Plane is a running control plane. Its methods fail the test where they return no error.
type Plane struct {
	// These act as an administrator, with no limit on their rate.
	Config     *rest.Config
	Core       *coreclient.CoreV1Client
	Apps       *appsclient.AppsV1Client
	Kubeconfig string // a file

	OperatorToken string

	t       testing.TB
	ctx     context.Context
	dir     string
	dynamic *dynamic.DynamicClient
	kubelet *kubelet
	restart func()
}

// Start takes a few seconds. Everything ends with the test. A missing program is a failure.
func Start(t testing.TB) *Plane {
	t.Helper()
	return start(t, true)
}

// StartScheduler leaves out the controllers and the kubelet, for a test that makes every pod itself.
func StartScheduler(t testing.TB) *Plane {
	t.Helper()
	return start(t, false)
}

func start(t testing.TB, whole bool) *Plane {
	t.Helper()
	p := &Plane{t: t, ctx: t.Context(), dir: t.TempDir(), OperatorToken: rand.Text()}
	ports := p.freePorts(3)
	peers, etcd := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	p.must(err)
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	p.must(err)
	p.Config = &rest.Config{
		Host: "https://127.0.0.1:" + ports[2], BearerToken: rand.Text(), TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		QPS: -1, WarningHandler: rest.NoWarnings{},
	}
	p.Core, p.Apps, p.dynamic = coreclient.NewForConfigOrDie(p.Config), appsclient.NewForConfigOrDie(p.Config), dynamic.NewForConfigOrDie(p.Config)
	p.Kubeconfig = p.KubeconfigFor(p.Config.BearerToken)
	signing := p.file("signing.key", signingKey)
	tokens := fmt.Appendf(nil, "%s,admin,1,system:masters\n%s,%s,2\n", p.Config.BearerToken, p.OperatorToken, Operator)

	p.run("etcd", "--data-dir", filepath.Join(p.dir, "etcd"), "--unsafe-no-fsync", "--listen-peer-urls", peers,
		"--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers, "--listen-client-urls", etcd, "--advertise-client-urls", etcd)
	p.restart = p.run("kube-apiserver", "--etcd-servers", etcd, "--secure-port", ports[2], "--bind-address", "127.0.0.1",
		"--tls-cert-file", p.file("server.crt", certificate), "--tls-private-key-file", p.file("server.key", key),
		"--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24",
		"--token-auth-file", p.file("tokens.csv", tokens), "--authorization-mode", "RBAC", "--allow-privileged",
		"--service-account-key-file", signing, "--service-account-signing-key-file", signing,
		"--service-account-issuer", "https://kubernetes.default.svc", "--disable-admission-plugins", "ServiceAccount")
	p.Await("the API server", p.ready)
	common := []string{"--kubeconfig", p.Kubeconfig, "--leader-elect=false", "--secure-port", "0", "--kube-api-qps", "1000", "--kube-api-burst", "1000"}
	p.run("kube-scheduler", common...)
	if !whole {
		return p
	}
	// The stand-in sends no heartbeats.
	p.run("kube-controller-manager", append(common, "--controllers", controllers, "--node-monitor-grace-period", "24h",
		"--node-startup-grace-period", "24h", "--node-monitor-period", "1s", "--pvclaimbinder-sync-period", "1s")...)
	p.kubelet = startKubelet(p)
	return p
}

func (p *Plane) ready() error { return p.Core.RESTClient().Get().AbsPath("/readyz").Do(p.ctx).Error() }

// CrashAPIServer kills the API server and starts it again. It works once.
func (p *Plane) CrashAPIServer() {
	p.t.Helper()
	p.restart()
	p.Await("the API server", p.ready)
}

// KubeconfigFor writes a kubeconfig that signs in with a token.
func (p *Plane) KubeconfigFor(token string) (path string) {
	const name = "controlplane"
	path = filepath.Join(p.dir, "kubeconfig-"+rand.Text())
	p.must(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: p.Config.Host, CertificateAuthorityData: p.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path))
	return path
}

// awaitTimeout is for a loaded machine; nothing here takes nearly as long.
const awaitTimeout = 3 * time.Minute

// Await polls until check has no complaint.
func (p *Plane) Await(what string, check func() error) {
	p.t.Helper()
	for began := time.Now(); ; time.Sleep(50*time.Millisecond + time.Since(began)/20) {
		err := check()
		if err == nil {
			return
		}
		if time.Since(began) > awaitTimeout || p.t.Failed() {
			p.t.Fatalf("waited in vain for %s: %v", what, err)
		}
	}
}

func (p *Plane) file(name string, content []byte) (path string) {
	path = filepath.Join(p.dir, name)
	p.must(os.WriteFile(path, content, 0o600))
	return path
}

func (p *Plane) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}
