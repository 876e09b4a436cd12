package cost

import "akspool/ops"

// Title heads the sentences of Describe.
func Title(c ops.Cost) string {
	if !c.From.Known && !c.To.Known {
		return "Cost"
	}
	return "Cost in " + c.Currency + ", at " + Basis(c.PriceTerms)
}

// Describe says what a plan does to the bill, one figure in each sentence.
func Describe(c ops.Cost) (sentences []string) {
	if c.From.Known || c.To.Known {
		sentences = append(sentences, "VMs: "+Change(c.From, c.To, c.Currency)+".")
		if after := Span(Format, c.After, c.Currency); c.After.Varies() && c.After.Max.Known {
			instead := ""
			if before := Span(Format, c.Before, c.Currency); c.Before.Varies() && before != after {
				instead = ", instead of " + before
			}
			sentences = append(sentences, "The autoscaler's range: "+after+" a month"+instead+".")
		}
		if free := ops.Amount(0); c.Before.Disks != free || c.After.Disks != free {
			sentences = append(sentences, "OS disks: "+Change(c.Before.Disks, c.After.Disks, c.Currency)+".")
		}
	}
	if c.OneOff.Amount > 0 {
		sentences = append(sentences, "Extra nodes during the change: about "+Format(c.OneOff, c.Currency)+" once, at "+Rate(c.OverlapHourly, c.Currency)+" an hour.")
	}
	switch {
	case c.Reason == "":
		return sentences
	case len(sentences) == 0:
		return []string{"The cost is unknown: " + c.Reason + "."}
	}
	return append(sentences, "Some figures are unknown: "+c.Reason+".")
}

// Change writes a monthly amount before and after: $420.48 -> $840.96 a month (+$420.48).
func Change(from, to ops.Money, currency string) string {
	before, after := Format(from, currency), Format(to, currency)
	switch {
	case !from.Known && !to.Known:
		return Unknown
	case before == after:
		return after + " a month, unchanged"
	case !from.Known || !to.Known:
		return before + " -> " + after + " a month"
	}
	return before + " -> " + after + " a month (" + Signed(Format, to.Minus(from), currency) + ")"
}
