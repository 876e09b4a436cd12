package ops

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// ShutdownTaint is set by the cloud controller on a node that is not Ready once Azure reports its VM as stopped or deallocated.
// https://github.com/kubernetes-sigs/cloud-provider-azure/issues/4428
const ShutdownTaint = "node.cloudprovider.kubernetes.io/shutdown"

// ScheduledRun matches the suffix that a CronJob adds to each Job's name: the minutes since 1970. It is removed,
// because a consent for one Job would not cover the next.
var ScheduledRun = regexp.MustCompile(`-(2[6-9]|3\d)\d{6}$`)

// IsAddOnBudget reports whether a budget is one that every cluster has. Those are known even if they lack AKS's labels.
func IsAddOnBudget(namespace, name string) bool {
	return namespace == metav1.NamespaceSystem && slices.Contains([]string{"coredns", "konnectivity-agent", "metrics-server"}, strings.TrimSuffix(name, "-pdb"))
}

// HasFailingContainer goes by the reasons that the kubelet gives for a container that it cannot run, such as ImagePullBackOff.
func HasFailingContainer(p *corev1.Pod) bool {
	return slices.ContainsFunc(slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
		waiting := ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{}).Reason
		return c.RestartCount > 1 && !c.Ready || strings.HasSuffix(waiting, "BackOff") || strings.Contains(waiting, "Err") || waiting == "InvalidImageName"
	})
}
