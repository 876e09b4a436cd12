// Package cli is akspool's command line: the operations of the terminal UI as subcommands.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"akspool/config"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ui"
	"akspool/ui/theme"
)

// Host is everything that the command line needs from its environment.
type Host struct {
	Version  string
	In       io.Reader
	Out, Err io.Writer
	// Interactive says that In is a terminal, where somebody can answer.
	Interactive bool
	Getenv      func(string) string

	Clouds    []string
	Open      func(config.Config, *slog.Logger) (*engine.Engine, error)
	Simulator Simulator
}

// app is one call of the program.
type app struct {
	Host
	out, err *printer
	format   string
	global   *pflag.FlagSet
	log      logFile
	answers  *bufio.Scanner

	rehearsing rehearsing
}

// Run carries out a command line and returns the exit code. When ctx ends, an operation pauses at a safe step.
func Run(ctx context.Context, host Host, args []string) int {
	a := &app{Host: host, out: newPrinter(host.Out, host.Getenv), err: newPrinter(host.Err, host.Getenv), format: "table"}
	defer a.log.close()
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // cobra reads nil as os.Args
	command, err := root.ExecuteContextC(ctx)
	// EPIPE is not an error: a reader such as head has closed the pipe.
	if flushed := a.out.flush(); err == nil && flushed != nil && !errors.Is(flushed, syscall.EPIPE) {
		err = errs.Errorf(errs.Remote, "the output could not be written: %v", flushed)
	}
	if err == nil {
		return exitDone
	}
	failure, known := errors.AsType[*errs.Error](err)
	if !known {
		failure = usageError(command, err)
	}
	a.report(failure)
	return exitCode(failure)
}

type runE = func(*cobra.Command, []string) error

// action converts a command's errors to errs.Error. Any other error is then a usage error from cobra.
func action(do func(ctx context.Context, args []string) error) runE {
	return func(command *cobra.Command, args []string) error {
		switch err := do(command.Context(), args); {
		case err == nil:
			return nil
		case errors.Is(err, context.Canceled) && command.Context().Err() != nil && !errs.Is(err, errs.Paused):
			return errs.Errorf(errs.Remote, "interrupted")
		default:
			return errs.From(err)
		}
	}
}

// withEngine is an action that needs the engine.
func (a *app) withEngine(do func(ctx context.Context, e *engine.Engine, args []string) error) runE {
	return action(func(ctx context.Context, args []string) error {
		e, _, err := a.open()
		if err != nil {
			return err
		}
		defer e.Close()
		e.Warn = a.warn
		return do(ctx, e, args)
	})
}

func (a *app) open() (*engine.Engine, config.Config, error) {
	cfg, err := a.configuration()
	if err != nil {
		return nil, cfg, err
	}
	e, err := a.Open(cfg, a.log.in(cfg.StateDir))
	return e, cfg, err
}

func (a *app) configuration() (config.Config, error) {
	given := map[string][]string{}
	a.global.VisitAll(func(flag *pflag.Flag) {
		if list, repeats := flag.Value.(pflag.SliceValue); flag.Changed && repeats {
			given[flag.Name] = list.GetSlice()
		} else if flag.Changed {
			given[flag.Name] = []string{flag.Value.String()}
		}
	})
	var scope string
	for _, name := range []string{"subscription", "kubeconfig", "context", "config"} {
		for _, value := range given[name] {
			scope += " --" + name + " " + shellescape.Quote(value)
		}
	}
	a.out.scope, a.err.scope = scope, scope
	cfg, err := config.Load(config.Sources{Getenv: a.Getenv, Flags: given, Clouds: a.Clouds, Themes: theme.Names, CheckKeys: ui.CheckKeys})
	cfg.ReadOnly = cfg.ReadOnly || a.rehearsing.on()
	return cfg, err
}

func (a *app) json() bool { return a.format == "json" }

const (
	exitDone = iota
	exitFailed
	exitInvalid
	exitRefused
	exitPaused
)

func exitCode(err *errs.Error) int {
	switch err.Kind {
	case errs.Invalid:
		return exitInvalid
	case errs.Refused:
		return exitRefused
	case errs.Paused:
		return exitPaused
	default:
		return exitFailed
	}
}

// report prints an error. Each suggested command gets its own line, so that it can be copied.
func (a *app) report(err *errs.Error) {
	a.err.write(a.err.paint(bad, "akspool: "))
	a.err.line("%s", fullStop(err.Summary()))
	fix := err.Fix
	stopped, _ := errors.AsType[*stoppedRun](err)
	stopped = cmp.Or(stopped, &stoppedRun{})
	if offers := stopped.offers; len(offers) > 0 {
		fix = strings.TrimSuffix(fix, offers[0].Label+" with: "+offers[0].Change.Command())
	}
	if fix = strings.TrimSpace(fix); fix != "" {
		a.err.line("%s", fix)
	}
	if a.err.offers("", stopped.offers); stopped.goOn != "" {
		a.err.command("", stopped.goOnLabel, stopped.goOn)
	}
	_ = a.err.flush() // there is nowhere to report a failure
}

// warn prints a problem that does not stop the command.
func (a *app) warn(text string) {
	a.err.wrapped("", a.err.paint(caution, "warning: "), text)
	_ = a.err.flush() // as above
}
