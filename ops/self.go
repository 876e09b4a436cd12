package ops

import "regexp"

// Self is the pod in which akspool runs, as far as its environment tells. It is zero outside Kubernetes.
type Self struct{ Namespace, Pod, UID, Node string }

// clusterNodeName matches the name of a Linux node, whose eight digits differ from cluster to cluster. A Windows node has none.
// https://learn.microsoft.com/azure/aks/node-access
var clusterNodeName = regexp.MustCompile(`^aks-([a-z0-9]+)-\d{8}-`)

// Pool is the one in the node's name. It is empty unless that name is proof enough of its cluster.
func (s Self) Pool() string {
	if parts := clusterNodeName.FindStringSubmatch(s.Node); parts != nil {
		return parts[1]
	}
	return ""
}

// In finds the pod and its node. Both are nil in another cluster, and the pod is nil if only the node can be told.
// All that is known must agree, as another cluster may have a pod or a node of the same name.
func (s Self) In(k *Kube) (*Pod, *Node) {
	for _, n := range k.Nodes {
		if s.Node != "" && s.Node != n.Name {
			continue
		}
		for _, p := range n.Pods {
			if s.is(p) {
				return p, n
			}
		}
		if s.Pool() != "" && s.UID == "" {
			return nil, n
		}
	}
	return nil, nil
}

func (s Self) is(p *Pod) bool {
	if s.UID != "" {
		return p.UID == s.UID
	}
	return p.Name == s.Pod && (s.Namespace == "" || p.Namespace == s.Namespace)
}
