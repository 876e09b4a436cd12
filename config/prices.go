package config

import (
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"akspool/ops/errs"
)

// Prices say where list prices come from, and how they are shown. The zero value means Azure's list, in US dollars.
type Prices struct {
	Off      bool
	Endpoint string
	Currency string
	Discount float64 // a share of 1
}

// switchedOff is a toggle that is stored inverted, so that the zero value means on.
type switchedOff bool

func (off switchedOff) String() string { return strconv.FormatBool(!bool(off)) }

func offUnless(text string) (switchedOff, error) {
	on, err := toggle(text)
	return switchedOff(!on), err
}

// pricesEndpoint allows plain HTTP to this machine, for a mock. The requests carry no secret.
func pricesEndpoint(text string) (string, error) {
	address, err := url.Parse(text)
	if err != nil {
		return endpoint(text)
	}
	if address.User != nil || strings.ContainsAny(text, "?#") {
		return "", errs.Errorf(errs.Invalid, "the address has a login, a query or a fragment").WithFix("Write it as https://HOST, with a port and a path if it needs them.")
	}
	ip, _ := netip.ParseAddr(address.Hostname()) // a name gives the zero address
	if address.Scheme == "http" && (ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")) {
		return text, nil
	}
	return endpoint(text)
}

func currencyCode(text string) (string, error) {
	unit, err := currency.ParseISO(text)
	if err != nil || unit == currency.XXX {
		return "", errs.Errorf(errs.Invalid, "%.60q is not a currency", text).WithFix("Write its three-letter code, such as USD, EUR or GBP.")
	}
	return unit.String(), nil
}

// share prints as a percentage.
type share float64

func (s share) String() string { return strconv.FormatFloat(float64(s)*100, 'g', 6, 64) + "%" }

var discountPattern = regexp.MustCompile(`^(\d+(?:[.,]\d+)?|[.,]\d+)\pZ*(%?)$`)

// discount reads a bare number below 1 as a share, and one above 1 as a percentage.
func discount(text string) (share, error) {
	parts := discountPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, errs.Errorf(errs.Invalid, "%.60q is not a discount", text).WithFix("Write the percentage that is taken off, without a sign, such as 15%%.")
	}
	number, _ := strconv.ParseFloat(strings.Replace(parts[1], ",", ".", 1), 64) // too large a number is infinite
	switch bare := parts[2] == ""; {
	case bare && number == 1:
		return 0, errs.Errorf(errs.Invalid, "%.60q could mean 1%% or 100%%", text).WithFix("Write it with a percent sign.")
	case bare && number < 1:
		return share(number), nil
	case number >= 100:
		return 0, errs.Errorf(errs.Invalid, "a discount of %.60q leaves no price", text).WithFix("Write a percentage below 100, such as 15%%.")
	}
	return share(number / 100), nil
}
