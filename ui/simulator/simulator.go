// Package simulator connects the demo, the command sim and rehearsals to the built-in simulator. No other product code imports that.
package simulator

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	"akspool/config"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rehearsal"
	"akspool/ops/txt"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/demo"
	"akspool/ui"
	"akspool/ui/cli"
	"akspool/ui/simulator/stage"
)

// New is the simulator as the command line uses it.
func New() cli.Simulator {
	s := cli.Simulator{DemoSpeed: demo.Speed, Serve: serve, Demo: openDemo}
	s.Rehearsals = rehearsal.Simulator{Open: stage.Open, Clock: rehearsal.VirtualTime}
	for _, incident := range demo.Incidents {
		s.Incidents = append(s.Incidents, ui.Scenario{Name: incident.Name, Summary: incident.Summary, Cluster: demo.MainCluster})
	}
	return s
}

// start fails only for what the operator gave it: the scenario or the folder.
func start(name string, opts sim.Options) (server *sim.Server, err error) {
	scenario, err := demo.Load(name)
	if err == nil {
		server, err = sim.Start(scenario, opts)
	}
	if err != nil {
		return nil, errs.Errorf(errs.Invalid, "%v", err)
	}
	return server, nil
}

// note is for what a scenario lacks. Its text may come from a stranger's snapshot.
func note(text string) { fmt.Fprintln(os.Stderr, "Note:", txt.Clean(text)) }

func serve(scenario string, speed float64, dir string) (url string, stop func(), err error) {
	server, err := start(scenario, sim.Options{Speed: speed, Dir: dir, OnNote: note})
	if err != nil {
		return "", nil, err
	}
	return server.URL, server.Close, nil
}

// openDemo takes nothing from the configuration that is about the operator's real clusters.
func openDemo(scenario string, speed float64, cfg config.Config, log *slog.Logger) (*engine.Engine, func(), error) {
	server, err := start(scenario, sim.Options{Speed: speed, OnNote: func(text string) { log.Info(text); note(text) }})
	if err != nil {
		return nil, nil, err
	}
	state, _ := os.MkdirTemp("", "akspool-demo") // without one, the demo keeps no history
	stop := func() {
		server.Close()
		_ = os.RemoveAll(state)
	}
	cfg.Prices.Endpoint = server.URL
	e, err := wire.New(wire.Settings{
		ARMEndpoint: server.URL, Transport: server.Transport(), Prices: cfg.Prices,
		Login: &wire.Login{Authority: server.URL, Tenant: sim.Tenant, ClientID: sim.ClientID, Secret: sim.Secret},
		Engine: engine.Options{
			ReadOnly: cfg.ReadOnly, Drain: cfg.Drain, StateDir: state, Log: log,
			Poll:    max(time.Duration(float64(5*time.Second)/speed), 50*time.Millisecond),
			Refresh: max(time.Duration(float64(10*time.Second)/speed), time.Second),
		},
	})
	if err != nil {
		stop()
		return nil, nil, err
	}
	return e, func() {
		e.Close()
		stop()
	}, nil
}
