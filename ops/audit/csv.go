package audit

import (
	"encoding/csv"
	"strings"

	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// CSV writes a row for each entry. The two dates come last. They are akspool's own, and a spreadsheet may read them as dates.
func (s Summary) CSV(silenced bool) string {
	rows := [][]string{{
		"severity", "rule", "subscription", "resourceGroup", "cluster", "pool", "summary", "message", "fix", "command", "source", "silenced",
		"deadline", "datesChecked",
	}}
	for _, f := range s.Entries(silenced) {
		var command string
		if len(f.Offers) > 0 {
			command = f.Offers[0].Change.Command()
		}
		texts := []string{f.Grade(), f.Rule, f.Cluster.Subscription, f.Cluster.Group, f.Cluster.Name, f.Pool, f.Brief, f.Message, f.Fix, command, f.Source, f.Silenced}
		rows = append(rows, append(seq.Map(texts, txt.Cell), f.Deadline, lifecycle.Checked()))
	}
	var out strings.Builder
	_ = csv.NewWriter(&out).WriteAll(rows) // a Builder does not fail
	return out.String()
}
