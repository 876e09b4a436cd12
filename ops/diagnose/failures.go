package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
)

// recent is the age up to which a failure is relevant. The autoscaler's backoff lasts up to half as long.
const recent = time.Hour

// signatures map Azure's errors to causes. One error is often quoted in another's message, so both the code and the message
// are searched, and the first match wins.
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/error-codes/
var signatures = []struct {
	cause   string
	pattern *regexp.Regexp
}{
	{NoAddresses, regexp.MustCompile(`(?i)SubnetIsFull|InsufficientSubnetSize|AllocatedOutboundPorts`)},
	{NoCapacity, ops.CapacityError},
	{NoQuota, ops.QuotaError},
	{NotJoined, regexp.MustCompile(`(?i)VMExtension\w*Error|NodesNotReady`)},
	{Throttled, regexp.MustCompile(`(?i)Throttl|TooManyRequests|request limit has been exceeded`)},
}

func classify(text string) string {
	for _, s := range signatures {
		if s.pattern.MatchString(text) {
			return s.cause
		}
	}
	return ""
}

// names reports whether a text or resource ID mentions the pool or its scale set.
func names(text string, p ops.Pool) bool {
	return regexp.MustCompile(ops.MachinePattern(p.Name) + `|/agentPools/` + regexp.QuoteMeta(p.Name) + `\b`).MatchString(text)
}

// failures are the recent errors about a pool, from every source, newest first.
func (c *inquiry) failures(p ops.Pool, group *nodeGroup) []Evidence {
	var found []Evidence
	if err := p.LastError(); err != nil && p.State.Broken() {
		found = append(found, c.fromAzure("pool %s is %s: %s", p.Name, p.State, coded(err.Code, err.Message)))
	}
	if group != nil && group.ScaleUp.Backoff.Code+group.ScaleUp.Backoff.Message != "" {
		found = append(found, c.fromStatus("%s", coded(group.ScaleUp.Backoff.Code, group.ScaleUp.Backoff.Message)))
	}
	for _, e := range c.Events.Value {
		if e.Warning && e.Reason != "FailedScheduling" && c.Now.Sub(e.At) < recent && names(e.Message, p) {
			found = append(found, Evidence{Source: facts.Events.Name, Text: coded(e.Reason, e.Message), At: e.At})
		}
	}
	for _, a := range c.Activity.Value {
		if strings.EqualFold(a.Status, "Failed") && c.Now.Sub(a.At) < recent && names(a.Resource, p) {
			found = append(found, Evidence{Source: facts.Activity.Name, Text: coded(a.Code, a.Message), At: a.At})
		}
	}
	slices.SortStableFunc(found, func(a, b Evidence) int { return b.At.Compare(a.At) })
	return found
}

func coded(code, message string) string {
	const longest = 400 // Azure's messages can list every VM size of a region
	if runes := []rune(message); len(runes) > longest {
		message = string(runes[:longest]) + "…"
	}
	if code == "" || strings.Contains(message, code) {
		return message
	}
	return code + ": " + message
}

// about keeps the newest failure of one cause from each source.
func about(cause string, failures []Evidence) []Evidence {
	var kept []Evidence
	for _, f := range failures {
		if classify(f.Text) == cause && !slices.ContainsFunc(kept, func(k Evidence) bool { return k.Source == f.Source }) {
			kept = append(kept, f)
		}
	}
	return kept
}
