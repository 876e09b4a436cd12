package cli

import "github.com/spf13/cobra"

func (a *app) timeline() *cobra.Command {
	return &cobra.Command{Use: "timeline CLUSTER POOL", Hidden: true}
}
