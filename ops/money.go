package ops

import (
	"encoding/json"
	"math"
)

// HoursPerMonth is the month of Azure's pricing calculator.
const HoursPerMonth = 730

// Money is an amount that may be unknown, as the zero value is. Whatever is computed from an unknown amount is unknown.
type Money struct {
	Amount float64
	Known  bool
}

// Amount is a known amount of money.
func Amount(amount float64) Money { return Money{amount, true} }

func (m Money) Plus(other Money) Money {
	if !m.Known || !other.Known {
		return Money{}
	}
	return Amount(m.Amount + other.Amount)
}

func (m Money) Minus(other Money) Money { return m.Plus(other.Times(-1)) }

func (m Money) Max(other Money) Money {
	if !m.Known || !other.Known {
		return Money{}
	}
	return Amount(max(m.Amount, other.Amount))
}

func (m Money) Times(factor float64) Money { return Money{m.Amount * factor, m.Known} }

// MarshalJSON writes an unknown amount as null. Azure's prices have at most six decimals, so any more are rounding errors.
func (m Money) MarshalJSON() ([]byte, error) {
	if !m.Known {
		return []byte("null"), nil
	}
	return json.Marshal(math.Round(m.Amount*1e6)/1e6 + 0) // adding zero turns -0 into 0
}

func (m *Money) UnmarshalJSON(data []byte) error {
	*m = Money{Known: string(data) != "null"}
	return json.Unmarshal(data, &m.Amount)
}
