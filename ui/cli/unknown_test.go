package cli

import (
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"akspool/sim"
	"akspool/sim/estate"
)

// spoiler sets a JSON path in Azure's replies, which it tells by the end of their address.
type spoiler struct {
	http.RoundTripper
	edits map[string][2]string
}

func (s spoiler) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := s.RoundTripper.RoundTrip(req)
	edit, spoilt := s.edits[path.Base(req.URL.Path)]
	if err != nil || !spoilt {
		return resp, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	text, err := sjson.SetRaw(string(body), edit[0], edit[1])
	changed := *resp
	changed.Body, changed.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
	return &changed, err
}

func TestAClusterWithoutPropertiesIsReadAgainOrNamed(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		for _, gap := range [][2]string{{"properties", "null"}, {"properties", "{}"}, {"properties.agentPoolProfiles", "null"}} {
			edits := map[string][2]string{"managedClusters": {"value.0." + gap[0], gap[1]}}
			sh.toAzure = spoiler{sh.Transport(), edits}
			sh.run("clusters -o json").exits(0).json("0.pools", "3", "0.attention", "[]")
			sh.run("pools shop -o json").exits(0).json("#", "3")

			edits["shop"] = gap
			sh.run("clusters -o json").exits(0).json("0.pools", "null", "0.nodes", "null").complains("rg-shop/shop is incomplete")
			sh.run("clusters").prints("unknown")
			sh.run("pools").complains("rg-shop/shop is incomplete")
			sh.run("pools shop").complains("shop")
		}
	})
}

func TestNoPoolIsNamelessOrWrittenWithoutItsProperties(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		for _, entry := range []string{"{}", "null"} {
			sh.toAzure = spoiler{sh.Transport(), map[string][2]string{
				"managedClusters": {"value.0.properties.agentPoolProfiles.-1", entry},
				"shop":            {"properties.agentPoolProfiles.-1", entry},
				"agentPools":      {"value.-1", entry},
			}}
			sh.run("pools -o json").exits(0).json("#", "3").complains("rg-shop/shop is incomplete")
			sh.run("pools shop -o json").exits(0).json("#", "3").complains("rg-shop/shop is incomplete")
			sh.run("scale shop apps --node-count 4 --yes").exits(0)
		}
		sh.hasCount("apps", 4)

		sh.ForgetRequests()
		sh.toAzure = spoiler{sh.Transport(), map[string][2]string{"agentPools": {`value.#(name=="apps").properties`, "null"}}}
		sh.run("scale shop apps --node-count 5 --yes").exits(1).complains("lacks the properties of a pool")
		sh.AssertNoWrites()
	})
}

func TestASystemPoolsSizeIsUnknownWithoutTheSizes(t *testing.T) {
	on(t, shop(estate.Pool("small", "D2s_v5", 2)), func(t *testing.T, sh *shell) {
		sh.Inject(sim.Fault{Path: "/skus", Status: http.StatusForbidden})
		for _, line := range []string{"add shop core --mode System --node-vm-size Standard_D2s_v5 --node-count 2", "update shop small --mode System"} {
			sh.run(line+" --dry-run -o json").json(`findings.#(check=="system-size").severity`, `"unknown"`, `passed.#(=="system-size")`, "")
		}
	})
}
