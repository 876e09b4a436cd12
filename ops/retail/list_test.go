package retail

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/sim/inmemory"
)

const (
	region   = "westeurope"
	endpoint = "https://127.0.0.1"
)

var (
	d4  = row{Currency: "USD", Price: 0.2, Region: region, Product: "Virtual Machines Dsv5 Series", SKU: "D4s v5", Size: "Standard_D4s_v5", Type: payAsYouGo}
	odd = row{Currency: "USD", Price: 0.5, Region: region, Product: "Odd Series", SKU: "Odd", Size: "Standard_Odd4S_V1", Type: payAsYouGo}
	p10 = row{Currency: "USD", Price: 20, Region: region, Product: premiumDisks, Meter: "P10 LRS Disk", Type: payAsYouGo}
)

func reply(w http.ResponseWriter, next string, rows ...row) {
	_ = json.NewEncoder(w).Encode(page{Items: rows, NextPageLink: next})
}

// mock is an endpoint in memory. Without a handler it ignores the filter.
type mock struct {
	t        *testing.T
	opts     Options
	requests atomic.Int32
	handler  atomic.Pointer[http.HandlerFunc]
}

func withMock(t *testing.T, test func(*testing.T, *mock)) {
	synctest.Test(t, func(t *testing.T) {
		m := &mock{t: t}
		m.serve(func(w http.ResponseWriter, _ *http.Request) { reply(w, "", d4, p10) })
		m.opts = Options{Endpoint: endpoint, CacheDir: t.TempDir(), Transport: inmemory.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if m.requests.Add(1); r.Header.Get("Authorization") != "" || r.URL.Path != Path || !strings.HasPrefix(r.Host, "127.0.0.1") {
				t.Errorf("a request to %s%s with %v", r.Host, r.URL, r.Header)
			}
			(*m.handler.Load())(w, r)
		}))}
		test(t, m)
	})
}

func (m *mock) serve(handler http.HandlerFunc) { m.handler.Store(&handler) }

// process is a new list on the same cache.
func (m *mock) process(tweaks ...func(*Options)) *List {
	opts := m.opts
	for _, tweak := range tweaks {
		tweak(&opts)
	}
	l := New(opts)
	m.t.Cleanup(l.Close)
	return l
}

func (m *mock) all(l *List) (ops.Prices, error) {
	return l.Read(m.t.Context(), region, nil, time.Time{})
}

func (m *mock) quick(l *List, sizes ...string) (ops.Prices, time.Duration, error) {
	began := time.Now()
	prices, err := l.Read(m.t.Context(), region, sizes, began.Add(time.Second))
	return prices, time.Since(began), err
}

// reads expects the price of the D4, and says whether it took a request.
func (m *mock) reads(l *List, hourly float64, asks bool) {
	m.t.Helper()
	before := m.requests.Load()
	prices, err := m.all(l)
	if got := prices.Hourly("STANDARD_D4S_V5", false, false); err != nil || math.Abs(got.Amount-hourly) > 1e-9 || asks != (m.requests.Load() > before) {
		m.t.Errorf("got %v, %v with %d requests", got, err, m.requests.Load()-before)
	}
}

func TestPricesAreKeptForADayByEndpointAndCurrencyAndBeforeTheDiscount(t *testing.T) {
	withMock(t, func(t *testing.T, m *mock) {
		first := m.process()
		m.reads(first, 0.2, true)
		time.Sleep(23 * time.Hour)
		m.reads(m.process(func(o *Options) { o.Discount = 0.25 }), 0.15, false)
		m.reads(m.process(func(o *Options) { o.Endpoint += Path + "/" }), 0.2, false)
		m.reads(m.process(func(o *Options) { o.Endpoint += ":8443" }), 0.2, true)
		if _, err := m.all(m.process(func(o *Options) { o.Currency = "EUR" })); err == nil || !strings.Contains(err.Error(), "is in USD, not in EUR") {
			t.Errorf("dollars were taken for euros: %v", err)
		}
		time.Sleep(time.Hour)
		m.reads(first, 0.2, true)

		files, _ := filepath.Glob(filepath.Join(m.opts.CacheDir, "prices-*"))
		for _, damaged := range []string{`{"version":1,"vms":{`, `{"version":2,"whole":true,"expires":"2000-01-02T12:00:00Z","vms":{"a":{"linux":1}}}`} {
			for _, file := range files {
				_ = os.WriteFile(file, []byte(damaged), 0o600)
			}
			m.reads(m.process(), 0.2, true)
		}
	})
}

func TestEmptinessIsNotKept(t *testing.T) {
	withMock(t, func(t *testing.T, m *mock) {
		l := m.process()
		m.serve(func(w http.ResponseWriter, _ *http.Request) { reply(w, "") })
		if _, err := m.all(l); err == nil {
			t.Error("an empty list passed for prices")
		}
		m.serve(func(w http.ResponseWriter, _ *http.Request) { reply(w, "", d4) }) // and no disk
		m.reads(l, 0.2, true)
		m.reads(l, 0.2, false)
		time.Sleep(doubtfulLife)
		m.reads(l, 0.2, true)
	})
}

