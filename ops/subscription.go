package ops

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Subscription is one subscription, with how its listing went.
type Subscription struct {
	ID, Name string
	SignIn
	Disabled bool
	// Optional says that it is in another tenant than the default one, and that the operator did not name it.
	Optional bool
	Clusters Reading[int]
}

// SignIn is whose token reaches a subscription. The zero value is the login's default tenant and account.
type SignIn struct{ Tenant, Account string }

// Is reports whether a text is the subscription's ID or name.
func (s Subscription) Is(idOrName string) bool {
	return strings.EqualFold(s.ID, idOrName) || strings.EqualFold(s.Name, idOrName)
}

// OutOfReach reports whether an error only means that an optional tenant needs a sign-in, or has lost the subscription.
// That must not stop work in the others.
func (s Subscription) OutOfReach(err error) bool {
	return s.Optional && (errs.Is(err, errs.SignIn) || errs.Is(err, errs.NotFound))
}

// MissingSubscriptions are the wanted IDs and names that none of the subscriptions has.
func MissingSubscriptions(subscriptions []Subscription, wanted []string) []string {
	return seq.Filter(wanted, func(name string) bool {
		return !slices.ContainsFunc(subscriptions, func(s Subscription) bool { return s.Is(name) })
	})
}

// Tenant is a directory that the login belongs to.
type Tenant struct {
	ID, Name string
	Searched bool // akspool looks for clusters in it
}

// Directory is the subscriptions of a login, in all its tenants.
type Directory struct {
	Subscriptions []Subscription
	Growing       bool        // those of other tenants may still follow
	Gap           *errs.Error // why tenants may be missing
}

// ListingFailure is why some subscriptions could not be listed.
type ListingFailure struct {
	Subscriptions []Subscription
	Err           *errs.Error
}

// Failures has one entry for each subscription that failed, but only one for all of another tenant that needs a sign-in.
func (d Directory) Failures() []ListingFailure {
	type cause struct {
		SignIn
		subscription string
	}
	failed := seq.Filter(d.Subscriptions, func(s Subscription) bool { return !s.Disabled && s.Clusters.Err != nil })
	return seq.Map(seq.Group(failed, func(s Subscription) cause {
		if s.Tenant != "" && s.Clusters.Err.Kind == errs.SignIn {
			return cause{SignIn: s.SignIn}
		}
		return cause{subscription: s.ID}
	}), func(alike []Subscription) ListingFailure { return ListingFailure{alike, alike[0].Clusters.Err} })
}

// Subject names the subscriptions, as the start of a sentence.
func (f ListingFailure) Subject() string {
	names := seq.Map(f.Subscriptions, func(s Subscription) string { return cmp.Or(s.Name, s.ID) })
	return f.Verb("subscription ", "subscriptions ") + txt.Enumerate(names, 3)
}

// Verb picks the form that agrees with Subject.
func (f ListingFailure) Verb(one, several string) string {
	if len(f.Subscriptions) == 1 {
		return one
	}
	return several
}
