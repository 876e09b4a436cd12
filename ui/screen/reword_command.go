package screen

import (
	"cmp"
	"regexp"
	"strings"

	"akspool/ops"
	"akspool/ops/plan"
)

var (
	// command matches one or two akspool commands with the words that lead to them, as these decide the grammar.
	command = regexp.MustCompile(`\b(Resume|Continue) with: akspool ([a-z].*)$|` +
		`(?:\b([Uu]se|[Rr]un|[Ss]ee|[Cc]heck|with|by|first:) )?` + quotedCommand + `(?: or ` + quotedCommand + `)?( lists\b)?`)
	// argument is a flag of a command line, with its value.
	argument = regexp.MustCompile(`(--[a-z][a-z0-9-]*)(?:[ =]('[^']*'|[^\s-]\S*))?`)
)

const (
	quotedCommand = "`akspool ([^`]*)`"
	onPool        = " on the pool"
)

// place is the screen that shows what a command prints. Those that the breadcrumbs lead to have no action.
type place struct{ command, name, action, where string }

// places are those of the commands that are not operations. A command comes before any that is its prefix.
var places = []place{
	{"why --all", "the fleet's diagnosis", "trouble", ""},
	{"why", "the diagnosis", "why", onPool},
	{"rollout", "the rollouts", "rollout", " in a list of pools"},
	{"apply", "the saved plan", "open-plan", ""},
	{"status", "the saved plan", "open-plan", ""},
	{"audit", "the audit", "audit", ""},
	{"clusters", "the list of clusters", "", ""},
	{"pools", "the list of pools", "", ""},
	{"rotation list", "the list of pools", "", ""},
	{"nodes", "the list of nodes", "open", onPool},
	{"snapshots", "the list of snapshots", "snapshots", onPool},
	{"snapshot", "the cluster's snapshot", "save-snapshot", " on the cluster"},
	{"history", "the history", "history", ""},
	{"undo", "the history", "history", ""},
	{"timeline", "the timeline", "timeline", onPool},
	{"quota", "the list of quotas", "quota", onPool},
	{"rightsize", "the cheaper layouts", "rightsize", onPool},
	{"cost", "the list of costs", "cost", onPool},
	{"sizes", "the list of sizes", "sizes", onPool},
}

// gesture is how the UI does what a command does.
type gesture struct {
	press    string // such as "s on the pool"; empty if no key leads to the screen
	purpose  string // such as "scale it"
	screen   string // empty for an operation
	settings string // such as `, with "Node count: 5"`
}

func (g gesture) order() string {
	if g.press == "" {
		return "see " + g.screen
	}
	return "press " + g.press + " to " + g.purpose + g.settings
}

func (g gesture) means() string {
	if g.press == "" {
		return "in " + g.screen
	}
	return "by pressing " + g.press + g.settings
}

func (g gesture) subject() string {
	switch {
	case g.screen == "" && g.settings != "":
		return "pressing " + g.press + g.settings + ","
	case g.screen == "":
		return "pressing " + g.press
	case g.press == "":
		return g.screen
	}
	return g.screen + " (press " + g.press + ")"
}

// commandsInWords rewords a match of command. It keeps one that the UI has no key for.
func (c *Context) commandsInWords(found string) string {
	parts := command.FindStringSubmatch(found)
	goOn, lead := strings.ToLower(parts[1]), parts[3]
	var phrases []string
	for _, args := range []string{parts[2], parts[4], parts[5]} {
		if args == "" {
			continue
		}
		g, known := c.gestureOf(args)
		if !known {
			return found
		}
		switch g.purpose = cmp.Or(goOn, g.purpose); {
		case lead == "with" || lead == "by":
			phrases = append(phrases, g.means())
		case lead == "" && goOn == "":
			phrases = append(phrases, g.subject())
		default:
			phrases = append(phrases, g.order())
		}
	}
	words := strings.Join(phrases, ", or ") + strings.Replace(parts[6], "lists", "shows", 1)
	switch {
	case goOn != "":
		return Sentence(words)
	case lead == "first:":
		return lead + " " + words
	case found == capital(found) && found[0] != '`':
		return capital(words)
	}
	return words
}

func (c *Context) gestureOf(args string) (g gesture, known bool) {
	for _, p := range places {
		if strings.HasPrefix(args+" ", p.command+" ") {
			if p.action != "" {
				g.press = c.KeyOf(p.action) + p.where
			}
			g.purpose, g.screen = "see "+p.name, p.name
			return g, true
		}
	}
	words := strings.Fields(strings.TrimPrefix(args, "rotation "))
	if len(words) == 0 {
		return g, false
	}
	op := plan.OperationOf(ops.ChangeKind(words[0]))
	if op == nil {
		return g, false
	}
	var settings, consents []string
	action, replace := cmp.Or(op.Key.Name, words[0]), false
	for _, arg := range argument.FindAllStringSubmatch(args, -1) {
		switch p, known := rowOf(arg[1]); {
		case p.Flag == ops.ReplaceFlag.Flag:
			action, replace = "replace", true
		case known:
			settings = append(settings, rowInWords(p, arg[2]))
		case arg[1] == "--accept":
			consents = append(consents, strings.Trim(arg[2], "'"))
		}
	}
	if len(consents) > 0 {
		settings = append(settings, consentsInWords(consents))
	}
	if len(settings) > 0 {
		g.settings = ", with " + strings.Join(settings, " and ")
	}
	where := cmp.Or(map[plan.Target]string{plan.Nodes: " on the node", plan.Snapshot: " on the snapshot", plan.NewPool: " in the list of pools"}[op.Target], onPool)
	if op.Kind == ops.Delete && len(words) > 2 { // it is often not the pool that the message is about
		where = " on pool " + words[2]
	}
	g.press, g.purpose = c.KeyOf(action)+where, purposeOf(op, replace)
	return g, true
}

// purposeOf makes an operation's title, which expects a name to follow, stand alone.
func purposeOf(op *plan.Operation, replace bool) string {
	title := strings.ToLower(op.TitleFor(replace))
	verb, _, _ := strings.Cut(title, " ")
	switch whole := strings.TrimSuffix(strings.TrimSuffix(title, " of"), " on"); {
	case whole != title || op.Target == plan.UnfinishedRotation:
		return whole
	case op.Target == plan.NewPool:
		return verb + " a pool"
	}
	return verb + " it"
}
