package wire

import (
	"cmp"
	"os"
	"strings"

	"akspool/ops"
)

const namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// self reads the variables that a manifest sets from the downward API, and falls back on what every pod has.
func self() ops.Self {
	s := ops.Self{Node: os.Getenv("AKSPOOL_NODE_NAME")}
	if os.Getenv("JENKINS_URL") == "" { // Jenkins puts the name of its agent there
		s.Node = cmp.Or(s.Node, os.Getenv("NODE_NAME"))
	}
	if os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		if s.Pool() == "" {
			return ops.Self{}
		}
		return s
	}
	host, _ := os.Hostname()
	namespace, _ := os.ReadFile(namespaceFile) // a pod need not mount it
	s.Pod, s.UID = cmp.Or(os.Getenv("POD_NAME"), os.Getenv("HOSTNAME"), host), os.Getenv("POD_UID")
	s.Namespace = cmp.Or(os.Getenv("POD_NAMESPACE"), strings.TrimSpace(string(namespace)))
	if onHostNetwork := (ops.Self{Node: s.Pod}); onHostNetwork.Pool() != "" {
		s.Node = cmp.Or(s.Node, onHostNetwork.Node)
	}
	return s
}
