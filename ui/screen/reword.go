package screen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/props"
)

const (
	flagPattern    = `\B--[a-z][a-z0-9-]*`
	consentPattern = `--accept (?:'[^']*'|[^\s,;]*[^\s,;.])`
)

var (
	// mention matches whatever may hold a flag. A command comes first, so that its flags are not taken one by one.
	mention = regexp.MustCompile("`[^`]*`" + `|: akspool [a-z].*$|\b(?:az|kubectl) [a-z].*?(?:[.;] |$)|` +
		consentPattern + `(?: ` + consentPattern + `)*|--export terraform|--kubeconfig (?:and|or) --context|` + flagPattern + `(?:=[a-z]+| ""| \w+(?:[.,]\w+)*%?)?`)
	// argument is a flag of a quoted command line, with its value.
	argument = regexp.MustCompile(`(--[a-z][a-z0-9-]*)(?:[ =]('[^']*'|[^\s-]\S*))?`)
)

// startFlags are given when akspool starts, so no key or row stands for them.
var startFlags = map[string]string{
	"--kubeconfig":               "a route in config.yaml",
	"--kubeconfig or --context":  "a kubeconfig or a context when you start akspool",
	"--kubeconfig and --context": "the kubeconfig and the context when you start akspool",
	"--read-only":                "the setting readOnly",
	"--subscription":             "the setting subscriptions",
}

// place is where the UI does what a command does.
type place struct{ command, name, action, where string }

const onPool = "on a pool"

// places are those of the commands that are not operations. A command comes before any that is its prefix.
var places = []place{
	{"why --all", "the fleet's trouble", "trouble", ""},
	{"why", "the diagnosis", "why", onPool},
	{"clusters", "the list of clusters", "", ""},
	{"pools", "the list of pools", "", ""},
	{"rotation list", "the list of pools", "", ""},
	{"nodes", "the list of nodes", "open", onPool},
	{"snapshots", "the list of snapshots", "snapshots", onPool},
	{"history", "the history", "history", ""},
	{"timeline", "the timeline", "timeline", onPool},
	{"quota", "the list of quotas", "quota", onPool},
	{"sizes", "the list of sizes", "sizes", onPool},
}

// Reword puts a message from package ops, which is written for the command line, in the UI's terms. A flag becomes the row
// of a form, and a command becomes its key. Other programs' commands, and those that the UI has no key for, stay as they are.
func (c *Context) Reword(text string) string {
	if !strings.Contains(text, "--") && !strings.Contains(text, "akspool ") {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range mention.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		words := c.reword(found)
		if words != found && (at[0] == 0 || strings.HasSuffix(text[:at[0]], ". ")) {
			words = capital(words)
		}
		out.WriteString(text[done:at[0]] + words)
		done = at[1]
	}
	return out.String() + text[done:]
}

func (c *Context) reword(found string) string {
	switch {
	case strings.HasPrefix(found, "`akspool "):
		return cmp.Or(c.commandInWords(strings.Trim(found, "`")), found)
	case strings.HasPrefix(found, ": akspool "):
		return ": " + cmp.Or(c.commandInWords(found[2:]), found[2:])
	case !strings.HasPrefix(found, "--"):
		return found
	case strings.HasPrefix(found, "--accept "):
		return consentsInWords(strings.Split(strings.ReplaceAll(" "+found, "'", ""), " --accept ")[1:])
	case found == "--export terraform":
		return "the plan as Terraform" + c.keyInWords("export-terraform", "on the plan")
	case startFlags[found] != "":
		return startFlags[found]
	}
	flag, next, _ := strings.Cut(strings.Replace(found, "=", " ", 1), " ")
	p, known := rowOf(flag)
	switch {
	case known && isValue(p, next):
		return rowInWords(p, next)
	case known:
		return rowInWords(p, "") + found[len(flag):]
	}
	return cmp.Or(startFlags[flag], flag) + found[len(flag):]
}

func rowOf(flag string) (ops.Parameter, bool) {
	p, _ := ops.ParameterOf(flag)
	return p, p.Row != ""
}

// isValue tells a flag's value from the next word of the sentence.
func isValue(p ops.Parameter, word string) bool {
	if p.Switch {
		return word == "true" || word == "false"
	}
	return word == `""` || word == "auto" || strings.ContainsAny(word, "0123456789") || p.Field != nil && slices.Contains(p.Field.Choices, word)
}

// rowInWords is a row as its form shows it, such as "Node count: 5".
func rowInWords(p ops.Parameter, value string) string {
	switch toggle := p.Field != nil && p.Field.Kind == props.ToggleField; {
	case value == `""` || value == "''":
		return `an empty "` + p.Row + `"`
	case toggle && value == "false":
		value = "off"
	case toggle:
		value = "on"
	}
	if value = cmp.Or(strings.Trim(value, "'"), p.Choice); value == "" {
		return `"` + p.Row + `"`
	}
	return `"` + p.Row + ": " + value + `"`
}

func consentsInWords(consents []string) string {
	if len(consents) == 1 {
		return "the consent " + consents[0]
	}
	return "the consents " + strings.Join(consents, ", ")
}

// commandInWords is empty if the UI has no place for the command.
func (c *Context) commandInWords(command string) string {
	args := strings.TrimPrefix(command, "akspool ") + " "
	for _, p := range places {
		if strings.HasPrefix(args, p.command+" ") {
			return p.name + c.keyInWords(p.action, p.where)
		}
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(args, "rotation "), " ")
	op := plan.OperationOf(ops.ChangeKind(name))
	if op == nil {
		return ""
	}
	var settings, consents []string
	for _, arg := range argument.FindAllStringSubmatch(args, -1) {
		if p, known := rowOf(arg[1]); known {
			settings = append(settings, rowInWords(p, arg[2]))
		} else if arg[1] == "--accept" {
			consents = append(consents, strings.Trim(arg[2], "'"))
		}
	}
	if len(consents) > 0 {
		settings = append(settings, consentsInWords(consents))
	}
	where := cmp.Or(map[plan.Target]string{plan.Nodes: "on a node", plan.Snapshot: "on a snapshot"}[op.Target], onPool)
	action := cmp.Or(op.Key.Name, name)
	words := action + c.keyInWords(action, where)
	if len(settings) > 0 {
		words += " with " + strings.Join(settings, " and ")
	}
	return words
}

func (c *Context) keyInWords(action, where string) string {
	if key := c.KeyOf(action); key != "" {
		return " (" + strings.TrimSpace("key "+key+" "+where) + ")"
	}
	return ""
}
