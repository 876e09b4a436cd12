package cli

import (
	"context"
	"fmt"
	"runtime"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"akspool/config"
	"akspool/ops/doctor"
	"akspool/ops/engine"
	"akspool/ops/errs"
)

func (a *app) doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor [CLUSTER]", Short: "Check the login and its permissions, and show what will not work",
		Long: `Check the login, the subscriptions, the permissions in Azure and in each cluster, and whether its API
can be reached. Nothing is changed. The exit code is 1 if a check failed, and 0 if only some features are unavailable.`,
		Example: `  akspool doctor
  akspool doctor shop-prod-weu`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			probes, err := e.Doctor(ctx, optional(args, 0))
			if err != nil {
				return err
			}
			if a.json() {
				a.out.json(array(probes))
			} else {
				a.out.probes(probes)
			}
			for _, probe := range probes {
				if probe.Health == doctor.Broken {
					return errs.Errorf(errs.Remote, "the check of %s failed", probe.Subject)
				}
			}
			return nil
		}),
	}
}

var healthStyles = map[doctor.Health]lipgloss.Style{doctor.Healthy: good, doctor.Limited: caution, doctor.Broken: bad, doctor.Unproven: strong}

func (p *printer) probes(probes []doctor.Probe) {
	for i, probe := range probes {
		if i == 0 || probe.Subject != probes[i-1].Subject {
			p.write(p.paint(strong, probe.Subject), "\n")
		}
		p.wrapped("  ", p.paint(healthStyles[probe.Health], fmt.Sprintf("%-9s", probe.Health)), probe.Check+": "+probe.Detail)
		if probe.Costs != "" {
			p.wrapped(underLabel, "Effect: ", probe.Costs)
		}
		if probe.Fix != "" {
			p.wrapped(underLabel, "Fix: ", probe.Fix)
		}
	}
}

var settingColumns = []column[config.Setting]{
	{"SETTING", func(s config.Setting) string { return s.Key }},
	{"VALUE", func(s config.Setting) string { return s.Value }},
	{"FROM", func(s config.Setting) string { return s.Source }},
}

func (a *app) config() *cobra.Command {
	return &cobra.Command{
		Use: "config", Short: "Show the configuration in effect, and where each value came from",
		Example: `  akspool config
  akspool config --config team.yaml -o json`,
		Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(context.Context, []string) error {
			cfg, err := a.configuration()
			if err == nil {
				list(a, cfg.Settings, "", settingColumns)
			}
			return err
		}),
	}
}

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  akspool version",
		Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(*cobra.Command, []string) {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if a.json() {
				a.out.json(map[string]string{"version": a.Version, "go": runtime.Version(), "platform": platform})
			} else {
				a.out.line("akspool %s (%s, %s)", a.Version, runtime.Version(), platform)
			}
		},
	}
}
