// Package prices is the Azure Retail Prices API. Its rows have the real shape, and illustrative figures.
// https://learn.microsoft.com/rest/api/cost-management/retail-prices/azure-retail-prices
package prices

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"akspool/sim/arm"
)

const (
	Path = "/api/retail/prices"
	// IllustrativeHeader is on every reply. Azure has no such header, and the body stays as Azure's is.
	IllustrativeHeader = "X-Illustrative-Prices"
	// RetryHeader has the seconds to wait after a 429.
	RetryHeader = "x-ms-ratelimit-retailprices-retry-after"

	pageSize       = 1000
	previewVersion = "2023-01-01-preview"
)

// API needs no sign-in.
type API struct {
	URL string
	// Offer lists the regions and the sizes that have prices, in a stable order.
	Offer func() (regions []string, sizes []arm.Size)
}

type reply struct {
	BillingCurrency    string
	CustomerEntityID   string `json:"CustomerEntityId"`
	CustomerEntityType string
	Items              []item
	NextPageLink       *string
	Count              int
}

func (a API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	now := time.Now().UTC()
	s := sheet{
		currency: strings.ToUpper(cmp.Or(strings.Trim(query.Get("currencyCode"), "'"), "USD")), preview: query.Get("api-version") == previewVersion,
		month: time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC), rows: []item{},
	}
	skip, skipErr := strconv.ParseUint(cmp.Or(query.Get("$skip"), "0"), 10, 30)
	var err error
	switch s.wanted, err = parseFilter(query.Get("$filter")); {
	case r.Method != http.MethodGet:
		WriteError(w, http.StatusMethodNotAllowed, "MethodNotAllowed", "The price list can only be read.")
	case err != nil:
		WriteError(w, http.StatusBadRequest, "BadRequest", "Invalid OData parameters supplied: in $filter, "+err.Error())
	case skipErr != nil:
		WriteError(w, http.StatusBadRequest, "BadRequest", "Invalid OData parameters supplied: $skip is not a number of rows")
	case perDollar[s.currency] == 0:
		WriteError(w, http.StatusBadRequest, "BadRequest", "Unsupported currency "+s.currency)
	default:
		write(w, http.StatusOK, a.page(&s, query, int(skip)))
	}
}

func (a API) page(s *sheet, query url.Values, skip int) reply {
	regions, sizes := a.Offer()
	end := skip + pageSize
	for _, region := range regions {
		template := item{Region: region, Location: region, Start: date(s.month.AddDate(-2, 0, 0))}
		if len(s.rows) > end || !s.wanted(&template) {
			continue
		}
		s.addDisks(template)
		for _, size := range sizes {
			if len(s.rows) <= end {
				s.addSize(template, size)
			}
		}
	}
	page := reply{BillingCurrency: s.currency, CustomerEntityID: "Default", CustomerEntityType: "Retail", Items: s.rows[min(skip, len(s.rows)):min(end, len(s.rows))]}
	if page.Count = len(page.Items); len(s.rows) > end {
		query.Set("$skip", strconv.Itoa(end))
		page.NextPageLink = new(a.URL + Path + "?" + strings.NewReplacer("+", "%20", "%24", "$").Replace(query.Encode()))
	}
	return page
}

// WriteError answers with a refusal.
func WriteError(w http.ResponseWriter, status int, code, message string) {
	write(w, status, map[string]map[string]string{"Error": {"Code": code, "Message": message}})
}

func write(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set(IllustrativeHeader, "true")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // the caller may have gone
}
