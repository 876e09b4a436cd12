package kube

import (
	"os"
	"reflect"
	"testing"

	"akspool/ops"
)

func TestRecordedMetricsAreRead(t *testing.T) {
	for file, want := range map[string]ops.UsageSample{
		"node-metrics.json": {"minikube": {MilliCPU: 488, Memory: 732212 << 10}},
		"pod-metrics.json":  {"kube-system/kube-scheduler-minikube": {MilliCPU: 10, Memory: 22244 << 10}},
	} {
		item, err := os.ReadFile("../../../shared/recorded/more/" + file)
		if err != nil {
			t.Skip("the recordings of metrics-server are not beside the repository")
		}
		if got, err := decodeUsage([]byte(`{"items":[` + string(item) + `]}`)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, %v", file, got, err)
		}
	}
}
