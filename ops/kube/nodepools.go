package kube

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// nodePool is the part of a karpenter.sh/v1 NodePool that decides whether it can make a node for a pod.
type nodePool struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Limits   corev1.ResourceList `json:"limits"`
		Template struct {
			Metadata metav1.ObjectMeta `json:"metadata"`
			Spec     struct {
				Taints       []corev1.Taint                   `json:"taints"`
				Requirements []corev1.NodeSelectorRequirement `json:"requirements"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
	Status struct {
		Resources corev1.ResourceList `json:"resources"`
	} `json:"status"`
}

// NodePools are those of node auto-provisioning.
func (c *Conn) NodePools(ctx context.Context) ([]ops.NodePool, error) {
	body, err := c.listJSON(ctx, nodePools, "list nodepools")
	if err != nil {
		return nil, err
	}
	var list struct {
		Items []nodePool `json:"items"`
	}
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, errs.Errorf(errs.Remote, "cannot read the NodePools: %s", txt.Readable(err.Error()))
	}
	return seq.Map(list.Items, func(p nodePool) ops.NodePool {
		template := p.Spec.Template
		return ops.NodePool{
			Name: txt.Clean(p.Metadata.Name), Limits: p.Spec.Limits, Used: p.Status.Resources, Labels: template.Metadata.Labels, Taints: template.Spec.Taints,
			Requirements: seq.Map(template.Spec.Requirements, func(r corev1.NodeSelectorRequirement) string { return r.Key }),
		}
	}), nil
}
