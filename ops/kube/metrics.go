package kube

import (
	"context"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// measured is a NodeMetrics, which has its own usage, or a PodMetrics, whose containers have it. k8s.io/metrics would add a
// module for these few fields.
// https://kubernetes.io/docs/reference/external-api/metrics.v1beta1/
type measured struct {
	Metadata   metav1.ObjectMeta   `json:"metadata"`
	Usage      corev1.ResourceList `json:"usage"`
	Containers []measured          `json:"containers"`
}

// NodeUsage is metrics-server's latest sample of every node.
func (c *Conn) NodeUsage(ctx context.Context) (ops.UsageSample, error) {
	return c.usage(ctx, nodeMetrics)
}

// PodUsage is metrics-server's latest sample of every pod.
func (c *Conn) PodUsage(ctx context.Context) (ops.UsageSample, error) {
	return c.usage(ctx, podMetrics)
}

func (c *Conn) usage(ctx context.Context, of resource) (ops.UsageSample, error) {
	body, err := c.listJSON(ctx, of, "list the metrics of "+of.name)
	switch {
	case apierrors.IsNotFound(err):
		return nil, errs.Errorf(errs.NotFound, "the cluster has no metrics-server")
	case apierrors.IsServiceUnavailable(err):
		return nil, errs.Errorf(errs.Transient, "metrics-server does not answer").WithFix("Check its pods in kube-system.")
	case err != nil:
		return nil, err
	}
	return decodeUsage(body)
}

func decodeUsage(body []byte) (ops.UsageSample, error) {
	var list struct {
		Items []measured `json:"items"`
	}
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, errs.Errorf(errs.Remote, "cannot read metrics-server's reply: %s", txt.Readable(err.Error()))
	}
	sample := ops.UsageSample{}
	for _, item := range list.Items {
		var use ops.Resources
		for _, part := range append(item.Containers, item) {
			use.MilliCPU += part.Usage.Cpu().MilliValue()
			use.Memory += part.Usage.Memory().Value()
		}
		if use.Memory > 0 { // whatever runs has a working set, so anything else was not measured
			sample[strings.TrimPrefix(item.Metadata.Namespace+"/"+item.Metadata.Name, "/")] = use
		}
	}
	return sample, nil
}
