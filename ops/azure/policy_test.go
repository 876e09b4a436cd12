package azure

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/facts"
)

func TestADenialNamesItsPolicyInEveryShape(t *testing.T) {
	quoted := func(text string) string {
		encoded, err := json.Marshal(text)
		must(t, err)
		return string(encoded)
	}
	longID := "/subscriptions/s/" + strings.Repeat("x", 600)
	inMessage := `{"code":"RequestDisallowedByPolicy","message":` + quoted(`Resource 'apps' was disallowed by policy. Policy identifiers: '[{"policyAssignment":{"name":"Small sizes","id":"`+
		longID+`"},"policyDefinition":{"name":"Allowed SKUs","id":"/d"}}]'.`) + `}`
	inInfo := `{"code":"RequestDisallowedByPolicy","message":"Resource 'apps' was disallowed by policy.","additionalInfo":[{"type":"PolicyViolation",
		"info":{"policyAssignmentDisplayName":"Small sizes","policyAssignmentName":"1f","policyDefinitionId":"/providers/policyDefinitions/Allowed SKUs"}}]}`
	for _, body := range []string{
		inMessage, inInfo,
		`{"code":"InvalidTemplateDeployment","message":"It failed.","details":[` + inInfo + `]}`,
		`{"code":"CreateVMSSAgentPoolFailed","message":` + quoted("Compute answered: "+inMessage) + `}`,
	} {
		err := decodeError(gjson.Parse(body))
		if !strings.HasSuffix(err.Message, `the policy assignment "Small sizes" (definition "Allowed SKUs")`) || err.Fix != ops.PolicyFix {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyAnEnforcedDenialOfWhatIsKnownCounts(t *testing.T) {
	const assignments = `{"value":[{"id":"/a/ON","properties":{"displayName":"On"}},{"id":"/a/off","properties":{"enforcementMode":"DoNotEnforce"}}]}`
	for _, c := range []struct {
		assignment, result, effect, path string
		denials                          int
	}{
		{"/a/on", "NonCompliant", "Deny", "sku.name", 1},
		{"/a/off", "NonCompliant", "Deny", "sku.name", 0},
		{"/a/on", "NonCompliant", "Modify", "sku.name", 0},
		{"/a/on", "Error", "Deny", "sku.name", 0},
		{"/a/on", "NonCompliant", "Deny", "tags[owner]", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, _ := play(t, ok(assignments), ok(`{}`), ok(fmt.Sprintf(`{"contentEvaluationResult":{"policyEvaluations":[{"policyInfo":{"policyAssignmentId":%q},
				"evaluationResult":%q,"effectDetails":{"policyEffect":%q},"evaluationDetails":{"evaluatedExpressions":[{"path":%q}]}}]}}`, c.assignment, c.result, c.effect, c.path)))
			denials, err := client.PolicyDenials(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster, NodeGroup: "mc"}, Key: facts.PolicyKey(testPool)})
			if err != nil || len(denials) != c.denials {
				t.Errorf("%+v: got %v, %v", c, denials, err)
			}
		})
	}
}
