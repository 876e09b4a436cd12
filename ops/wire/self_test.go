package wire

import (
	"strings"
	"testing"

	"akspool/ops"
)

func TestSelfIsReadFromTheEnvironment(t *testing.T) {
	const node, inPod = "aks-apps-12345678-vmss000001", "KUBERNETES_SERVICE_HOST=127.0.0.1 POD_NAMESPACE=ci "
	for environment, want := range map[string]ops.Self{
		"HOSTNAME=laptop POD_NAME=job NODE_NAME=built-in":        {},
		"AKSPOOL_NODE_NAME=" + node:                              {Node: node},
		inPod + "HOSTNAME=job":                                   {Namespace: "ci", Pod: "job"},
		inPod + "HOSTNAME=h POD_NAME=job POD_UID=1 NODE_NAME=n":  {Namespace: "ci", Pod: "job", UID: "1", Node: "n"},
		inPod + "HOSTNAME=agent NODE_NAME=agent JENKINS_URL=set": {Namespace: "ci", Pod: "agent"},
		inPod + "HOSTNAME=" + node:                               {Namespace: "ci", Pod: node, Node: node},
	} {
		cleared := "KUBERNETES_SERVICE_HOST= POD_NAME= POD_UID= NODE_NAME= AKSPOOL_NODE_NAME= JENKINS_URL= "
		for setting := range strings.FieldsSeq(cleared + environment) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		if got := self(); got != want {
			t.Errorf("%s: got %+v, want %+v", environment, got, want)
		}
	}
}
