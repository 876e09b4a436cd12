package screen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
)

const (
	flagPattern    = `\B--[a-z][a-z0-9-]*`
	consentPattern = `--accept (?:'[^']*'|[^\s,;]*[^\s,;.])`
	excludePattern = `--exclude (?:'[^']*'|[^\s/]+/[^\s,;]*[^\s,;.])`
)

var (
	// mention matches whatever may hold a flag. Commands and text in quotes come first, so that their flags are not taken one by one.
	mention = regexp.MustCompile(command.String() + "|`[^`]*`" + `|"[^"]*"|: akspool [a-z].*$|\b(?:az|kubectl) [a-z].*?(?:[.;] |$)|` +
		consentPattern + `(?: ` + consentPattern + `)*|` + excludePattern + `(?: ` + excludePattern + `)*|see --export terraform|--kubeconfig (?:and|or) --context|` + flagPattern + `(?:=[a-z]+| ""| \w+(?:[.,]\w+)*%?)?`)
	// quotation matches what Azure or Kubernetes said: all that comes before the code and the IDs of an Azure error, and the
	// rest of a sentence after a word that introduces an error.
	quotation = regexp.MustCompile(`(?s)^.* \((?:(?:[A-Z][a-z]+){2,}|(?:\w+, )?(?:operation|request) [^()]+)\)|` +
		`(?:\b(?:read|searched|removed|unknown|failed|answer|trusted|said|says|reports|reported)|\bcannot [^:.]*): .*?(?:\. |$)`)
)

// startFlags are given when akspool starts, so no key or row stands for them.
var startFlags = map[string]string{
	"--kubeconfig":               "a route in config.yaml",
	"--kubeconfig or --context":  "a kubeconfig or a context when you start akspool",
	"--kubeconfig and --context": "the kubeconfig and the context when you start akspool",
	"--read-only":                "the setting readOnly",
	"--subscription":             "the setting subscriptions",
}

// rolloutFlags are the rows of a rollout's form, and what the UI asks in place of the other flags of a rollout.
var rolloutFlags = map[string]string{
	"--select": "the filter", "--to-series": `"VM series"`, "--wave": "the wave", "--max-parallel": `"Parallel clusters"`,
	"--wave-soak": `"Wave soak"`, "--approve-waves": `"Next wave"`, "--window": `"Window"`, "--maintenance-window": `"Maintenance window"`,
	"--approve": "the approval of wave", "--confirm": "the typed name", "--only": "the cluster", "--max-wait": "the longest wait",
}

// Reword puts a message from package ops, which is written for the command line, in the UI's terms. A flag becomes the row
// of a form, and a command becomes its key. Other programs' commands, and those that the UI has no key for, stay as they are,
// and so do the flags in a quotation.
func (c *Context) Reword(text string) string {
	if !strings.Contains(text, "--") && !strings.Contains(text, "akspool ") {
		return text
	}
	var out strings.Builder
	done, quotations := 0, quotation.FindAllStringIndex(text, -1)
	for _, at := range mention.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		if strings.HasPrefix(found, "--") && slices.ContainsFunc(quotations, func(q []int) bool { return q[0] <= at[0] && at[0] < q[1] }) {
			continue
		}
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
	case command.FindString(found) == found:
		return c.commandsInWords(found)
	case found == "see --export terraform":
		return "press " + c.KeyOf("export-terraform") + " on the plan to see it as Terraform"
	case !strings.HasPrefix(found, "--"):
		return found
	case strings.HasPrefix(found, "--accept "):
		return consentsInWords(strings.Split(strings.ReplaceAll(" "+found, "'", ""), " --accept ")[1:])
	case strings.HasPrefix(found, "--exclude"):
		words := "the key " + c.KeyOf("leave-out")
		if strings.Contains(found, "/") { // the screen shows which pools are meant
			return words
		}
		return words + strings.TrimPrefix(found, "--exclude")
	case found == "--out" || strings.HasPrefix(found, "--out "):
		return "the key " + c.KeyOf("save") + strings.TrimPrefix(strings.TrimPrefix(found, "--out"), " FILE")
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
	return cmp.Or(startFlags[flag], rolloutFlags[flag], flag) + found[len(flag):]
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
