package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops/engine"
	"akspool/ops/timeline"
)

var timelineColumns = []column[timeline.Entry]{
	{"TIME", func(e timeline.Entry) string { return e.At.Local().Format(time.DateTime) }},
	{"SOURCE", func(e timeline.Entry) string { return e.Source }},
	{"WHO", func(e timeline.Entry) string { return e.Who }},
	{"RESULT", func(e timeline.Entry) string { return e.Result }},
	{"TOOK", timeline.Entry.Took},
	{"WHAT", func(e timeline.Entry) string { return strings.TrimSuffix(e.What+" ("+e.Detail+")", " ()") }},
}

func (a *app) timeline() *cobra.Command {
	period := timeline.DefaultPeriod
	command := &cobra.Command{
		Use: "timeline CLUSTER POOL", Short: "Show who changed a pool, and when",
		Long: `Show who changed a pool, and when, newest first.

The timeline joins Azure's activity log for the pool, its scale set and its cluster, the autoscaler's events, and
the history of this computer. POOL may have been deleted. A source that cannot be read is named in a warning,
and under "unread" in JSON.`,
		Example: `  akspool timeline shop-prod-weu apps
  akspool timeline shop-prod-weu apps --since 7d -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(completePools),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, err := e.FindToLook(ctx, args[0])
			if err != nil {
				return err
			}
			t, err := e.Timeline(ctx, cluster, args[1], period, nil)
			if err != nil {
				return err
			}
			for _, unread := range t.Unread {
				a.warn(fullStop(unread.String()))
			}
			if a.json() {
				a.out.json(t)
				return nil
			}
			a.err.wrapped("", "", fmt.Sprintf("From %s to %s. %s", t.From.Local().Format(time.DateTime), t.To.Local().Format(time.DateTime+" MST"), timeline.Limits))
			_ = a.err.flush() // the message is optional
			list(a, t.Entries, "The sources that were read have no entry in this period.", timelineColumns)
			return nil
		}),
	}
	parsedFlag(command.Flags(), &period, parsePeriod, "since", "look back this `DURATION`, such as 2h or 7d (default 24h)")
	return command
}

func parsePeriod(text string) (time.Duration, error) {
	period, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 8)
		period = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || period < time.Minute || period > timeline.LongestPeriod {
		return 0, fmt.Errorf("%q is not a duration from 1m to 89d, such as 2h or 7d", text)
	}
	return period, nil
}
