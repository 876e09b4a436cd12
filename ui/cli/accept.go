package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

func (r *request) acceptFlag() {
	var checks, starts []string
	for _, check := range check.Names() {
		checks, starts = append(checks, string(check)), append(starts, string(check.For("")))
	}
	const usage = "consent to one finding for one object, as `CHECK=NAMESPACE/NAME`; a node or a pool has no namespace; repeatable"
	r.command.Flags().Func("accept", usage, func(text string) error {
		for item := range strings.SplitSeq(strings.ToLower(text), ",") {
			consent, err := parseConsent(strings.TrimSpace(item), checks)
			if err != nil {
				return err
			}
			r.change.Accept = r.change.Accept.With(consent)
		}
		return nil
	})
	complete := cobra.FixedCompletions(starts, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
	_ = r.command.RegisterFlagCompletionFunc("accept", complete) // fails only for an unknown flag
}

// parseConsent refuses an empty object, which in a script is a variable that was never set.
func parseConsent(text string, checks []string) (ops.Consent, error) {
	name, object, named := strings.Cut(text, "=")
	name, object = strings.TrimSpace(name), strings.TrimSpace(object)
	check, parts := ops.Check(name), strings.Split(object, "/")
	switch {
	case !slices.Contains(checks, name):
		fix := "Write each consent as CHECK=NAMESPACE/NAME. The plan lists those that it needs."
		if nearest := txt.Nearest(name, checks); nearest != "" {
			fix = fmt.Sprintf("Did you mean %s=NAMESPACE/NAME?", nearest)
		}
		return "", errs.Errorf(errs.Invalid, "there is no check %q", name).WithFix("%s", fix)
	case !named:
		return check.ForAll(), nil
	case len(parts) > 2 || slices.Contains(parts, "") || strings.ContainsAny(txt.Clean(object), " =\uFFFD"):
		return "", errs.Errorf(errs.Invalid, "%q names no object", text).WithFix("Write %s=NAMESPACE/NAME, or the name of a node or a pool after the =.", name)
	}
	return check.For(object), nil
}
