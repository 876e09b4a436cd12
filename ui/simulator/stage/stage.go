// Package stage runs the snapshot of a cluster in the simulator, for a rehearsal.
package stage

import (
	"errors"
	"fmt"
	"testing/fstest"

	"akspool/ops/capture"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rehearsal"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/inmemory"
	"akspool/sim/kubeapi"
	"akspool/sim/link"
)

// stage is a copy of one cluster. Its engine has the simulator's own login, and a transport that has no socket.
type stage struct {
	engine *engine.Engine
	azure  arm.Handle
	kube   *kubeapi.Cluster
	stop   func()
}

// Open loads a snapshot from memory.
func Open(snapshot capture.Copy) (_ rehearsal.Stage, err error) {
	files := fstest.MapFS{}
	for _, f := range snapshot.Files {
		files[f.Name] = &fstest.MapFile{Data: f.Content}
	}
	scenario, err := sim.LoadFS(files, "the snapshot")
	if err != nil {
		return nil, unloadable(err)
	}
	world, err := sim.NewWorld(scenario, sim.Options{}, "https://127.0.0.1:0", []byte{})
	if err != nil {
		return nil, unloadable(err)
	}
	transport, hangUp := inmemory.Start(world)
	s := &stage{stop: func() { hangUp(); world.Close() }}
	s.azure, _ = world.Azure.Cluster("") // a snapshot has one
	kube, err := s.azure.Kubernetes()
	if err == nil {
		s.kube = kube.(*kubeapi.Cluster)
		login := &wire.Login{Authority: world.URL, Tenant: sim.Tenant, ClientID: sim.ClientID, Secret: sim.Secret}
		s.engine, err = wire.New(wire.Settings{ARMEndpoint: world.URL, Login: login, Transport: transport, KubeTransport: transport})
	}
	if err != nil {
		s.stop()
		return nil, unloadable(err)
	}
	return s, nil
}

func unloadable(err error) error {
	return errs.Errorf(errs.Bug, "the simulator cannot run the snapshot of the cluster: %v", err).
		WithFix("That is a fault in akspool. `akspool snapshot --anonymize` saves a copy that you can attach to a report.")
}

func (s *stage) Engine() *engine.Engine { return s.engine }

func (s *stage) Close() {
	s.engine.Close()
	s.stop()
}

func (s *stage) Strike(accident rehearsal.Accident) (string, error) {
	switch accident.Kind {
	case rehearsal.ZoneLost:
		zone, nodes, err := s.azure.LoseZone(accident.Zone)
		return fmt.Sprintf("zone %s was lost, with %s", zone, txt.Plural(nodes, "node")), err
	case rehearsal.SpotEvicted:
		nodes, err := s.azure.EvictSpot()
		return "Azure evicted " + txt.Plural(nodes, "Spot node"), err
	}
	pods, err := s.kube.DoubleLoad()
	if pods == 0 && err == nil {
		err = errors.New("the copy has no Deployment with pods outside kube-system")
	}
	return "the load doubled, by " + txt.Plural(pods, "pod"), err
}

func (s *stage) Footprint() (int, []rehearsal.Quota) {
	f := s.azure.Footprint()
	return f.Machines, seq.Map(f.Quotas, func(q arm.QuotaUse) rehearsal.Quota { return rehearsal.Quota(q) })
}

func (s *stage) Workloads() []rehearsal.Workload {
	moving := seq.Filter(s.kube.Availabilities(), func(a kubeapi.Availability) bool { return a.Kind != "DaemonSet" })
	return seq.Map(moving, func(a kubeapi.Availability) rehearsal.Workload { return rehearsal.Workload(a) })
}

func (s *stage) Harm() []rehearsal.Harm {
	return seq.Map(s.kube.Harms(), func(h link.Harm) rehearsal.Harm {
		return rehearsal.Harm{Time: h.Time, Kind: string(h.Kind), Object: h.Object, Detail: h.Detail}
	})
}
