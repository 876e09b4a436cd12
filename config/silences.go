package config

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"akspool/ops/audit"
	"akspool/ops/errs"
)

// silence is an entry of audit.silence, as the file has it.
type silence struct {
	Rule     text `yaml:"rule"`
	Clusters text `yaml:"clusters"`
	Pool     text `yaml:"pool"`
	Reason   text `yaml:"reason"`
	Until    text `yaml:"until"`
}

func (l *loader) readSilences() error {
	for i, entry := range l.file.Audit.Silence {
		var s audit.Silence
		var clusters []string
		place, written := l.at(entry.Line), entry.Value
		err := l.readEntry("audit.silence", []setting{
			{key: "rule", inFile: written.Rule, parse: one(&s.Rule, auditRule)},
			{key: "clusters", inFile: written.Clusters, parse: list(&clusters, pattern)},
			{key: "pool", inFile: written.Pool, parse: one(&s.Pool, poolPattern)},
			{key: "reason", inFile: written.Reason, parse: one(&s.Reason, prose)},
			{key: "until", inFile: written.Until, parse: one(&s.Until, date)},
		})
		lacks := func(what, fix string) error {
			return errs.Errorf(errs.Invalid, "%s: audit.silence: this entry has no %s", place, what).WithFix("%s", fix)
		}
		switch {
		case err != nil:
			return err
		case s.Rule == "":
			return lacks("rule", "Add `rule:` with the name that the audit shows.")
		case len(clusters) == 0:
			return lacks("clusters", "Add `clusters:` with names or patterns, or \"*\" for all.")
		case s.Reason == "":
			return lacks("reason", "Say in `reason:` why the finding is acceptable.")
		}
		for _, s.Cluster = range clusters {
			l.Silences = append(l.Silences, s)
		}
		l.note(fmt.Sprintf("audit.silence.%d", i+1), describeSilence(s, clusters), place)
	}
	return nil
}

func describeSilence(s audit.Silence, clusters []string) string {
	scope := strings.Join(clusters, ", ")
	if s.Pool != "" {
		scope = "pool " + s.Pool + " of " + scope
	}
	if s.Expired(time.Now()) {
		scope += ", expired on " + s.Until
	} else if s.Until != "" {
		scope += " until " + s.Until
	}
	return s.Rule + " in " + scope + ": " + s.Reason
}

func auditRule(name string) (string, error) {
	name = strings.ToLower(name)
	_, err := audit.FindRule(name)
	return name, err
}

var poolCharacters = regexp.MustCompile(`^[][a-zA-Z0-9*?^-]+$`)

func poolPattern(text string) (string, error) {
	if _, err := path.Match(text, ""); err != nil || !poolCharacters.MatchString(text) {
		return "", errs.Errorf(errs.Invalid, "%.60q is not a pattern for a pool", text).WithFix("Write one name of letters and digits, with * for any text.")
	}
	return text, nil
}

// prose puts a text that the file spreads over several lines on one.
func prose(text string) (string, error) { return strings.Join(strings.Fields(text), " "), nil }

// date takes only the form that cannot be misread: 01/02/2027 is in January for some and in February for others.
func date(text string) (string, error) {
	day, err := time.Parse("2006-1-2", strings.ReplaceAll(text, "/", "-"))
	if err != nil {
		return "", errs.Errorf(errs.Invalid, "%.60q is not a date", text).WithFix("Write the year, the month and the day, as in 2027-06-30.")
	}
	return day.Format(time.DateOnly), nil
}
