package azure

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// accountsLife lets the requests of one command or one refresh share a run of az.
const accountsLife = 10 * time.Second

// azCloudNames are the Azure CLI's names of Clouds.
var azCloudNames = map[string]string{"public": "AzureCloud", "usgovernment": "AzureUSGovernment", "china": "AzureChinaCloud"}

// account is an entry of `az account list`. Its tenant is the one to sign in to, which under Azure Lighthouse is not the
// one that owns the subscription.
type account struct {
	ops.Subscription
	isDefault bool
}

// azureCLI knows the subscriptions that `az login` has found. ARM lists only those of one tenant.
type azureCLI struct {
	cloud string // empty for a private cloud, whose name in az is the operator's choice

	mu     sync.Mutex
	latest *accountList
}

// accountList is one run of az. The results may be read once done is closed.
type accountList struct {
	began    time.Time
	done     chan struct{}
	accounts []account
	err      error
}

func newAzureCLI(opts Options) *azureCLI {
	if opts.Endpoint != "" {
		return &azureCLI{}
	}
	return &azureCLI{cloud: azCloudNames[strings.ToLower(cmp.Or(opts.Cloud, Clouds[0]))]}
}

// start has az list its accounts, unless it has just done so. All callers share the run, so none of them can cancel it.
func (az *azureCLI) start() *accountList {
	az.mu.Lock()
	defer az.mu.Unlock()
	if az.latest == nil || time.Since(az.latest.began) > accountsLife {
		list := &accountList{began: time.Now(), done: make(chan struct{})}
		az.latest = list
		go func() {
			defer close(list.done)
			list.accounts, list.err = az.list()
		}()
	}
	return az.latest
}

// accounts are none if the login is not az.
func (az *azureCLI) accounts(ctx context.Context) ([]account, error) {
	if az == nil {
		return nil, nil
	}
	list := az.start()
	select {
	case <-list.done:
		return list.accounts, list.err
	case <-ctx.Done():
		return nil, transportError(ctx.Err())
	}
}

func (az *azureCLI) list() ([]account, error) {
	ctx, cancel := context.WithTimeout(context.Background(), loginTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "az", "account", "list", "-o", "json")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	doc := gjson.Parse(strings.TrimPrefix(string(out), "\ufeff"))
	var reason string
	switch failed, exited := errors.AsType[*exec.ExitError](err); {
	case errors.Is(err, exec.ErrNotFound): // the sign-in says so
		return nil, nil
	case ctx.Err() != nil:
		reason = "it gave no answer"
	case exited:
		reason = cmp.Or(txt.Readable(loginNoise.ReplaceAllString(string(failed.Stderr), "")), err.Error())
	case !doc.IsArray() || !gjson.Valid(doc.Raw):
		reason = "it printed no list"
	default:
		return az.decode(doc.Array()), nil
	}
	return nil, errs.Errorf(errs.Remote, "other tenants are not searched, because `az account list` failed: %s", reason).
		WithFix("Run it to see what is wrong, or name the subscriptions by their IDs.")
}

func (az *azureCLI) decode(entries []gjson.Result) []account {
	cloudOf := func(entry gjson.Result) string {
		return cmp.Or(entry.Get("cloudName").Str, entry.Get("environmentName").Str)
	}
	chosen, _ := seq.Find(entries, func(entry gjson.Result) bool { return entry.Get("isDefault").Bool() })
	cloud := cmp.Or(az.cloud, cloudOf(chosen))
	entries = slices.DeleteFunc(entries, func(entry gjson.Result) bool {
		return cloud != "" && !strings.EqualFold(cmp.Or(cloudOf(entry), cloud), cloud) || entry.Get("id").Str == "" || entry.Get("tenantId").Str == ""
	})
	return seq.Map(entries, func(entry gjson.Result) account {
		return account{isDefault: entry.Get("isDefault").Bool(), Subscription: ops.Subscription{
			ID: text(entry.Get("id")), Name: text(entry.Get("name")), Disabled: isDisabled(entry.Get("state").Str),
			SignIn: ops.SignIn{Tenant: strings.ToLower(text(entry.Get("tenantId"))), Account: strings.ToLower(text(entry.Get("user.name")))},
		}}
	})
}

// isPlaceholder reports whether az made the entry up, for a tenant that has no subscription.
func (a account) isPlaceholder() bool { return strings.EqualFold(a.ID, a.Tenant) }
