package ops

// Bill is what some nodes cost in a month. Its JSON names are those of `akspool cost`.
type Bill struct {
	Monthly Money `json:"monthly"` // the VMs, at the present count
	// Min and Max are the VMs at the autoscaler's bounds. Without an autoscaler, both equal Monthly.
	Min   Money `json:"minMonthly"`
	Max   Money `json:"maxMonthly"`
	Disks Money `json:"diskMonthly"` // the managed OS disks, at the present count
}

func (b Bill) Plus(other Bill) Bill {
	return Bill{b.Monthly.Plus(other.Monthly), b.Min.Plus(other.Min), b.Max.Plus(other.Max), b.Disks.Plus(other.Disks)}
}

// Total is the VMs and their disks.
func (b Bill) Total() Money { return b.Monthly.Plus(b.Disks) }

// Known reports whether every figure is.
func (b Bill) Known() bool { return b.Total().Known && b.Min.Known && b.Max.Known }

// Varies reports whether the autoscaler can change the bill.
func (b Bill) Varies() bool { return b.Min != b.Monthly || b.Max != b.Monthly }

// Cost is what a plan does to the bill. The zero value knows nothing.
type Cost struct {
	PriceTerms
	// From and To are the pool's VMs for a month, before and after the change.
	From Money `json:"from"`
	To   Money `json:"to"`
	// OneOff is the extra VMs that exist only while the change runs: OverlapHourly, for the plan's estimate.
	OneOff        Money `json:"oneOff"`
	OverlapHourly Money `json:"overlapHourly"`
	Before        Bill  `json:"before"`
	After         Bill  `json:"after"`
	// Reason says why a figure is unknown.
	Reason string `json:"unknownBecause,omitempty"`
	// Fix says how to get the prices that could not be read.
	Fix string `json:"-"`
	// Loading is set in an interim plan while the prices are still awaited.
	Loading bool `json:"-"`
}
