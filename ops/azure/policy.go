package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func init() { provide(facts.PolicyDenials, (*Client).PolicyDenials) }

// draftResource is as much of a resource as is known before it is created.
type draftResource struct {
	Type       string          `json:"type"`
	Name       string          `json:"name,omitempty"`
	Location   string          `json:"location,omitempty"`
	SKU        draftSKU        `json:"sku,omitzero"`
	Properties json.RawMessage `json:"properties,omitempty"`
}

type draftSKU struct {
	Name string `json:"name"`
}

type resourceDetails struct {
	Content    draftResource `json:"resourceContent"`
	APIVersion string        `json:"apiVersion"`
	Scope      ops.Scope     `json:"scope"`
}

// PolicyDenials asks Azure Policy about a new pool, and about the size of the scale set that AKS would make for it.
func (c *Client) PolicyDenials(ctx context.Context, r facts.Request) ([]ops.Policy, error) {
	id, pool := r.Cluster.ID, facts.PolicyPool(r)
	enforced, err := c.enforcedAssignments(ctx, id)
	if len(enforced) == 0 {
		return nil, err
	}
	evaluations, err := c.evaluatePolicy(ctx, id.GroupScope(id.Group), resourceDetails{
		draftResource{Type: "Microsoft.ContainerService/managedClusters/agentPools", Name: pool.Name, Properties: json.RawMessage(pool.Spec)},
		props.APIVersion, ops.Scope(id.String()),
	})
	if group := id.GroupScope(r.Cluster.NodeGroup); err == nil && r.Cluster.NodeGroup != "" && pool.Type != ops.VirtualMachines {
		var ofScaleSet []gjson.Result
		ofScaleSet, err = c.evaluatePolicy(ctx, group, resourceDetails{
			draftResource{Type: "Microsoft.Compute/virtualMachineScaleSets", Location: r.Cluster.Location, SKU: draftSKU{pool.Size}}, "2024-07-01", group,
		})
		// AKS fills in the rest of the scale set, so a rule on anything else would be a false alarm.
		evaluations = append(evaluations, seq.Filter(ofScaleSet, func(e gjson.Result) bool {
			return e.Get(`evaluationDetails.evaluatedExpressions.#(path=="sku.name")`).Exists()
		})...)
	}
	var denials []ops.Policy
	for _, e := range evaluations {
		assignment, isEnforced := enforced[strings.ToLower(e.Get("policyInfo.policyAssignmentId").Str)]
		denies := e.Get("evaluationResult").Str == "NonCompliant" && strings.EqualFold(cmp.Or(e.Get("effectDetails.policyEffect").Str, "Deny"), "Deny")
		if isEnforced && denies {
			denials = append(denials, ops.Policy{Assignment: assignment, Definition: policyName(e.Get("policyInfo"), "policyDefinitionReferenceId", "policyDefinitionId")})
		}
	}
	if len(denials) > 0 {
		return denials, nil
	}
	return nil, err
}

// enforcedAssignments are display names by lower-case ID. The list includes the assignments of management groups and resource groups.
// https://learn.microsoft.com/rest/api/policy/policy-assignments/list
func (c *Client) enforcedAssignments(ctx context.Context, id ops.ClusterID) (map[string]string, error) {
	items, err := c.list(ctx, string(id.SubscriptionScope())+"/providers/Microsoft.Authorization/policyAssignments", "2023-04-01", "")
	names := map[string]string{}
	for _, item := range items {
		if !strings.EqualFold(item.Get("properties.enforcementMode").Str, "DoNotEnforce") {
			names[strings.ToLower(item.Get("id").Str)] = policyName(item, "properties.displayName", "id")
		}
	}
	return names, err
}

// evaluatePolicy is a POST that only reads.
// https://learn.microsoft.com/rest/api/policyinsights/policy-restrictions/check-at-resource-group-scope
func (c *Client) evaluatePolicy(ctx context.Context, group ops.Scope, details resourceDetails) ([]gjson.Result, error) {
	address := c.address(string(group)+"/providers/Microsoft.PolicyInsights/checkPolicyRestrictions", "2024-10-01", "")
	doc, err := object(c.send(ctx, http.MethodPost, address, map[string]resourceDetails{"resourceDetails": details}))
	return doc.Get("contentEvaluationResult.policyEvaluations").Array(), err
}

// policyName is the first of the members that is set. An ID is cut down to its name.
func policyName(doc gjson.Result, members ...string) string {
	name := cmp.Or(seq.Map(members, func(member string) string { return doc.Get(member).Str })...)
	if strings.HasPrefix(name, "/") {
		name = path.Base(name)
	}
	return txt.Readable(name)
}

// namePolicies replaces the identifiers in a denial, which are too long to show, with the policies' names.
// https://learn.microsoft.com/azure/azure-resource-manager/troubleshooting/error-policy-requestdisallowedbypolicy
func namePolicies(e *errs.Error, doc gjson.Result, message string) {
	var policies []ops.Policy
	for _, extra := range doc.Get("@dig:additionalInfo|@flatten").Array() {
		info := extra.Get("info")
		policies = append(policies, ops.Policy{
			Assignment: policyName(info, "policyAssignmentDisplayName", "policyAssignmentName", "policyAssignmentId"),
			Definition: policyName(info, "policyDefinitionDisplayName", "policyDefinitionName", "policyDefinitionId"),
		})
	}
	policies = slices.DeleteFunc(policies, func(p ops.Policy) bool { return p.Assignment == "" })
	message, identifiers, _ := strings.Cut(message, " Policy identifiers: '")
	if len(policies) == 0 {
		// AKS quotes Compute's denial inside a message of its own.
		if strings.HasPrefix(identifiers, `[{\"`) {
			identifiers = strings.ReplaceAll(identifiers, `\"`, `"`)
		}
		for _, item := range gjson.Parse(identifiers).Get(`#(policyAssignment)#`).Array() {
			policies = append(policies, ops.Policy{
				Assignment: policyName(item, "policyAssignment.name", "policyAssignment.id"),
				Definition: policyName(item, "policyDefinition.name", "policyDefinition.id"),
			})
		}
	}
	if len(policies) > 0 {
		names := seq.Distinct(seq.Map(policies, ops.Policy.String))
		e.Message = strings.TrimRight(txt.Readable(message), ". ") + ". The denial comes from " + txt.Enumerate(names, 3)
	}
}
