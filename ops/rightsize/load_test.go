package rightsize_test

import (
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/rightsize"
)

func smallWorld() *world {
	w := &world{}
	w.addSize("D4s_v5", 4, 16, 8, 0.2)
	w.addSize("D16s_v5", 16, 64, 32, 0.8)
	w.addPool("D16s_v5", 4)
	return w
}

func TestPodsWithoutRequestsTakeWhatTheyUse(t *testing.T) {
	w, use := smallWorld(), ops.UsageSample{}
	w.addWorkload("web", 6, ops.Resources{}, plain)
	for _, p := range w.pods {
		use[p.String()] = ops.Resources{MilliCPU: 1500, Memory: 100 * mib}
	}
	set := w.facts()
	facts.PodUsage.Put(set, "", ops.ReadingOf(use, nil))
	a := search(t, set, rightsize.Request{})
	if o := a.Options[0]; o.Size != "Standard_D4s_v5" || o.Count != 4 || !strings.Contains(strings.Join(a.Notes, " "), "6 pods of shop/web, so the present use stands in") {
		t.Errorf("two pods fit on a node, and the advice is %s, with the notes %q", o.Command, a.Notes)
	}
}

func TestPodsThatEveryNodeRunsTakeRoomOnEachNewOne(t *testing.T) {
	w := smallWorld()
	w.addWorkload("web", 6, ops.Resources{MilliCPU: 1000, Memory: 100 * mib}, plain)
	for _, n := range w.kube.Nodes {
		bind(&ops.Pod{Namespace: "kube-system", Name: "static", Mirror: true, PodShape: &ops.PodShape{Requests: ops.Resources{MilliCPU: 1000}}}, n, n.Name)
	}
	if o := search(t, w.facts(), rightsize.Request{}).Options[0]; o.Size != "Standard_D4s_v5" || o.Count != 4 {
		t.Errorf("two pods fit beside the static one, and the advice is %s", o.Command)
	}
}

func TestASizeWithoutAPriceIsNotTakenForFree(t *testing.T) {
	w := smallWorld()
	w.addWorkload("web", 2, ops.Resources{MilliCPU: 100, Memory: 100 * mib}, plain)
	delete(w.hourly, "Standard_D4s_v5")
	if a := search(t, w.facts(), rightsize.Request{}); len(a.Options) != 1 || a.Options[0].Size != "Standard_D16s_v5" {
		t.Errorf("the options are %+v", a.Options)
	}
	w.hourly = map[string]float64{"Standard_D4s_v5": 0.2}
	if a := search(t, w.facts(), rightsize.Request{}); a.Err == nil || !strings.Contains(a.WhyNone, "price of Standard_D16s_v5 is unknown") {
		t.Errorf("without today's price the advice is %+v", a)
	}
}
