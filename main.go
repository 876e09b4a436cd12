// akspool is a terminal UI and command line for the node pools of Azure Kubernetes Service.
package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"golang.org/x/term"

	"akspool/config"
	"akspool/ops/engine"
	"akspool/ops/wire"
	"akspool/ui/cli"
	"akspool/ui/simulator"
)

// version is set by the Makefile.
var version string

func main() {
	if build, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, build.Main.Version)
	}
	os.Exit(cli.Run(untilSignalled(), cli.Host{
		Version: version, In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv,
		Interactive: term.IsTerminal(int(os.Stdin.Fd())),
		Clouds:      wire.Clouds,
		Simulator:   simulator.New(),
		Open: func(cfg config.Config, log *slog.Logger) (*engine.Engine, error) {
			return wire.New(wire.Configured(cfg, log, version))
		},
	}, os.Args[1:]))
}

// untilSignalled ends at the first signal, which pauses a run at a safe step. A second SIGINT or SIGTERM kills, which
// is safe too.
func untilSignalled() context.Context {
	// A broken socket raises SIGPIPE too, so it is the failed write that tells of a closed pipe.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if signal.Ignored(syscall.SIGHUP) { // under nohup
		return ctx
	}
	// It stays caught, as both the shell and the kernel may send it for one closed terminal.
	attached, _ := signal.NotifyContext(ctx, syscall.SIGHUP)
	return attached
}
