package kube_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/kube"
	"akspool/sim/link"
)

const kubelogin = `{"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "kubelogin",
	"args": ["get-token", "--server-id", "6dae42f8-4368-4678-94ff-3960e28e3630", "--login", "devicecode"]}}`

func (r *rig) demand(valid func(token string) bool) {
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		ok := valid(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
		if !ok {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return !ok
	})
}

func write(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func (r *rig) useKubeconfig(text string) (path string) {
	path = write(r.t, "config", text)
	var err error
	r.opts.Kubeconfig, err = kube.LoadKubeconfig(path, "")
	r.must(err)
	r.opts.Credential = nil
	return path
}

func TestEntraTokensAreRenewed(t *testing.T) {
	for _, own := range []bool{false, true} {
		story(t, "", func(t *testing.T, r *rig) {
			text := kubeconfig("https://127.0.0.1", kubelogin)
			if r.useCredential(text); own {
				r.useKubeconfig(text)
			}
			var signedOut atomic.Bool
			r.opts.Token = func(_ context.Context, scope string) (string, time.Time, error) {
				if signedOut.Load() || scope != "6dae42f8-4368-4678-94ff-3960e28e3630/.default" {
					return "", time.Time{}, errs.Errorf(errs.SignIn, "sign in")
				}
				expires := time.Now().Add(time.Hour)
				return expires.Format(time.RFC3339), expires, nil
			}
			r.demand(func(token string) bool {
				expires, err := time.Parse(time.RFC3339, token)
				return err == nil && time.Now().Before(expires)
			})
			conn := r.connect()
			held, _, _ := r.lease(conn, "me")
			time.Sleep(90 * time.Minute)
			r.must(held.Err())

			signedOut.Store(true)
			failed(t, after(time.Hour, conn).Err, errs.SignIn, "sign in")
			failed(t, context.Cause(held), errs.SignIn, "sign in")
			signedOut.Store(false)
			time.Sleep(15 * time.Second)
			r.view(conn)
		})
	}
}

func TestRefusedCredentialIsFetchedAgainButNotOften(t *testing.T) {
	story(t, "", func(t *testing.T, r *rig) {
		var fetched atomic.Int32
		r.opts.Credential = func(context.Context) ([]byte, error) {
			return []byte(kubeconfig("https://127.0.0.1", `{"token": "`+strings.Repeat("x", int(fetched.Add(1)))+`"}`)), nil
		}
		conn := r.connect()
		time.Sleep(time.Minute)
		r.demand(func(token string) bool { return token == "xx" })
		_, err := conn.Events(t.Context())
		r.must(err)

		r.demand(func(string) bool { return false })
		r.DropWatches()
		failed(t, after(10*time.Minute, conn).Err, errs.SignIn, "does not accept")
		if n := fetched.Load(); n > 22 {
			t.Fatalf("fetched %d times in ten minutes", n)
		}
	})
}

func TestAnotherClustersKubeconfigGetsNoWrite(t *testing.T) {
	for name, change := range map[string]func(*rig){
		"leads to another cluster": func(r *rig) { r.opts.Cluster.NodeGroup = "MC_rg" },
		`subscription "sub"`:       func(r *rig) { r.opts.Cluster.ID.Subscription = "production" },
		"has no AKS node":          func(r *rig) { r.Sync(nil) },
	} {
		story(t, web, func(t *testing.T, r *rig) {
			r.useKubeconfig(kubeconfig("https://127.0.0.1", `{"token": "mine"}`))
			k := r.view(r.connect())
			change(r)
			conn, pod := r.connect(), podsOf(k, "web")[0]
			reading := after(time.Second, conn)
			same(t, "shown", reading.Value, nil)
			_, _, leased := conn.HoldLease(t.Context(), ops.LeaseClaim{Name: "akspool-apps", Holder: "me"})
			for _, err := range []error{
				reading.Err, leased, conn.Evict(t.Context(), pod), conn.DeletePod(t.Context(), pod),
				conn.ChangeNode(t.Context(), ops.NodeChange{Node: k.Nodes[0], Cordoned: true}),
			} {
				failed(t, err, errs.Refused, name)
			}
			same(t, "requests that are reads", r.count("GET "), r.count(""))
		})
	}
}

func TestKubeconfigIsReadOnce(t *testing.T) {
	story(t, "", func(t *testing.T, r *rig) {
		path, switched := r.useKubeconfig(kubeconfig("https://127.0.0.1", `{"token": "test"}`)), kubeconfig("https://127.0.0.2", `{"token": "production"}`)
		r.must(os.WriteFile(path, []byte(switched), 0o600))
		r.demand(func(token string) bool { return token == "test" })
		r.view(r.connect())
		text, err := os.ReadFile(path)
		r.must(err)
		same(t, "the file", string(text), switched)
	})
}

func TestBadKubeconfigs(t *testing.T) {
	good := kubeconfig("https://127.0.0.1", `{"token": "secret"}`)
	for _, c := range []struct{ path, context, want string }{
		{filepath.Join(t.TempDir(), "absent"), "", "cannot read"},
		{t.TempDir(), "", "cannot be read"},
		{write(t, "broken", `users: [{user: {token: {secret`), "", "cannot be read as a kubeconfig"},
		{write(t, "empty", ""), "", "no current context"},
		{write(t, "good", good), "mian", "Did you mean main?"},
		{write(t, "serverless", kubeconfig("", `{"token": "secret"}`)), "", "server"},
		{write(t, "keyless", kubeconfig("https://127.0.0.1", `{"client-certificate": "absent.crt"}`)), "", "absent.crt"},
		{write(t, "oidc", kubeconfig("https://127.0.0.1", `{"auth-provider": {"name": "oidc"}}`)), "", "auth-provider"},
	} {
		_, err := kube.LoadKubeconfig(c.path, c.context)
		failed(t, err, errs.Invalid, c.want)
		same(t, "a secret shows", strings.Contains(err.Error(), "secret"), false)
	}
}

// withPlugin serves the cluster on a real socket, since a process cannot be waited for in simulated time.
func withPlugin(t *testing.T, script string) *kube.Conn {
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is a shell script")
	}
	r := newRig(t, "", []link.Pool{pool("apps", 3)})
	r.demand(func(token string) bool { return token == "from-plugin" })
	server := httptest.NewTLSServer(r)
	t.Cleanup(server.Close)
	command, _ := json.Marshal(write(t, "plugin", "#!/bin/sh\n"+script))
	r.useKubeconfig(kubeconfig(server.URL, `{"exec": {"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Always",
		"env": [{"name": "TOKEN", "value": "from-plugin"}], "command": `+string(command)+`}}`))
	r.opts.Transport = server.Client().Transport
	return r.connect()
}

