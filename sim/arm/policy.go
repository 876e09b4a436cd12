package arm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// Policy is an assignment of Azure Policy, in every subscription, that denies VM sizes.
type Policy struct {
	Name       string   `yaml:"name"`
	Definition string   `yaml:"definition"` // default denied-sizes
	Sizes      []string `yaml:"sizes"`
	// OnScaleSets has the rule match the scale set that AKS makes, and not the pool.
	OnScaleSets  bool `yaml:"onScaleSets"`
	DoNotEnforce bool `yaml:"doNotEnforce"`
}

const (
	poolResource     = "Microsoft.ContainerService/managedClusters/agentPools"
	scaleSetResource = "Microsoft.Compute/virtualMachineScaleSets"
)

func init() {
	serveRoutes(
		route{"GET " + atSubscription + "/providers/microsoft.authorization/policyassignments", "Microsoft.Authorization/policyAssignments/read", limit{}, (*Azure).listAssignments},
		route{"POST " + atGroup + "/providers/microsoft.policyinsights/checkpolicyrestrictions", "Microsoft.PolicyInsights/checkPolicyRestrictions/read", limit{}, (*Azure).checkRestrictions},
	)
}

func (p Policy) id(r *request) string {
	return "/subscriptions/" + r.subscription() + "/providers/Microsoft.Authorization/policyAssignments/" + p.Name
}

func (p Policy) definition() string { return cmp.Or(p.Definition, "denied-sizes") }

func (p Policy) ids(r *request) object {
	return object{"policyAssignmentId": encode(p.id(r)), "policyDefinitionId": encode("/providers/Microsoft.Authorization/policyDefinitions/" + p.definition())}
}

func (p Policy) denies(size string) bool {
	return slices.ContainsFunc(p.Sizes, func(denied string) bool { return strings.EqualFold(denied, size) })
}

// https://learn.microsoft.com/rest/api/policy/policy-assignments/list
func (a *Azure) listAssignments(r *request) (reply, *refusal) {
	var items []json.RawMessage
	for _, p := range a.settings.Policies {
		properties := object{"displayName": encode(p.Name), "enforcementMode": encode(either(p.DoNotEnforce, "DoNotEnforce", "Default"))}
		items = append(items, object{"id": encode(p.id(r)), "name": encode(p.Name), "properties": properties.json()}.json())
	}
	return listReply(items), nil
}

// checkRestrictions also reports assignments that are not enforced, as nothing says that Azure leaves them out.
// https://learn.microsoft.com/rest/api/policyinsights/policy-restrictions/check-at-resource-group-scope
func (a *Azure) checkRestrictions(r *request) (reply, *refusal) {
	var body struct {
		ResourceDetails struct {
			ResourceContent struct {
				Type       string
				SKU        struct{ Name string }
				Properties struct{ VMSize string }
			}
		}
	}
	if err := json.Unmarshal(r.body, &body); err != nil {
		return reply{}, badRequest("InvalidRequestContent", "The request content could not be read: %v.", err).byARM()
	}
	content := body.ResourceDetails.ResourceContent
	var evaluations []json.RawMessage
	for _, p := range a.settings.Policies {
		if content.Type == either(p.OnScaleSets, scaleSetResource, poolResource) && p.denies(either(p.OnScaleSets, content.SKU.Name, content.Properties.VMSize)) {
			expression := object{"path": encode(either(p.OnScaleSets, "sku.name", "properties.vmSize")), "operator": encode("In"), "targetValue": encode(p.Sizes)}
			evaluations = append(evaluations, object{
				"policyInfo": p.ids(r).json(), "evaluationResult": encode("NonCompliant"), "effectDetails": object{"policyEffect": encode("Deny")}.json(),
				"evaluationDetails": object{"evaluatedExpressions": array([]json.RawMessage{expression.json()})}.json(),
			}.json())
		}
	}
	return reply{body: object{"fieldRestrictions": array(nil), "contentEvaluationResult": object{"policyEvaluations": array(evaluations)}.json()}.json()}, nil
}

// checkPolicies denies the PUT of a pool: https://learn.microsoft.com/azure/governance/policy/concepts/effect-deny
func (a *Azure) checkPolicies(r *request, sent poolSpec) *refusal {
	for _, p := range a.settings.Policies {
		if p.denies(sent.VMSize) && !p.DoNotEnforce {
			info := p.ids(r)
			set(info, "policyAssignmentDisplayName", p.Name)
			set(info, "policyDefinitionDisplayName", p.definition())
			denial := refuse(http.StatusForbidden, "RequestDisallowedByPolicy", "Resource '%s' was disallowed by policy. See error details for policy resource IDs.", r.PathValue("pool"))
			denial.additionalInfo = array([]json.RawMessage{object{"type": encode("PolicyViolation"), "info": info.json()}.json()})
			return denial.byARM()
		}
	}
	return nil
}
