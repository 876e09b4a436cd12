package capture

import (
	"encoding/json"
	"fmt"
	"regexp"

	"akspool/ops/errs"
)

// Gap is a source that could not be read.
type Gap struct {
	Source  string `json:"source"`
	Reason  string `json:"reason"`
	Instead string `json:"instead"` // what the copy does without it
	// Detail is the error in the server's words, with the real names. No file has it.
	Detail string `json:"detail,omitempty"`
}

func (g Gap) String() string {
	return fmt.Sprintf("The snapshot lacks %s, because %s. As a result, %s.", g.Source, g.Reason, g.Instead)
}

// InFull adds the server's words, for the screen.
func (g Gap) InFull() string { return g.String() + " The error was: " + g.Detail + "." }

// MarshalJSON adds the sentence.
func (g Gap) MarshalJSON() ([]byte, error) {
	type members Gap
	return json.Marshal(struct {
		members
		Message string `json:"message"`
	}{members(g), g.String()})
}

// identifier matches an error code or a reason of Kubernetes, which has no room for anything else.
var identifier = regexp.MustCompile(`^[A-Za-z_]{1,63}$`)

// keptIdentifier is empty for any other text.
func keptIdentifier(text string) string { return identifier.FindString(text) }

func reasonOf(err *errs.Error) string {
	reason := "the request failed"
	switch err.Kind {
	case errs.Forbidden:
		reason = "the login may not read that"
	case errs.SignIn:
		reason = "the sign-in was not accepted"
	case errs.NotFound:
		reason = "the server has no such thing"
	case errs.Transient:
		reason = "the server did not answer, or was busy"
	}
	if code := keptIdentifier(err.Code); code != "" {
		reason += " (" + code + ")"
	}
	return reason
}

const forbidden = 403

// fault is a request that the simulator refuses.
type fault struct {
	API     string `json:"api,omitempty"`
	Method  string `json:"method,omitempty"`
	Path    string `json:"path,omitempty"`
	PathEnd string `json:"pathEnd,omitempty"`
	Status  int    `json:"status"`
	Message string `json:"message"`
}

// missed reports whether a read has failed. If so, it notes the gap, and has the copy refuse the same request, so that what is
// unknown stays unknown. The status is always 403, which nobody waits out.
func (c *copier) missed(err *errs.Error, source, instead string, refuse fault) bool {
	if !c.lacks(err, source, instead) {
		return false
	}
	refuse.Status, refuse.Message = forbidden, "the snapshot lacks "+source
	c.scenario.Faults = append(c.scenario.Faults, refuse)
	return true
}

// lacks is missed without the refusal.
func (c *copier) lacks(err *errs.Error, source, instead string) bool {
	if err != nil {
		c.copy.Gaps = append(c.copy.Gaps, Gap{source, reasonOf(err), instead, err.Summary()})
	}
	return err != nil
}
