package ops

import (
	"slices"
	"strings"
	"time"

	"akspool/ops/props"
	"akspool/ops/seq"
)

// Plan is the preview of a change. Nothing is written that it does not show.
type Plan struct {
	Change           Change       `json:"request"`
	Title            string       `json:"title"`
	SubscriptionName string       `json:"subscriptionName"`
	Author           string       `json:"author,omitempty"` // who made the plan
	MadeAt           time.Time    `json:"madeAt,omitzero"`
	Diffs            []props.Diff `json:"changes"`
	Steps            []Step       `json:"steps"`  // none, and no blocker: nothing to do
	Impact           []Impact     `json:"impact"` // the workloads that have to move, worst first
	Findings         []Finding    `json:"findings"`
	Cost             Cost         `json:"cost"`
	Passed           []Check      `json:"passed"`
	Figures          []Figure     `json:"figures,omitempty"` // of the checks that do not block
	Pending          []Check      `json:"-"`                 // still waiting for their data
	Before           Footprint    `json:"before"`
	Peak             Footprint    `json:"peak"`
	After            Footprint    `json:"after"`
	Notes            []string     `json:"notes,omitempty"`
	WayBack          *Offer       `json:"wayBack,omitempty"`
	// Offers are better ways to make the same change.
	Offers []Offer `json:"offers,omitempty"`
	// TypeToConfirm is the name that the operator must type, if a key is not enough.
	TypeToConfirm string `json:"-"`

	// LeaseWait comes before the first step, if the last runner has died.
	LeaseWait Duration `json:"-"`
	// RunElsewhere says who is running the pool's rotation, if anybody seems to be.
	RunElsewhere string `json:"-"`
	// ImpactUnknown is set if pods have to move and Kubernetes was not read, so that Impact is empty.
	ImpactUnknown bool `json:"impactUnknown,omitempty"`
	// NoPodToMove is set if the nodes that the steps empty are known to have no pod that would be evicted.
	NoPodToMove bool `json:"-"`
	// Reimage says which nodes Azure drains and reimages, if any.
	Reimage Reimage `json:"reimages,omitempty"`

	// Claims let a rollout judge the limits that its pools share.
	Claims []LimitClaim `json:"-"`
	// Idle are the consents that name an object for which this change needs none.
	Idle Consents `json:"-"`

	Location string  `json:"-"` // the cluster's region
	From     *Pool   `json:"-"` // the pool that the plan was made from; nil for a new one
	To       *Pool   `json:"-"` // the pool as it will be; nil if deleted
	Intent   *Intent `json:"-"` // set if the change is run from a pool's tags
	// NewestNode is when the pool's newest node was created, if the change replaces, removes or names nodes.
	NewestNode time.Time `json:"-"`
}

// Footprint is the size of the pools that a change touches.
type Footprint struct {
	Nodes     int     `json:"nodes"`
	VCPUs     int     `json:"vcpus"`
	MemoryGiB float64 `json:"memoryGiB"`
	SizeKnown bool    `json:"sizeKnown"` // false: only Nodes is valid
}

// LimitClaim is what a change takes from a quota or a subnet.
type LimitClaim struct {
	Check      Check
	Key        string // the same in every plan that draws on this limit
	Name, Unit string
	// Used and Limit are as they were read, if Known.
	Used, Limit int
	Known       bool
	// Peak and End are the use beyond the present one. End is negative if the change gives some back.
	Peak, End int
}

// Figure is a sentence with numbers that a check has worked out, such as the quota that stays free.
type Figure struct {
	Check   Check  `json:"check"`
	Message string `json:"message"`
}

type Severity string

const (
	Blocker Severity = "blocker"
	Warning Severity = "warning"
	Unknown Severity = "unknown"
)

// Finding is a problem that a check reports. It names the object and gives the figures.
type Finding struct {
	Check    Check    `json:"check"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`
	// Objects are all that it is about: workloads and bare pods as namespace/name, nodes, or else the pool.
	Objects []string `json:"objects"`
	// Accept are the consents that it asks for and does not have yet. A warning asks for those that the run may need.
	Accept Consents `json:"accept,omitempty"`
	// Instead are the consents to a harsher way past it, which it does not ask for.
	Instead Consents `json:"-"`
	// Overridable means that those consents override the blocker, which then stays in the plan as an Accepted warning.
	Overridable bool    `json:"overridable,omitempty"`
	Accepted    bool    `json:"accepted,omitempty"`
	Offers      []Offer `json:"offers,omitempty"`
	// OfLogin marks a right that the login lacks, and that another may have.
	OfLogin bool `json:"-"`
	// Momentary marks one that holds only now, and that a saved plan leaves out.
	Momentary bool `json:"-"`
}

// ForAnyLogin is the plan as it is saved. Whoever applies it plans again with their own rights, so those that this login
// lacks are only warnings.
func (p Plan) ForAnyLogin() Plan {
	p.Findings = slices.Clone(p.Findings)
	for i, f := range p.Findings {
		if f.OfLogin && f.Severity == Blocker {
			p.Findings[i] = Finding{Check: f.Check, Severity: Warning, Message: f.Message, Objects: f.Objects,
				Fix: "That is the login that made the plan. The rights of whoever applies it are checked then."}
		}
	}
	return p
}

func (p Plan) Blockers() []Finding {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(f Finding) bool { return f.Severity != Blocker })
}

func (p Plan) MissingConsents() Consents {
	var missing Consents
	for _, f := range p.Blockers() {
		missing = append(missing, f.Accept...)
	}
	return missing.With()
}

// Answered returns the objects of the findings to which a consent of this kind applies.
func (p Plan) Answered(check Check) []string {
	var objects []string
	for _, f := range p.Findings {
		answers := f.Check == check || check == CheckBypassBudget && f.Check == CheckBudget
		if answers && (f.Accepted || len(f.Accept) > 0) {
			objects = append(objects, f.Objects...)
		}
	}
	return seq.Distinct(objects)
}

// NamedConsents returns the change's consents, with each bare or hashed one replaced by the objects that it covers now.
func (p Plan) NamedConsents() Consents {
	var named Consents
	for _, consent := range p.Change.Accept {
		check, object := consent.Parts()
		covered := seq.Filter(p.Answered(check), func(answered string) bool { return Consents{consent}.Covers(check, answered) })
		if object != "" && (len(covered) == 0 || !strings.HasPrefix(object, "#")) {
			named = append(named, consent)
		} else {
			named = append(named, seq.Map(covered, check.For)...)
		}
	}
	return named.With()
}

// Estimate is the typical time that the run takes.
func (p Plan) Estimate() Duration {
	return p.LeaseWait + seq.Sum(p.Steps, func(s Step) Duration { return s.Estimate })
}

func (p Plan) Has(kind StepKind) bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Kind == kind })
}

type Reimage string

const (
	ReimageAll Reimage = "all"
	// ReimageRest finishes an upgrade that failed. The pool has its new version already, and some of its nodes do not.
	ReimageRest Reimage = "remaining"
)

// Upgrades reports whether Azure reimages the pool's nodes.
func (p Plan) Upgrades() bool { return p.Reimage != "" }

// Upgraded reports whether a node has been through the plan's upgrade. It cannot tell if the image stays the same.
func (p Plan) Upgraded(n *Node) bool {
	return n.Ready && p.From.IsCurrent(n) == (p.Reimage == ReimageRest)
}