func TestPagesAreFollowedOnlyOnTheEndpointAndNotForEver(t *testing.T) {
	for next, wantErr := range map[string]string{
		endpoint + ":443" + Path + "?$filter=a eq 'b'&$skip=1": "",
		"https://127.0.0.2" + Path + "?$skip=1":                "another address",
		"http://127.0.0.1" + Path + "?$skip=1":                 "another address",
		endpoint + ":444" + Path + "?$skip=1":                  "another address",
		endpoint + Path + "?again":                             "do not end",
		endpoint + Path + "?page=%d":                           "do not end",
	} {
		withMock(t, func(t *testing.T, m *mock) {
			m.serve(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Has("$skip") {
					reply(w, "", d4)
				} else {
					reply(w, strings.Replace(next, "%d", fmt.Sprint(m.requests.Load()), 1), odd, p10)
				}
			})
			prices, err := m.all(m.process())
			if wantErr == "" && len(prices.VMs) != 2 || wantErr != "" && !strings.Contains(fmt.Sprint(err), wantErr) {
				t.Errorf("%s: got %v, %v", next, prices, err)
			}
		})
	}
}

func TestThrottlingIsObeyed(t *testing.T) {
	for header, seconds := range map[string]int{"x-ms-ratelimit-retailprices-retry-after": 7, "Retry-After": 120} {
		withMock(t, func(t *testing.T, m *mock) {
			l, until := m.process(), time.Now().Add(time.Duration(seconds)*time.Second)
			m.serve(func(w http.ResponseWriter, _ *http.Request) {
				if time.Now().Before(until) {
					w.Header().Set(header, fmt.Sprint(seconds))
					w.WriteHeader(http.StatusTooManyRequests)
					return
				}
				reply(w, "", d4, p10)
			})
			if seconds > 10 {
				_, first := m.all(l)
				sent := m.requests.Load()
				if _, second := m.all(l); !errs.Is(first, errs.Transient) || second == nil || sent > 3 || m.requests.Load() > sent {
					t.Errorf("got %v, then %v, with %d requests", first, second, m.requests.Load())
				}
				time.Sleep(time.Until(until))
			}
			m.reads(l, 0.2, true)
		})
	}
}

func TestBadRepliesAreReportedAsText(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"is not a price list": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") },
		"answered 302": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "https://127.0.0.2/", http.StatusFound)
		},
		"did not answer": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"answered 400 Bad Request: no": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"Error":{"Message":"no\u001b[2J"}}`, http.StatusBadRequest)
		},
	} {
		withMock(t, func(t *testing.T, m *mock) {
			m.serve(handler)
			if _, err := m.all(m.process()); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "\x1b") {
				t.Errorf("got %q, not %q", err, want)
			}
		})
	}
}

// honouring answers as Azure does, where the letter case of a size matters.
func honouring(filters chan<- string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		filter := r.URL.Query().Get("$filter")
		filters <- filter
		switch {
		case strings.Contains(filter, diskService):
			reply(w, "", p10)
		case strings.Contains(filter, "'"+d4.Size+"'"):
			reply(w, "", d4)
		case strings.Contains(filter, "armSkuName"):
			reply(w, "")
		default:
			reply(w, "", d4, odd)
		}
	}
}

func TestASizeIsAskedForAloneAndElseFoundInTheWholeList(t *testing.T) {
	withMock(t, func(t *testing.T, m *mock) {
		filters := make(chan string, 100)
		m.serve(honouring(filters))
		for range 2 {
			if prices, _, err := m.quick(m.process(), "standard_d4S_V5"); err != nil || len(prices.VMs) != 1 || prices.Disks["P10"] != 20 || m.requests.Load() != 3 {
				t.Fatalf("got %v, %v with %d requests", prices, err, m.requests.Load())
			}
		}
		prices, _, err := m.quick(m.process(), odd.Size, "x'or'1")
		if err != nil || prices.Hourly(odd.Size, false, false) != ops.Amount(0.5) {
			t.Errorf("got %v, %v", prices, err)
		}
		m.reads(m.process(), 0.2, false)
		var sent string
		for len(filters) > 0 {
			sent += <-filters + "\n"
		}
		if !strings.Contains(sent, "armSkuName eq 'x''or''1'\n") {
			t.Errorf("a quote was not doubled:\n%s", sent)
		}
	})
}

func TestASlowEndpointCostsOneWaitAndStillFillsTheCache(t *testing.T) {
	withMock(t, func(t *testing.T, m *mock) {
		m.serve(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(5 * time.Second)
			reply(w, "", d4, p10)
		})
		l := m.process()
		for _, want := range []time.Duration{time.Second, 0, 0} {
			if _, took, err := m.quick(l, d4.Size); err == nil || took != want {
				t.Errorf("waited %s, not %s, for %v", took, want, err)
			}
		}
		time.Sleep(5 * time.Second)
		if prices, took, err := m.quick(m.process(), d4.Size); err != nil || took != 0 || len(prices.VMs) != 1 || m.requests.Load() != 3 {
			t.Errorf("got %v, %v after %s and %d requests", prices, err, took, m.requests.Load())
		}
	})
}

func TestADeadEndpointHoldsUpNeitherAnotherPlanNorTheExit(t *testing.T) {
	withMock(t, func(t *testing.T, m *mock) {
		m.serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		l := m.process()
		_, err := m.all(l)
		began := time.Now()
		_, _, again := m.quick(l, d4.Size)
		if l.Close(); time.Since(began) > 0 || !strings.Contains(fmt.Sprint(cmp.Or(again, err)), "did not answer in time") {
			t.Errorf("got %v and %v after %s", err, again, time.Since(began))
		}
	})
}

func TestARefusedConnectionCostsNoWait(t *testing.T) {
	withMock(t, func(t *testing.T, m *mock) {
		m.opts.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		}}
		if _, took, err := m.quick(m.process(), d4.Size); took > 0 || !strings.Contains(fmt.Sprint(err), "connection refused") {
			t.Errorf("got %v after %s", err, took)
		}
	})
}