func TestPluginsGetNoTerminal(t *testing.T) {
	t.Run("answers", func(t *testing.T) {
		conn := withPlugin(t, `read -r typed && exit 1
			(: </dev/tty) && exit 2
			case $KUBERNETES_EXEC_INFO in *'"interactive":false'*) echo '{"status": {"token": "'$TOKEN'"}}';; esac`)
		nodes, err := conn.ReadNodes(t.Context(), "apps")
		same(t, "read", []any{len(nodes), err}, []any{3, nil})
	})
	t.Run("fails", func(t *testing.T) {
		_, err := withPlugin(t, `echo secret; echo secret >&2; exit 3`).Events(t.Context())
		failed(t, err, errs.SignIn, "another terminal")
		same(t, "a secret shows", strings.Contains(err.Error(), "secret"), false)
	})
	t.Run("waits for a device code", func(t *testing.T) {
		started := filepath.Join(t.TempDir(), "started")
		conn := withPlugin(t, `echo 'To sign in, enter the code' >&2; : >'`+started+`'; sleep 3600`)
		for _, err := os.Stat(started); err != nil; _, err = os.Stat(started) {
			time.Sleep(time.Millisecond)
		}
		reading, _ := conn.View()
		same(t, "loading", reading.Loading(), true)
		conn.Close() // and returns
	})
}
