package kubeapi

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// addImpliedNodePools adds those that nodes name and, if there is none, the one that AKS creates:
// https://docs.azure.cn/en-us/aks/node-auto-provisioning-node-pools
func (c *Cluster) addImpliedNodePools() {
	add := func(name string) {
		if name != "" && c.get(nodePools, name) == nil {
			implied := blank(nodePools)
			implied.SetName(name)
			c.put(nodePools, implied)
		}
	}
	if len(c.tables[nodePools].objects) == 0 {
		add("default")
	}
	for _, n := range c.outside {
		add(n.pool.NodePool)
	}
}

// publishNodePools adds up the capacity of each NodePool's nodes. One without nodes keeps its manifest's status.
func (c *Cluster) publishNodePools() {
	for name, obj := range c.tables[nodePools].objects {
		total, count := corev1.ResourceList{}, 0
		for _, n := range c.outside {
			if n.obj == nil || n.pool.NodePool != name {
				continue
			}
			count++
			for resource, amount := range n.obj.Status.Capacity {
				sum := total[resource]
				sum.Add(amount)
				total[resource] = sum
			}
		}
		if count == 0 {
			continue
		}
		used := map[string]any{"nodes": strconv.Itoa(count)}
		for resource, amount := range total {
			used[string(resource)] = amount.String()
		}
		next := obj.(*unstructured.Unstructured).DeepCopy()
		next.Object["status"] = map[string]any{"resources": used}
		c.put(nodePools, next)
	}
}
