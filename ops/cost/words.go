package cost

import (
	"math"
	"strconv"
	"strings"

	"akspool/ops"
)

// Unknown stands for an amount that is not known.
const Unknown = "unknown"

var symbols = map[string]string{"USD": "$", "EUR": "€", "GBP": "£"}

// Format writes an amount with its cents: $1,234.56, or CHF 1,234.56.
func Format(m ops.Money, currency string) string { return format(m, currency, 2) }

// Whole leaves out the cents, for a column: $1,235. An amount below 10 keeps them.
func Whole(m ops.Money, currency string) string {
	if m.Amount != 0 && math.Abs(m.Amount) < 10 {
		return Format(m, currency)
	}
	return format(m, currency, 0)
}

// Rate writes an hourly price, whose fractions of a cent matter: $0.192.
func Rate(m ops.Money, currency string) string { return format(m, currency, 3) }

// Signed writes a difference in one of the forms above, with a plus sign if it is a rise: Signed(Whole, m, "USD") is +$140.
func Signed(write func(ops.Money, string) string, m ops.Money, currency string) string {
	text := write(m, currency)
	if m.Known && m.Amount > 0 && strings.ContainsAny(text, "123456789") {
		return "+" + text
	}
	return text
}

// Span writes the autoscaler's range in one of the forms above: $140 to $701.
func Span(write func(ops.Money, string) string, b ops.Bill, currency string) string {
	if b.Min == b.Max || !b.Max.Known {
		return write(b.Max, currency)
	}
	return write(b.Min, currency) + " to " + write(b.Max, currency)
}

func format(m ops.Money, currency string, decimals int) string {
	if !m.Known {
		return Unknown
	}
	digits := strconv.FormatFloat(math.Abs(m.Amount), 'f', decimals, 64)
	whole, _, _ := strings.Cut(digits, ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	symbol, short := symbols[currency]
	if !short && currency != "" {
		symbol = currency + " "
	}
	if m.Amount < 0 && strings.ContainsAny(digits, "123456789") {
		symbol = "-" + symbol
	}
	return symbol + digits
}

// Basis says in a few words what kind of figures these are: "list prices", or "illustrative list prices less 15%".
func Basis(t ops.PriceTerms) string {
	basis := "list prices"
	if t.Illustrative {
		basis = "illustrative " + basis
	}
	if t.Discount > 0 {
		basis += " less " + strconv.FormatFloat(t.Discount*100, 'g', 6, 64) + "%"
	}
	return basis
}

// Caveat is Basis as a sentence, for the foot of a table.
func Caveat(t ops.PriceTerms) string {
	if t.Currency == "" {
		return "These are " + Basis(t) + "."
	}
	return "These are " + Basis(t) + ", in " + t.Currency + ", for a month of 730 hours."
}
