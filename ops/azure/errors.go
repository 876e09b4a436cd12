package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/lifecycle"
	"akspool/ops/txt"
)

const (
	networkFix     = "Check the network, the VPN and HTTPS_PROXY, then try again."
	certificateFix = "If a proxy or a private cloud signs it, name that authority's certificate in SSL_CERT_FILE."
	quotaFix       = "Ask for more vCPU quota in this region, or use fewer nodes or a size of another family."
	busyFix        = "Wait for the other operation to end, then try again."
)

// fixes are tried in order on the code and the message, as one error often sits inside another's message.
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/error-codes/
var fixes = []struct{ pattern, fix string }{
	{ops.QuotaError.String(), quotaFix},
	{ops.CapacityError.String(), "Azure is short of this size here. Try another size or zone, or try again later."},
	{`SubnetIsFull|InsufficientSubnetSize`, "Use fewer nodes, fewer pods for each node, or a larger subnet."},
	{`not allowed in your subscription|VMSizeNotSupported`, "Choose a size that this subscription is offered in this region."},
	{`AvailabilityZoneNotSupported`, "Choose zones in which this size is offered."},
	{`PodDrainFailure|blocked by pdb`, "Add replicas or lower the minimum so that the disruption budget allows an eviction, then try again."},
	{`SystemPoolHasRestrictedTaint`, "Remove the taint, or put it on a User pool."},
	{`at least one system agent pool`, "Add another System pool first."},
	{`PropertyChangeNotAllowed`, "Rotate the pool to change this property."},
	{`NodePoolMcVersionIncompatible`, "Choose a version that is no newer than the control plane's, and at most three minor versions older."},
	{`NodesNotReady|VMExtension\w*Error`, "The nodes did not join. Check their DNS and outbound access; `akspool why` shows what is known."},
	{`AKSOperationPreempted`, "Another operation has replaced this one. Check the pool, then plan the change again."},
	{`RequestDisallowedByPolicy`, ops.PolicyFix},
	{`OperationNotAllowed.*(\bstopped\b|power ?state|running state)`, "Start it first, with `az aks start` or `az aks nodepool start`."},
	{lockRefusal.String(), "Find the resource lock with `az lock list`, and ask its owner to lift it."},
	{`ReadOnlyDisabledSubscription`, "Have the subscription enabled again."},
	{`MissingSubscriptionRegistration|SubscriptionNotRegistered`, "Register the provider with `az provider register`. akspool never registers one itself."},
	{`InvalidAuthenticationTokenTenant`, "Sign in to this subscription's tenant with `az login --tenant`."},
}

// claimsChallenge is how ARM refuses a write by a user who has not passed a second factor. A plain `az login` may not cure it.
// https://learn.microsoft.com/entra/identity/authentication/concept-mandatory-multifactor-authentication
var claimsChallenge = regexp.MustCompile(`\bclaims="([A-Za-z0-9+/=]+)"`)

// responseError reads a refusal in either of its shapes: AKS's is flat, and ARM's is wrapped in "error".
func responseError(resp *http.Response) *errs.Error {
	body, _ := runtime.Payload(resp) // an unreadable body leaves the status
	doc := gjson.ParseBytes(body)
	if wrapped := doc.Get("error"); wrapped.IsObject() {
		doc = wrapped
	}
	e := decodeError(doc)
	e.Message = cmp.Or(e.Message, strings.TrimSpace(fmt.Sprintf("Azure answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))))
	e.RequestID, e.RetryAfter = requestID(resp), retryAfter(resp)
	var usual string
	switch status := resp.StatusCode; {
	case status == http.StatusForbidden && e.Code == "RequestDisallowedByPolicy":
	case status == http.StatusForbidden, e.Code == "InvalidAuthenticationTokenTenant":
		e.Kind, usual = errs.Forbidden, "Ask for a role that allows this; `akspool doctor` lists what is missing."
	case status == http.StatusUnauthorized:
		e.Kind, usual = errs.SignIn, signInFix
		if claims := claimsChallenge.FindStringSubmatch(strings.Join(resp.Header.Values("WWW-Authenticate"), ",")); claims != nil {
			usual = "Azure wants a stronger sign-in, such as a second factor. Run `az login --claims-challenge " + claims[1] + "`."
		}
	case status == http.StatusNotFound:
		e.Kind, usual = errs.NotFound, "Check the name and the subscription."
	case status == http.StatusPreconditionFailed:
		e.Kind, usual = errs.Conflict, "The pool changed after it was read. Plan the change again."
	case status == http.StatusConflict && e.Fix == "": // waiting does not help with a lock, a quota or a stopped cluster
		e.Kind, usual = errs.Conflict, busyFix
	case status == http.StatusTooManyRequests:
		e.Kind, usual = errs.Transient, throttledFix(e.RetryAfter)
	case isTransient(status):
		e.Kind, usual = errs.Transient, "The fault is on Azure's side. Try again."
	}
	e.Fix = cmp.Or(e.Fix, usual)
	return e
}

// decodeError reads an error object, of a reply or of an operation.
func decodeError(doc gjson.Result) *errs.Error {
	code, message := txt.Clean(doc.Get("code").Str), messageWithDetails(doc)
	e := &errs.Error{Kind: errs.Remote, Code: code, Message: txt.Readable(message)}
	namePolicies(e, doc, message)
	for _, f := range fixes {
		if regexp.MustCompile("(?i)" + f.pattern).MatchString(code + " " + message) {
			e.Fix = f.fix
			break
		}
	}
	if refusal := lifecycle.OfFamily(message).NoMoreQuota(time.Now()); e.Fix == quotaFix && refusal != "" {
		e.Fix = refusal + " Use fewer nodes or a size of another family."
	}
	return e
}

// messageWithDetails adds the details to the message, which may say no more than that something failed.
func messageWithDetails(doc gjson.Result) string {
	message := doc.Get("message").Str
	for _, detail := range doc.Get("details").Array() {
		code, more := detail.Get("code").Str, messageWithDetails(detail)
		if code != "" && code != "Unspecified" && !strings.Contains(message, more) {
			message = strings.TrimRight(message, ". ") + ". " + code + ": " + more
		}
	}
	return strings.TrimPrefix(message, ". ")
}

func throttledFix(wait time.Duration) string {
	if wait <= 0 {
		return "Azure's request limits are shared by the whole subscription. Try again later."
	}
	return fmt.Sprintf("Azure's request limits are shared by the whole subscription. Try again in %s.", wait.Round(time.Second))
}

func requestID(resp *http.Response) string {
	return txt.Clean(cmp.Or(resp.Header.Get("x-ms-request-id"), resp.Header.Get("x-ms-correlation-request-id")))
}

// transportError is for a request that got no reply.
func transportError(err error) *errs.Error {
	if known, ok := errors.AsType[*errs.Error](err); ok {
		return known
	}
	failed, sent := errors.AsType[*url.Error](err)
	if sent {
		err = failed.Err // the address can hold an operation's signature
	}
	e := &errs.Error{Kind: errs.Transient, Message: "Azure did not answer: " + txt.Readable(err.Error()), Fix: networkFix, Cause: err}
	switch {
	case errors.Is(err, context.Canceled):
		e.Message, e.Fix = "the request to Azure was interrupted", ""
	case errors.Is(err, context.DeadlineExceeded):
		e.Message = "Azure did not answer in time"
	case untrusted(err):
		e.Kind, e.Message, e.Fix = errs.Remote, "Azure's certificate is not trusted: "+txt.Readable(err.Error()), certificateFix
	}
	return e
}
