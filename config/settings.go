package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
)

// setting declares one value: its key in the file, its variable and its flag, where it has them.
type setting struct {
	key, variable, flag string
	inFile              text
	unset               string // what it means to leave it out
	parse               parser
}

func (l *loader) settings() []setting {
	f := &l.file
	return []setting{
		{"subscriptions", "AKSPOOL_SUBSCRIPTIONS", "subscription", f.Subscriptions, "all", list(&l.Subscriptions, subscription)},
		{"cloud", "AKSPOOL_CLOUD", "", f.Cloud, "public", one(&l.Cloud, choice(l.Clouds))},
		{"armEndpoint", "AKSPOOL_ARM_ENDPOINT", "", f.ARMEndpoint, "the cloud's", one(&l.ARMEndpoint, endpoint)},
		{"kubeconfig", "", "kubeconfig", text{}, "from Azure", one(&l.Kubeconfig, verbatim)},
		{"context", "", "context", text{}, "none", one(&l.Context, verbatim)},
		{"refresh", "AKSPOOL_REFRESH", "", f.Refresh, "automatic", one((*ops.Duration)(&l.Refresh), ops.DurationFrom(time.Second))},
		{"pollInterval", "AKSPOOL_POLL_INTERVAL", "", f.Poll, "automatic", one((*ops.Duration)(&l.Poll), ops.DurationFrom(time.Millisecond))},
		{"readOnly", "AKSPOOL_READ_ONLY", "read-only", f.ReadOnly, "false", one(&l.ReadOnly, toggle)},
		{"clusters.readOnly", "", "", f.Clusters.ReadOnly, "none", list(&l.ReadOnlyClusters, pattern)},
		{"clusters.protected", "", "", f.Clusters.Protected, "none", list(&l.ProtectedClusters, pattern)},
		{"drain.batch", "", "", f.Drain.Batch, "1", one(&l.Drain.Batch, ops.ParseBatch)},
		{"drain.soak", "", "", f.Drain.Soak, "0s", one(&l.Drain.Soak, ops.DurationFrom(0))},
		{"drain.timeout", "", "", f.Drain.Timeout, rotate.DefaultTimeout.String(), one(&l.Drain.Timeout, ops.DurationFrom(time.Millisecond))},
		{"prices", "AKSPOOL_PRICES", "", f.Prices, "true", one((*switchedOff)(&l.Prices.Off), offUnless)},
		{"pricesEndpoint", "AKSPOOL_PRICES_ENDPOINT", "", f.PricesEndpoint, "the cloud's", one(&l.Prices.Endpoint, pricesEndpoint)},
		{"currency", "AKSPOOL_CURRENCY", "", f.Currency, "USD", one(&l.Prices.Currency, currencyCode)},
		{"discount", "AKSPOOL_DISCOUNT", "", f.Discount, "none", one((*share)(&l.Prices.Discount), discount)},
		{"theme", "AKSPOOL_THEME", "", f.Theme, "auto", one(&l.Theme, choice(l.Themes))},
		{"fleetHealth", "AKSPOOL_FLEET_HEALTH", "", f.FleetHealth, "true", one(&l.FleetHealth, toggle)},
		{"mouse", "AKSPOOL_MOUSE", "", f.Mouse, "true", one(&l.Mouse, toggle)},
	}
}

// readSettings checks the file's value even if it is overridden, so that a mistake shows at once.
func (l *loader) readSettings() (err error) {
	for _, s := range l.settings() {
		value, source := "", "default"
		if s.inFile.Line > 0 {
			source = l.at(s.inFile.Line)
			if value, err = s.parse(s.inFile.Value); err != nil {
				return withPlace(source+": "+s.key, err)
			}
		}
		if texts, from := l.override(s.variable, s.flag); from != "" {
			source = from
			if value, err = s.parse(texts); err != nil {
				return withPlace(source, err)
			}
		}
		l.note(s.key, cmp.Or(value, s.unset), source)
	}
	return nil
}

func (l *loader) readKeys() error {
	l.Keys = map[string][]string{}
	actions := slices.SortedFunc(maps.Keys(l.file.Keys), func(a, b string) int {
		return cmp.Or(l.file.Keys[a].Line-l.file.Keys[b].Line, strings.Compare(a, b))
	})
	for _, action := range actions {
		if keys := l.file.Keys[action]; keys.Line > 0 {
			l.Keys[action] = keys.Value
			l.note("keys."+action, strings.Join(keys.Value, " "), l.at(keys.Line))
		}
	}
	whole := l.CheckKeys(l.Keys)
	if whole == nil {
		return nil
	}
	// Two actions may swap keys, so only the whole set can be checked. The line to report is one whose removal changes
	// the error.
	for _, action := range slices.Backward(actions) {
		others := maps.Clone(l.Keys)
		delete(others, action)
		if fmt.Sprint(l.CheckKeys(others)) != whole.Error() && strings.Contains(strings.ToLower(errs.From(whole).Message), strings.ToLower(action)) {
			return withPlace(l.at(l.file.Keys[action].Line)+": keys", whole)
		}
	}
	return withPlace(l.path+": keys", whole)
}
