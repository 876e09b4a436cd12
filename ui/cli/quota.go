package cli

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

type quotaRow struct {
	Subscription     string           `json:"subscription"`
	SubscriptionName string           `json:"subscriptionName"`
	Region           string           `json:"region"`
	Name             string           `json:"name"`
	Label            string           `json:"label"`
	Used             int              `json:"used"`
	Limit            int              `json:"limit"`
	AtMaximum        *int             `json:"atMaximum"`
	NoMoreQuota      bool             `json:"noMoreQuota"`
	Pools            []sizing.PoolUse `json:"pools"`

	remarks string
}

func newQuotaRow(u sizing.QuotaUse) quotaRow {
	return quotaRow{
		Subscription: u.Subscription, SubscriptionName: u.SubscriptionName, Region: u.Region, Name: u.Name, Label: u.Label,
		Used: u.Used, Limit: u.Limit, AtMaximum: ifKnown(u.AtMaximum), NoMoreQuota: u.Series.NoMoreQuota(time.Now()) != "",
		Pools: array(u.Pools), remarks: u.Remarks(time.Now()),
	}
}

// ifKnown turns the -1 of an unknown figure into null.
func ifKnown(n int) *int {
	if n < 0 {
		return nil
	}
	return &n
}

func figure(n *int) string {
	if n == nil {
		return "?"
	}
	return strconv.Itoa(*n)
}

var quotaColumns = []column[quotaRow]{
	{"SUBSCRIPTION", func(r quotaRow) string { return r.SubscriptionName }},
	{"REGION", func(r quotaRow) string { return r.Region }},
	{"QUOTA", func(r quotaRow) string { return r.Name }},
	{"USED", func(r quotaRow) string { return strconv.Itoa(r.Used) }},
	{"AT MAXIMUM", func(r quotaRow) string { return figure(r.AtMaximum) }},
	{"LIMIT", func(r quotaRow) string { return strconv.Itoa(r.Limit) }},
	{"REMARK", func(r quotaRow) string { return r.remarks }},
}

func (a *app) quota() *cobra.Command {
	var unused bool
	command := &cobra.Command{
		Use: "quota [CLUSTER]", Short: "Show the vCPU quota of a cluster's subscription and region, or of the fleet",
		Long: `Show the vCPU quota of a cluster's subscription and region, or of the fleet.

AT MAXIMUM is the use if every autoscaled pool that shares the quota grew to its maximum.
The table leaves out the quotas that nothing uses. JSON always has them.`,
		Example: "  akspool quota\n  akspool quota shop-prod-weu --unused",
		Args:    asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			var unread error
			err := a.eachCluster(ctx, e, optional(args, 0), func(clusters []*ops.Cluster, _ bool) {
				if len(args) > 0 {
					unread = a.printQuota([]sizing.Region{e.QuotasOf(ctx, *clusters[0])}, unused)
				} else {
					unread = a.printQuota(e.Quotas(ctx, clusters), unused)
				}
			})
			if err != nil {
				return err
			}
			return unread
		}),
	}
	command.Flags().BoolVar(&unused, "unused", false, "also list the quotas that nothing uses")
	return command
}

// printQuota fails if some region could not be read, after it has printed the others.
func (a *app) printQuota(regions []sizing.Region, unused bool) error {
	failed := seq.Filter(regions, func(r sizing.Region) bool { return r.Err != nil })
	if len(failed) > 0 && len(failed) == len(regions) {
		return failed[0].Err
	}
	for _, gap := range sizing.Gaps(regions) {
		a.warn(gap)
	}
	uses := slices.DeleteFunc(sizing.Uses(regions), func(u sizing.QuotaUse) bool { return !u.InUse() && !unused && !a.json() })
	list(a, seq.Map(uses, newQuotaRow), "No quotas.", quotaColumns)
	if len(failed) > 0 {
		return errs.Errorf(errs.Remote, "the list is missing %s", txt.Plural(len(failed), "region"))
	}
	return nil
}
