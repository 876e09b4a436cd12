package retail

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/txt"
)

const (
	// Path is appended to the endpoint.
	Path       = "/api/retail/prices"
	apiVersion = "2023-01-01-preview"

	mostPages   = 50       // a large region has about ten
	largestPage = 16 << 20 // a full one has less than 1 MiB
	pageTimeout = 15 * time.Second
	tries       = 3
	retryDelay  = 250 * time.Millisecond
	// longestWait is the longest Retry-After that a read sits out.
	longestWait = 10 * time.Second

	// illustrativeHeader is how a stand-in for Azure says that its prices are not real.
	illustrativeHeader = "X-Illustrative-Prices"
)

// api sends the queries. It has no credential, so no token can reach the endpoint.
type api struct {
	endpoint, currency, userAgent string
	client                        *http.Client
	notBefore                     atomic.Pointer[time.Time] // set by a 429, and obeyed by all queries
}

// answer is all the pages of a query.
type answer struct {
	rows         []row
	illustrative bool
	// gaps is set if a page was empty, which is how the API has been seen to throttle.
	gaps bool
}

func (a *answer) add(more answer) {
	*a = answer{append(a.rows, more.rows...), a.illustrative || more.illustrative, a.gaps || more.gaps}
}

type page struct {
	Items        []row
	NextPageLink string
	illustrative bool
}

// equals is a condition of an OData filter.
func equals(field, value string) string {
	return field + " eq '" + strings.ReplaceAll(value, "'", "''") + "'"
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func (a *api) query(ctx context.Context, conditions ...string) (all answer, err error) {
	first := a.endpoint + Path + "?api-version=" + apiVersion + "&currencyCode=" + escape("'"+a.currency+"'") +
		"&$filter=" + escape(strings.Join(conditions, " and "))
	for link, seen := first, map[string]bool{}; len(seen) < mostPages && !seen[link]; {
		seen[link] = true
		p, err := a.getWithRetries(ctx, link)
		if err != nil {
			return answer{}, err
		}
		all.add(answer{p.Items, p.illustrative, len(p.Items) == 0})
		if p.NextPageLink == "" {
			return all, nil
		}
		if link = strings.ReplaceAll(p.NextPageLink, " ", "%20"); origin(link) != origin(first) {
			return answer{}, errs.Errorf(errs.Remote, "the price list continues at another address, %.80q", origin(link)).WithFix(endpointFix)
		}
	}
	return answer{}, errs.Errorf(errs.Remote, "the pages of the price list do not end").WithFix(endpointFix)
}

// origin is the same with and without the default port, which Azure's links have.
func origin(link string) string {
	address, err := url.Parse(link)
	if err != nil || address.User != nil {
		return ""
	}
	port := map[string]string{"https": ":443", "http": ":80"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), port)
}

func (a *api) getWithRetries(ctx context.Context, link string) (p page, err error) {
	for try := range tries {
		wait := time.Duration(try) * retryDelay
		if until := a.notBefore.Load(); until != nil {
			wait = max(wait, time.Until(*until))
		}
		if wait > longestWait {
			return p, throttled(wait)
		}
		if !pace.Sleep(ctx, wait) {
			return p, cmp.Or(err, ctx.Err())
		}
		if p, err = a.get(ctx, link); !worthRetrying(err) {
			break
		}
	}
	return p, err
}

// worthRetrying is false for a timeout and for an address that cannot be reached, which would only make a plan wait longer.
func worthRetrying(err error) bool {
	failed, onNetwork := errors.AsType[*net.OpError](err)
	unreachable := onNetwork && (failed.Op == "dial" || failed.Op == "proxyconnect")
	return errs.Is(err, errs.Transient) && !unreachable && !errors.Is(err, context.DeadlineExceeded)
}

func (a *api) get(ctx context.Context, link string) (p page, _ error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return p, errs.Errorf(errs.Remote, "the price list has a bad address: %s", txt.Readable(err.Error())).WithFix(endpointFix)
	}
	req.Header.Set("User-Agent", a.userAgent)
	resp, err := a.client.Do(req)
	if err != nil {
		return p, a.unreachable(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, largestPage))
	switch {
	case err != nil:
		return p, a.unreachable(err)
	case resp.StatusCode != http.StatusOK:
		return p, a.refusal(resp, body)
	case json.Unmarshal(body, &p) != nil:
		return p, errs.Errorf(errs.Remote, "the reply of %s is not a price list", a.endpoint).WithFix(endpointFix)
	}
	p.illustrative = resp.Header.Get(illustrativeHeader) != ""
	return p, nil
}

const endpointFix = "Check HTTPS_PROXY and the setting pricesEndpoint."

func (a *api) unreachable(err error) error {
	if failed, sent := errors.AsType[*url.Error](err); sent {
		err = failed.Err // without the long address
	}
	e := &errs.Error{Kind: errs.Transient, Message: a.endpoint + " did not answer: " + txt.Readable(err.Error()), Cause: err,
		Fix: "Allow that address in the firewall or the proxy, or switch prices off with AKSPOOL_PRICES=false."}
	if errors.Is(err, context.DeadlineExceeded) {
		e.Message = a.endpoint + " did not answer in time"
	} else if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		e.Kind, e.Fix = errs.Remote, "If a proxy signs its certificate, name that authority's certificate in SSL_CERT_FILE."
	}
	return e
}

func (a *api) refusal(resp *http.Response, body []byte) error {
	if resp.StatusCode == http.StatusTooManyRequests {
		wait := retryAfter(resp.Header)
		a.notBefore.Store(new(time.Now().Add(wait)))
		return throttled(wait)
	}
	e := errs.Errorf(errs.Remote, "%s answered %d %s", a.endpoint, resp.StatusCode, http.StatusText(resp.StatusCode)).WithFix(endpointFix)
	if message := cmp.Or(gjson.GetBytes(body, "Error.Message").Str, gjson.GetBytes(body, "error.message").Str); message != "" {
		e.Message += ": " + txt.Readable(message)
	}
	switch {
	case resp.StatusCode >= http.StatusInternalServerError:
		e.Kind, e.Fix = errs.Transient, "Try again later."
	case resp.StatusCode == http.StatusBadRequest && a.currency != DefaultCurrency:
		e.Fix = "Azure may have no prices in " + a.currency + ". Set another currency."
	}
	return e
}

// retryAfter prefers the API's own header. A wait beyond an hour is taken for a mistake.
func retryAfter(header http.Header) time.Duration {
	value := cmp.Or(header.Get("x-ms-ratelimit-retailprices-retry-after"), header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return min(time.Duration(seconds)*time.Second, time.Hour)
	}
	if at, err := http.ParseTime(value); err == nil {
		return min(time.Until(at), time.Hour)
	}
	return time.Second
}

func throttled(wait time.Duration) error {
	return errs.Errorf(errs.Transient, "the price list is throttling requests").WithFix("Try again in %s.", txt.Brief(max(wait, time.Second)))
}
