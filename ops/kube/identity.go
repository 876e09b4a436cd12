package kube

import (
	"context"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"akspool/ops"
	"akspool/ops/errs"
)

// firstSample is small because the first node nearly always settles it.
const firstSample = 20

// verifyCluster checks that the operator's kubeconfig leads to this cluster. Names can be anything and a tunnel hides
// the address, so it looks for a node in the node resource group, which belongs to one cluster only. Nodes elsewhere prove
// nothing, and auto-provisioned ones have no pool label, so it reads on until it finds one.
func (c *client) verifyCluster(ctx context.Context, s *session) error {
	cluster := c.opts.Cluster
	refusal := errs.Errorf(errs.Refused, "context %q has no AKS node to prove that it leads to cluster %s", c.source.context, cluster.ID.Name)
	for limit, next := firstSample, ""; ; limit = pageSize {
		var page corev1.NodeList
		err := selection{resource: nodes}.get(s, "limit", strconv.Itoa(limit), "continue", next).Do(ctx).Into(&page)
		if apierrors.IsUnauthorized(err) {
			s.refused.Store(true)
		}
		if err != nil {
			return c.explain("list nodes", err)
		}
		for _, n := range page.Items {
			switch subscription, group, ok := machineGroup(n.Spec.ProviderID); {
			case ok && strings.EqualFold(subscription, cluster.ID.Subscription) && strings.EqualFold(group, cluster.NodeGroup):
				return nil
			case ok && n.Labels[poolLabel] != ops.HostedPool:
				refusal = errs.Errorf(errs.Refused, "context %q leads to another cluster: its nodes are in resource group %q of subscription %q, and those of %s in %q of %q",
					c.source.context, group, subscription, cluster.ID.Name, cluster.NodeGroup, cluster.ID.Subscription)
			}
		}
		if next = page.Continue; next == "" {
			return refusal.WithFix("Name this cluster's context, or %s.", c.opts.Route.Undo())
		}
	}
}

// machineGroup reads azure:///subscriptions/ID/resourceGroups/NAME/providers/...
func machineGroup(providerID string) (subscription, group string, ok bool) {
	path, ok := strings.CutPrefix(providerID, "azure:///")
	parts := strings.Split(path, "/")
	if !ok || len(parts) < 4 {
		return "", "", false
	}
	return parts[1], parts[3], true
}
