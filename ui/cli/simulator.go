package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"akspool/config"
	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rehearsal"
	"akspool/ui"
	"akspool/ui/tour"
)

// Simulator is the built-in stand-in for Azure. A scenario is an incident's name, a folder, or "" for the demo clusters.
type Simulator struct {
	Incidents []ui.Scenario
	DemoSpeed float64
	// Serve starts it for other programs, with its files in dir.
	Serve func(scenario string, speed float64, dir string) (url string, stop func(), err error)
	// Demo starts it with an engine that can reach nothing else.
	Demo       func(scenario string, speed float64, cfg config.Config, log *slog.Logger) (e *engine.Engine, stop func(), err error)
	Rehearsals rehearsal.Simulator
}

// maxSpeed is well above the speed at which the clock outruns the requests.
const maxSpeed = 100_000

func (a *app) simulatorFlags(command *cobra.Command, scenario *string, speed *float64) {
	var names []string
	for _, incident := range a.Simulator.Incidents {
		names = append(names, incident.Name)
		command.Long += fmt.Sprintf("\n  %-20s %s", incident.Name, incident.Summary)
	}
	command.Flags().StringVar(scenario, "scenario", "", "an incident's `NAME`, or a scenario's folder")
	_ = command.RegisterFlagCompletionFunc("scenario", cobra.FixedCompletions(names, cobra.ShellCompDirectiveDefault)) // just declared
	usage := fmt.Sprintf("run the simulator's clock `N` times faster than real time (default %g)", *speed)
	parsedFlag(command.Flags(), speed, func(text string) (float64, error) {
		if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 && n <= maxSpeed {
			return n, nil
		}
		return 0, fmt.Errorf("%q is not a number above 0 and up to %d", text, maxSpeed)
	}, "speed", usage)
}

func (a *app) demo() *cobra.Command {
	scenario, speed, touring := "", a.Simulator.DemoSpeed, false
	command := &cobra.Command{
		Use: "demo", Short: "Open the terminal UI on the built-in simulator",
		Long: `Open the terminal UI on the built-in simulator. It needs no account and no network, and keeps only a log.

Incidents:`,
		Example: `  akspool demo
  akspool demo --tour
  akspool demo --speed 60`,
		Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(ctx context.Context, _ []string) error {
			cfg, err := a.configuration()
			for err == nil {
				if touring {
					err = a.showTour(ctx, cfg)
				} else {
					err = a.showDemo(ctx, cfg, scenario, speed, false)
				}
				next, switches := errors.AsType[*ui.SwitchScenario](err)
				if !switches {
					break
				}
				scenario, touring, err = next.Name, false, nil
			}
			return err
		}),
	}
	command.Flags().BoolVar(&touring, "tour", false, "play by itself for three minutes, with captions; any key takes over")
	command.Args = cobra.MatchAll(asInUse, func(*cobra.Command, []string) error {
		for _, flag := range []string{"scenario", "speed"} {
			if touring && command.Flags().Changed(flag) {
				return errs.Errorf(errs.Invalid, "--tour and --%s cannot be used together, because the tour sets its own %[1]s", flag).WithFix("Leave one of them out.")
			}
		}
		return nil
	})
	a.simulatorFlags(command, &scenario, &speed)
	return command
}

func (a *app) showTour(ctx context.Context, cfg config.Config) error {
	if cfg.ReadOnly {
		return errs.Errorf(errs.Invalid, "the tour changes simulated pools, so it cannot play in read-only mode").
			WithFix("Run `akspool demo --tour --read-only=false`. The demo cannot reach your clusters.")
	}
	cfg.Drain, cfg.Presets, cfg.Prices = ops.DrainOptions{}, nil, config.Prices{} // they would change the forms, the plans and their pace
	return a.showDemo(ctx, cfg, tour.Scenario, tour.Speed, true)
}

func (a *app) showDemo(ctx context.Context, cfg config.Config, scenario string, speed float64, touring bool) error {
	options := a.uiOptions(cfg)
	options.Demo, options.Tour, options.Scenario, options.Scenarios = true, touring, scenario, a.Simulator.Incidents
	options.Log = options.Log.With("demo", true)
	e, stop, err := a.Simulator.Demo(scenario, speed, cfg, options.Log)
	if err != nil {
		return err
	}
	defer stop()
	if err := a.needTerminal(); err != nil {
		return err
	}
	return ui.Run(ctx, e, options)
}

func (a *app) sim() *cobra.Command {
	scenario, speed, dir := "", 1.0, ""
	command := &cobra.Command{
		Use: "sim", Short: "Serve the simulator to other programs",
		Long: `Serve the simulator on a free loopback port, until SIGINT or SIGTERM. Once ready it writes into --dir:

  env                  shell exports that point akspool at the simulator
  requests.jsonl       a line for each request
  harm.jsonl           a line for each harm done to a workload

Incidents:`,
		Example: `  akspool sim --dir /tmp/sim --speed 60 &
  until [ -f /tmp/sim/env ]; do sleep 0.1; done; . /tmp/sim/env
  akspool clusters`,
		Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(ctx context.Context, _ []string) error {
			url, stop, err := a.Simulator.Serve(scenario, speed, dir)
			if err != nil {
				return err
			}
			defer stop()
			if env := filepath.Join(dir, "env"); a.json() {
				a.out.jsonLine(map[string]string{"url": url, "env": env})
			} else {
				a.out.line("The simulator listens on %s. To use it:", url)
				a.out.line("  . %s", shellescape.Quote(env))
			}
			_ = a.out.flush() // the env file says the same
			<-ctx.Done()
			return nil
		}),
	}
	command.Flags().StringVar(&dir, "dir", "", "the `FOLDER` for env and the logs")
	command.Args = cobra.MatchAll(asInUse, func(*cobra.Command, []string) error {
		if dir == "" {
			return errors.New("sim needs --dir")
		}
		return nil
	})
	a.simulatorFlags(command, &scenario, &speed)
	return command
}
