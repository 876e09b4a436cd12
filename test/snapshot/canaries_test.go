package snapshot

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

func TestNoSecretReachesAFileAndNoNameAnAnonymizedOne(t *testing.T) {
	story(t, "canaries", must(sim.Load("testdata/canaries")), func(t *testing.T, w *simtest.World, o *operator.Operator) {
		// A rotation's tags repeat the change and name people and pods, and its annotations name workloads.
		in := ops.Intent{
			ID: "zqrotation", Goal: ops.KeepName, Role: ops.Original, Direction: ops.Forward, Pool: "zqapps", Via: "zqappstmp", By: "zqperson@zqhost", Started: time.Now(),
			From: 3, To: 3, Accept: ops.Consents{ops.CheckBarePod.For("zqspace1/zqbare")}.Stored(),
			Edits: props.Edits{props.Set(props.Tags, map[string]string{"zqtag": "SECRET"}), props.Set(props.Greeting, "SECRET"), props.Set(props.Labels, map[string]string{"zqkey": "zqnew"})},
		}
		pool, _ := o.Cluster().Pool("zqapps")
		if err := w.Main().Put("zqapps", string(props.Edits{in.TagEdit(pool)}.Spec())); err != nil {
			t.Fatal(err)
		}
		w.Main().Apply(`{apiVersion: v1, kind: Node, metadata: {name: zqapps/1, annotations: {akspool/drain:
			'{"v":2,"owner":"zqrotation","extra":"SECRET","found":["zquid"],"workloads":[{"kind":"ZQkind","namespace":"zqspace1","name":"zqowner"}]}'}}}`)
		time.Sleep(10 * time.Minute)

		plain, anonymized := Compare(t, o.Engine, o.Cluster().ID)
		_, hashedPod := in.Accept[0].Parts()
		lacks(t, plain.Copy, `SECRET|5ec2e700|(?i:sim-kube-token|certificate)`)
		lacks(t, anonymized.Copy, `SECRET|5ec2e700|(?i:zq)|5ca1ab1e|7654321|172\.29\.|20.30.40|7\.8\.9|`+hashedPod)
		for _, name := range []string{"zqdb-1", "zqclaim-zqdb-1", "zqperson", "ZQlock", "zqspare", "ZQsnapshot", "zqnodepool", "zqgate", "zqdriver", "zqservice", "zquid", "zqtier", "zqshared", "zqsite", "7.8.9"} {
			if text := textOf(plain.Copy); !strings.Contains(text, name) {
				t.Errorf("the plain copy lacks %s, so the test proves nothing about it", name)
			}
		}
	})
}

func textOf(taken capture.Copy) (text string) {
	for _, f := range taken.Files {
		text += f.Name + "\n" + string(f.Content)
	}
	return text
}

func lacks(t *testing.T, taken capture.Copy, pattern string) {
	t.Helper()
	for _, found := range regexp.MustCompile(`.{0,40}(`+pattern+`).{0,20}`).FindAllString(textOf(taken), 10) {
		t.Errorf("the copy has %s", found)
	}
}
