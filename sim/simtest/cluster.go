package simtest

import (
	"testing"

	"github.com/tidwall/gjson"

	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi"
)

// Cluster reaches into one cluster behind the product's back. Its own methods fail the test on an error;
// those of Handle return it.
type Cluster struct {
	arm.Handle
	t testing.TB
}

// Cluster finds a cluster by name or GROUP/NAME.
func (w *World) Cluster(reference string) Cluster {
	w.t.Helper()
	h, found := w.Azure.Cluster(reference)
	if !found {
		w.t.Fatalf("the world has no cluster %q", reference)
	}
	return Cluster{h, w.t}
}

func (w *World) Main() Cluster { return w.Cluster("") }

// Kube is the cluster's Kubernetes side.
func (c Cluster) Kube() *kubeapi.Cluster {
	c.t.Helper()
	kube, err := c.Kubernetes()
	c.must(err)
	return kube.(*kubeapi.Cluster)
}

// Pool is a pool's properties. It does not exist if the pool does not.
func (c Cluster) Pool(name string) gjson.Result { return gjson.Parse(c.Properties(name)) }

// Change starts a colleague's write: it creates the pool, or lays the properties over all that it has.
func (c Cluster) Change(pool string, properties estate.Props) {
	c.t.Helper()
	c.must(c.Put(pool, properties.JSON()))
}

func (c Cluster) Apply(objects string) {
	c.t.Helper()
	c.must(c.Kube().Apply(objects))
}

func (c Cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
