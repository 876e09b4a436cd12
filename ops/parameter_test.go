package ops_test

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
)

func TestAChangeIsWrittenAsItsCommand(t *testing.T) {
	for want, change := range map[string]ops.Change{
		"scale rg/shop apps --node-count 0 --autoscaler-off":  {Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 0)}, Route: ops.AutoscalerOff},
		"autoscale rg/shop apps --min-count 2 --max-count 10": {Kind: ops.SetAutoscaler, Pool: "apps", Edits: ops.Autoscaler{On: true, Min: 2, Max: 10}.Edits()},
		"autoscale rg/shop apps --off":                        {Kind: ops.SetAutoscaler, Pool: "apps", Edits: ops.Autoscaler{}.Edits()},
		"add rg/shop NAME --like apps --node-vm-size SIZE":    {Kind: ops.Add, Like: "apps"},
		"upgrade rg/shop apps --node-image-only":              {Kind: ops.Upgrade, Pool: "apps"},
		"drain rg/shop n1 n2 --accept bare-pod":               {Kind: ops.DrainNodes, Pool: "apps", Nodes: []string{"n1", "n2"}, Accept: ops.Consents{ops.CheckBarePod.ForAll()}},
		"rotation resume rg/shop apps --drain-timeout 1h":     {Kind: ops.Resume, Pool: "apps", Drain: ops.DrainOptions{Timeout: ops.Duration(time.Hour)}},
		`update rg/shop apps --node-taints '' --tags 'a=$(b) c'`: {
			Kind: ops.Update, Pool: "apps", Edits: props.Edits{props.Set(props.Tags, map[string]string{"a": "$(b) c"}), props.Set(props.Taints, []string(nil))},
		},
	} {
		change.Cluster = ops.ClusterID{Subscription: "1", Group: "rg", Name: "shop"}
		if got := change.Command(); got != "akspool "+want {
			t.Errorf("got %s, want akspool %s", got, want)
		}
	}
}
