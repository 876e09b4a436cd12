package ops

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops/seq"
)

// Check names one thing that a plan looks at. It is the word after --accept.
type Check string

// The checks that also govern a running drain.
const (
	CheckBarePod      Check = "bare-pod"         // lose a pod that no controller replaces
	CheckLocalData    Check = "local-data"       // lose the data in emptyDir and ephemeral volumes
	CheckDoNotEvict   Check = "do-not-evict"     // evict pods whose annotation asks not to
	CheckBudget       Check = "budget"           // start although a budget allows no eviction, and wait for it
	CheckBypassBudget Check = "bypass-budget"    // delete pods whose budget refuses their eviction
	CheckPodFit       Check = "pod-fit"          // evict pods that seem to have nowhere to go
	CheckHealthGate   Check = "health-gate"      // continue although a workload does not recover
	CheckDeadNode     Check = "dead-node"        // remove an unreachable node whose pods cannot finish terminating
	CheckUnjoined     Check = "unjoined-machine" // remove a machine that has no node in Kubernetes
	CheckReturningPod Check = "returning-pod"    // leave pods that came back to a drained node, to be deleted with it
	CheckOutsideEdit  Check = "outside-edit"     // delete a pool with a setting that its successor cannot take over
	CheckSystemRename Check = "system-rename"    // let a System pool end under another name
)

// Consent is a value of --accept: CHECK=OBJECT, or a bare CHECK for every object, present or future.
// An object is a workload or a bare pod as NAMESPACE/NAME, a node, or a pool.
type Consent string

// For is the consent for one object. Kubernetes does not check an owner's name, so one that --accept would read as
// more than a name is given as its hash.
func (c Check) For(object string) Consent {
	if strings.ContainsAny(object, ", =") {
		object = hash(strings.ToLower(object))
	}
	return Consent(string(c) + "=" + object)
}

func hash(object string) string {
	sum := sha256.Sum256([]byte(object))
	return fmt.Sprintf("#%x", sum[:5])
}

// ForAll is the bare consent. akspool accepts it, but never suggests it.
func (c Check) ForAll() Consent { return Consent(c) }

// Parts are the check and the object. The object of a bare consent is empty.
func (c Consent) Parts() (Check, string) {
	check, object, _ := strings.Cut(string(c), "=")
	return Check(check), object
}

// hashed stands for the consent in a pool's tags, which have too little room for names.
func (c Consent) hashed() Consent {
	check, object := c.Parts()
	if object == "" || strings.HasPrefix(object, "#") {
		return c
	}
	return check.For(hash(object))
}

// Consents are what the operator has agreed to.
type Consents []Consent

// Covers reports whether the operator has agreed to this harm to this object.
func (c Consents) Covers(check Check, object string) bool {
	if !c.Mentions(check) {
		return false
	}
	named := check.For(strings.ToLower(object))
	return c.CoversAll(check) || slices.Contains(c, named) || slices.Contains(c, named.hashed())
}

// CoversAll reports whether the consent is the bare one.
func (c Consents) CoversAll(check Check) bool { return slices.Contains(c, check.ForAll()) }

// Mentions reports whether there is a consent of this kind for any object.
func (c Consents) Mentions(check Check) bool {
	return slices.ContainsFunc(c, func(given Consent) bool {
		kind, _ := given.Parts()
		return kind == check
	})
}

// With adds consents, sorted and without repeats.
func (c Consents) With(more ...Consent) Consents {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(c, more))))
}

// Stored are the consents as a pool's tags hold them.
func (c Consents) Stored() Consents {
	return seq.Distinct(seq.Map(c, Consent.hashed))
}

// Flags are the consents as they are typed.
func (c Consents) Flags() string {
	flags := seq.Map(c, func(given Consent) string { return "--accept " + shellescape.Quote(string(given)) })
	return strings.Join(flags, " ")
}

// CheckScratch lists the emptyDir volumes that are discarded without consent.
const CheckScratch Check = "scratch-volumes"
