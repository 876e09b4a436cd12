package azure

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

const (
	subscriptionsVersion = "2022-12-01"
	// tenantGrace is how long another tenant may take over its list, before what az remembers of it stands in.
	tenantGrace = 3 * time.Second
)

// Subscriptions lists those of one tenant, disabled ones too.
func (c *Client) Subscriptions(ctx context.Context) ([]ops.Subscription, error) {
	items, err := c.list(ctx, "/subscriptions", subscriptionsVersion, "")
	return seq.Map(items, decodeSubscription), err
}

func decodeSubscription(s gjson.Result) ops.Subscription {
	return ops.Subscription{ID: text(s.Get("subscriptionId")), Name: text(s.Get("displayName")), Disabled: isDisabled(s.Get("state").Str)}
}

// isDisabled is false for Warned and PastDue subscriptions, which can still be read.
func isDisabled(state string) bool { return state == "Disabled" || state == "Deleted" }

func isGUID(text string) bool { return text != "" && guid.FindString(text) == text }

// Directory lists the subscriptions of every tenant, or at least those of the wanted IDs and names that exist. early gets
// those of the default tenant, if others may follow. A tenant that cannot be listed keeps the subscriptions that az
// remembers, so that its error shows when they are read.
func (c *Client) Directory(ctx context.Context, wanted []string, early func([]ops.Subscription)) (ops.Directory, error) {
	// An ID is unique, but a name may recur in another tenant.
	onlyIDs := len(wanted) > 0 && !slices.ContainsFunc(wanted, func(name string) bool { return !isGUID(name) })
	if c.cli != nil && !onlyIDs {
		c.cli.start()
	}
	d := &directory{Client: c, wanted: wanted}
	home, err := c.Subscriptions(ctx)
	if d.add(c.tenants.home, home...); len(d.missing()) == 0 && (onlyIDs || c.cli == nil) {
		return ops.Directory{Subscriptions: d.found}, err
	}
	if err == nil {
		early(slices.Clone(d.found))
	}
	accounts, gap := c.accounts(ctx)
	reached := d.addAccounts(ctx, accounts, err != nil)
	for _, name := range d.missing() {
		reached = d.locate(ctx, name) || reached
	}
	switch {
	case ctx.Err() != nil:
		return ops.Directory{}, transportError(ctx.Err())
	case err != nil && (!reached || len(d.missing()) > 0):
		return ops.Directory{}, err
	case len(wanted) > 0:
		gap = nil
	}
	return ops.Directory{Subscriptions: d.found, Gap: errs.From(gap)}, nil
}

// directory is a list in the making.
type directory struct {
	*Client
	found  []ops.Subscription
	wanted []string
}

func (d *directory) missing() []string { return ops.MissingSubscriptions(d.found, d.wanted) }

// add passes over a subscription that is listed already, as a delegated one is in two tenants.
func (d *directory) add(in *tenant, subscriptions ...ops.Subscription) {
	for _, s := range subscriptions {
		if !slices.ContainsFunc(d.found, func(listed ops.Subscription) bool { return strings.EqualFold(listed.ID, s.ID) }) {
			own := d.tenants.place(s.ID, in, false)
			s.SignIn, s.Optional = own.SignIn, own != d.tenants.home && len(d.wanted) == 0
			d.found = append(d.found, s)
		}
	}
}

// addAccounts adds the tenants that az knows. It reports whether any but the default one may be working.
func (d *directory) addAccounts(ctx context.Context, accounts []account, homeFailed bool) (reached bool) {
	tenantOf := func(a account) *tenant { return d.tenants.open(a.SignIn, a.ID) }
	remember := func(accounts []account) {
		for _, a := range accounts {
			if !a.isPlaceholder() {
				d.add(tenantOf(a), a.Subscription)
			}
		}
	}
	if len(d.wanted) > 0 {
		named := seq.Filter(accounts, func(a account) bool { return slices.ContainsFunc(d.wanted, a.Is) })
		reached = slices.ContainsFunc(named, func(a account) bool { return tenantOf(a) != d.tenants.home })
		if remember(named); len(d.missing()) == 0 {
			return reached
		}
	}
	groups := seq.Group(accounts, tenantOf)
	lists := make([]chan ops.Reading[[]ops.Subscription], len(groups))
	for i, group := range groups {
		if in := tenantOf(group[0]); in != d.tenants.home {
			lists[i] = make(chan ops.Reading[[]ops.Subscription], 1)
			go func() {
				// It outlasts the grace, because the list of clusters needs the same sign-in.
				ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loginTimeout)
				defer cancel()
				lists[i] <- ops.ReadingOf(d.Subscriptions(inTenant(ctx, in)))
			}()
		}
	}
	grace, cancel := context.WithTimeout(ctx, tenantGrace)
	defer cancel()
	var unlisted []account
	for i, group := range groups {
		if lists[i] == nil {
			if homeFailed {
				unlisted = append(unlisted, group...)
			}
			continue
		}
		var list ops.Reading[[]ops.Subscription]
		select {
		case list = <-lists[i]:
		case <-grace.Done():
			if len(lists[i]) > 0 {
				list = <-lists[i]
			}
		}
		reached = reached || list.Err == nil
		d.add(tenantOf(group[0]), list.Value...)
		// A list with none of them may come from a token of the wrong tenant, which must not hide them.
		if ids := seq.Map(group, func(a account) string { return a.ID }); len(ops.MissingSubscriptions(list.Value, ids)) == len(ids) {
			unlisted = append(unlisted, group...)
		}
	}
	remember(unlisted)
	return reached
}

// locate looks for a subscription that no list has. az may still hand out a token for it, or ARM may name its tenant.
func (d *directory) locate(ctx context.Context, name string) bool {
	if ways := azFor(name); d.cli != nil && ways != nil && d.tenants.placed(name) == nil {
		in := &tenant{tokens: newTokenCache(tenantCredential{ways: ways})}
		if token, err := in.tokens.get(ctx, d.scope); err == nil {
			in.SignIn = ops.SignIn{Tenant: tenantOf(token.Token), Account: "of subscription " + name}
			listed, _ := d.Subscriptions(inTenant(ctx, in)) // ARM is asked next
			if d.add(in, listed...); !slices.Contains(d.missing(), name) {
				return true
			}
		}
	}
	if !isGUID(name) {
		return false
	}
	doc, err := object(d.send(ctx, http.MethodGet, d.address("/subscriptions/"+name, subscriptionsVersion, ""), nil))
	in := d.tenants.of(name)
	if err != nil && in == d.tenants.home {
		return false
	}
	found := decodeSubscription(doc) // after an error, the list of its clusters says what is wrong
	found.ID, found.Name = name, cmp.Or(found.Name, name)
	d.add(in, found)
	return true
}
