package azure

import (
	"context"
	"path"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

func init() {
	provide(facts.Roles, func(c *Client, ctx context.Context, r facts.Request) (ops.AzureRoles, error) {
		return c.roles(ctx, r.Key)
	})
}

// https://learn.microsoft.com/rest/api/authorization/permissions/list-for-resource
func (c *Client) roles(ctx context.Context, scope string) (ops.AzureRoles, error) {
	if !path.IsAbs(scope) || path.Clean(scope) != scope {
		return nil, errs.Errorf(errs.Invalid, "%q is not a resource ID", scope)
	}
	items, err := c.list(ctx, scope+"/providers/Microsoft.Authorization/permissions", "2022-04-01", "")
	if err == nil && len(items) == 0 { // reading the list takes a right, so it cannot be complete
		err = errs.Errorf(errs.Remote, "Azure lists no role for this login")
	}
	return seq.Map(items, func(item gjson.Result) ops.AzureRole {
		return ops.AzureRole{Actions: seq.Map(item.Get("actions").Array(), text), NotActions: seq.Map(item.Get("notActions").Array(), text)}
	}), err
}

// MissingActions lists those of the actions that the login may not do on the cluster.
func (c *Client) MissingActions(ctx context.Context, id ops.ClusterID, actions []string) ([]string, error) {
	roles, err := c.roles(ctx, id.String())
	if err != nil {
		return nil, err
	}
	return seq.Filter(actions, func(action string) bool { return !roles.Allow(action) }), nil
}
