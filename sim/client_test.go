package sim_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/simtest"
)

// client speaks plain HTTP, so that nothing of the product's stands between a test and the simulator.
type client struct {
	*testing.T
	*simtest.World
}

type answer struct {
	status int
	header http.Header
	body   gjson.Result
}

// code is the error's, in either of its shapes.
func (a answer) code() string { return a.body.Get("[code,error.code].0").Str }

func (c client) send(r *http.Request) answer {
	c.Helper()
	reply, err := c.Transport().RoundTrip(r)
	if err != nil {
		c.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		c.Fatal(err)
	}
	return answer{reply.StatusCode, reply.Header, gjson.ParseBytes(body)}
}

func (c client) request(method, address, body string) *http.Request {
	c.Helper()
	r, err := http.NewRequestWithContext(c.Context(), method, address, strings.NewReader(body))
	if err != nil {
		c.Fatal(err)
	}
	return r
}

func (c client) token() string {
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {sim.ClientID}, "client_secret": {sim.Secret}, "scope": {c.URL + "/.default"}}
	r := c.request(http.MethodPost, c.URL+"/"+sim.Tenant+"/oauth2/v2.0/token", form.Encode())
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return c.send(r).body.Get("access_token").Str
}

// call takes a path of ARM's or a URL that it gave, and headers as names and values in turn.
func (c client) call(method, address, body string, headers ...string) answer {
	c.Helper()
	if strings.HasPrefix(address, "/") {
		address = c.URL + address + "?api-version=2026-08-01"
	}
	r := c.request(method, address, body)
	r.Header.Set("Authorization", "Bearer "+c.token())
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return c.send(r)
}

func (c client) get(address string) answer { return c.call(http.MethodGet, address, "") }

func (c client) pool(name string) string { return c.Main().ID() + "/agentPools/" + name }

func (c client) put(name, properties string, headers ...string) answer {
	return c.call(http.MethodPut, c.pool(name), `{"properties":`+properties+`}`, headers...)
}

func (c client) poll(accepted answer) answer {
	c.Helper()
	address := accepted.header.Get("Azure-AsyncOperation")
	if address == "" {
		c.Fatalf("no operation was started: %d %s", accepted.status, accepted.body)
	}
	return c.get(address)
}

// await is the last status of an operation.
func (c client) await(accepted answer) answer {
	c.Helper()
	time.Sleep(15 * time.Minute)
	return c.poll(accepted)
}
