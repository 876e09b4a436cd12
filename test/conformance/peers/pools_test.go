//go:build conformance && unix

package peers

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// properties are a pool's, as the simulator holds them.
type properties = map[string]any

// pools reads a cluster's pools by name, through none of the programs on trial.
func (r *rig) pools(cluster string) map[string]properties {
	r.Helper()
	authority, err := os.ReadFile(r.Env["SSL_CERT_FILE"])
	r.Must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	decode := func(into any, resp *http.Response, err error) {
		r.Helper()
		r.Must(err)
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			r.Fatalf("%s answered %s", resp.Request.URL.Path, resp.Status)
		}
		r.Must(json.NewDecoder(resp.Body).Decode(into))
	}

	var login struct {
		Token string `json:"access_token"`
	}
	resp, err := client.PostForm(r.Address()+"/"+r.Env["AZURE_TENANT_ID"]+"/oauth2/v2.0/token", url.Values{
		"grant_type": {"client_credentials"}, "scope": {r.Address() + "/.default"},
		"client_id": {r.Env["AZURE_CLIENT_ID"]}, "client_secret": {r.Env["AZURE_CLIENT_SECRET"]},
	})
	decode(&login, resp, err)

	pools := map[string]properties{}
	for next := r.Address() + clusterID(cluster) + "/agentPools?api-version=2026-08-01"; next != ""; {
		var page struct {
			NextLink string
			Value    []struct {
				Name       string
				Properties properties
			}
		}
		req, err := http.NewRequest(http.MethodGet, next, nil)
		r.Must(err)
		req.Header.Set("Authorization", "Bearer "+login.Token)
		resp, err := client.Do(req)
		decode(&page, resp, err)
		for _, pool := range page.Value {
			pools[pool.Name] = pool.Properties
		}
		next = page.NextLink
	}
	return pools
}

// alike wants the two clusters' pools equal in every property but the ETag.
func (r *rig) alike(after any) {
	r.Helper()
	eTag := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == `["eTag"]` }, cmp.Ignore())
	// The provider sends 0 for the upgrade settings that its configuration leaves out.
	unset := cmpopts.IgnoreMapEntries(func(key string, value any) bool { return strings.HasSuffix(key, "InMinutes") && value == 0.0 })
	if diff := cmp.Diff(r.pools(theirs), r.pools(ours), eTag, unset); diff != "" {
		r.Fatalf("after %q the pools differ, -peer's +akspool's:\n%s", after, diff)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("%s, -want +got:\n%s", what, diff)
	}
}
