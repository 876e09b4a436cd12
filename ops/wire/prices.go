package wire

import (
	"strings"

	"akspool/ops/errs"
	"akspool/ops/retail"
)

// priceList asks Azure's public list only if the clusters are in a cloud that it covers. Whoever has set an ARM endpoint
// may be testing or cut off, and does not expect a request to the internet.
func priceList(s Settings, userAgent string) *retail.List {
	opts := retail.Options{
		Endpoint: s.Prices.Endpoint, Currency: s.Prices.Currency, Discount: s.Prices.Discount,
		CacheDir: s.Engine.CacheDir, Transport: s.Transport, UserAgent: userAgent, Log: s.Engine.Log,
	}
	const nameOne = "To get prices, name a price list in AKSPOOL_PRICES_ENDPOINT."
	switch {
	case s.Prices.Off:
		opts.Off = errs.Errorf(errs.Refused, "prices are switched off").WithFix("The cause is AKSPOOL_PRICES, or prices in the configuration.")
	case opts.Endpoint != "":
	case s.ARMEndpoint != "":
		opts.Off = errs.Errorf(errs.Refused, "an ARM endpoint is set, and no prices endpoint").WithFix(nameOne)
	case strings.EqualFold(s.Cloud, "china"):
		opts.Off = errs.Errorf(errs.Refused, "Azure in China has no API for prices").WithFix(nameOne)
	default:
		opts.Endpoint = retail.PublicEndpoint
	}
	return retail.New(opts)
}
