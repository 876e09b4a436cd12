package kube

import (
	"context"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"akspool/ops/errs"
)

// verifyCluster checks that the operator's kubeconfig leads to this cluster. Names can be anything and a tunnel hides
// the address, so it reads the resource group in a node's provider ID, which belongs to one cluster only.
func (c *client) verifyCluster(ctx context.Context, s *session) error {
	var sample corev1.NodeList
	err := s.request(http.MethodGet, nodes).Param("labelSelector", poolLabel).Param("limit", "20").Do(ctx).Into(&sample)
	if apierrors.IsUnauthorized(err) {
		s.refused.Store(true)
	}
	if err != nil {
		return c.explain("list nodes", err)
	}
	cluster, proven := c.opts.Cluster, false
	const fix = "Name this cluster's context with --context, or leave out --kubeconfig and --context."
	for _, n := range sample.Items {
		subscription, group, ok := machineGroup(n.Spec.ProviderID)
		if ok && (!strings.EqualFold(subscription, cluster.ID.Subscription) || !strings.EqualFold(group, cluster.NodeGroup)) {
			return errs.Errorf(errs.Refused, "context %q leads to another cluster: its nodes are in resource group %q of subscription %q, and those of %s in %q of %q",
				c.source.context, group, subscription, cluster.ID.Name, cluster.NodeGroup, cluster.ID.Subscription).WithFix(fix)
		}
		proven = proven || ok
	}
	if !proven {
		return errs.Errorf(errs.Refused, "context %q has no AKS node to prove that it leads to cluster %s", c.source.context, cluster.ID.Name).WithFix(fix)
	}
	return nil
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
