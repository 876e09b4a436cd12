package prices

import (
	"fmt"
	"regexp"
	"strings"
)

// filter reports whether a row can match. A field that is not yet known matches anything, so that whole regions and
// sizes are skipped before their rows are made.
type filter func(row *item) bool

// fields are those that a filter can name. priceType comes back as type.
// https://learn.microsoft.com/rest/api/cost-management/retail-prices/azure-retail-prices#api-filters
var fields = map[string]func(*item) string{
	"armregionname": func(r *item) string { return r.Region },
	"location":      func(r *item) string { return r.Location },
	"meterid":       func(r *item) string { return r.MeterID },
	"metername":     func(r *item) string { return r.Meter },
	"productid":     func(r *item) string { return r.ProductID },
	"skuid":         func(r *item) string { return r.SKUID },
	"productname":   func(r *item) string { return r.Product },
	"skuname":       func(r *item) string { return r.SKU },
	"servicename":   func(r *item) string { return r.Service },
	"serviceid":     func(r *item) string { return r.ServiceID },
	"servicefamily": func(r *item) string { return r.Family },
	"pricetype":     func(r *item) string { return r.Type },
	"type":          func(r *item) string { return r.Type },
	"armskuname":    func(r *item) string { return r.Size },
}

var token = regexp.MustCompile(`'(?:[^']|'')*'|\w+|\S`)

const longestFilter = 8 << 10

// parseFilter reads eq, ne, and, or and brackets. Values are case-sensitive.
func parseFilter(text string) (filter, error) {
	if len(text) > longestFilter {
		return nil, fmt.Errorf("it is longer than %d characters", longestFilter)
	}
	p := &parser{tokens: token.FindAllString(text, -1)}
	if len(p.tokens) == 0 {
		return func(*item) bool { return true }, nil
	}
	whole := p.either()
	if len(p.tokens) > 0 {
		p.fail("and or or", p.next())
	}
	return whole, p.err
}

type parser struct {
	tokens []string
	err    error
}

func (p *parser) next() (word string) {
	if len(p.tokens) > 0 {
		word, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return word
}

func (p *parser) skip(word string) bool {
	return len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], word) && p.next() != ""
}

func (p *parser) fail(wanted, found string) {
	if p.tokens = nil; p.err == nil {
		p.err = fmt.Errorf("expected %s, found %q", wanted, found)
	}
}

func (p *parser) either() filter {
	left := p.both()
	if !p.skip("or") {
		return left
	}
	right := p.either()
	return func(r *item) bool { return left(r) || right(r) }
}

func (p *parser) both() filter {
	left := p.condition()
	if !p.skip("and") {
		return left
	}
	right := p.both()
	return func(r *item) bool { return left(r) && right(r) }
}

func (p *parser) condition() filter {
	if p.skip("(") {
		inner := p.either()
		if !p.skip(")") {
			p.fail("a closing bracket", p.next())
		}
		return inner
	}
	name, operator, quoted := p.next(), strings.ToLower(p.next()), p.next()
	field := fields[strings.ToLower(name)]
	switch {
	case field == nil:
		p.fail("a field", name)
	case operator != "eq" && operator != "ne":
		p.fail("eq or ne", operator)
	case len(quoted) < 2 || quoted[0] != '\'':
		p.fail("a value in single quotes", quoted)
	default:
		value := strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'")
		return func(r *item) bool { return r.Type == "" && field(r) == "" || (field(r) == value) == (operator == "eq") }
	}
	return nil
}
