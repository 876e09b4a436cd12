package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/txt"
)

// Diagnosis says why pools do not grow.
type Diagnosis struct {
	Cluster ops.ClusterID
	Pool    string // empty for the whole cluster
	Node    string // set if it is about one node
	At      time.Time
	Causes  []Cause // the root cause first
	// Elsewhere are the faults of the rest of the cluster, in a diagnosis of one pool or node.
	Elsewhere []Cause
	Gaps      []Gap
	Pending   []string // sources that have not answered yet
}

// Cause is one reason, with its evidence and its fix.
type Cause struct {
	ID       string      `json:"cause"`
	Pool     string      `json:"pool,omitempty"`
	Nodes    []string    `json:"nodes,omitempty"`
	Severity ops.Level   `json:"severity"` // Healthy for what is merely in progress
	Brief    string      `json:"brief"`    // a few words, for a table
	Summary  string      `json:"summary"`
	Evidence []Evidence  `json:"evidence"`
	Effects  []string    `json:"effects,omitempty"`
	Fix      string      `json:"fix"`
	Offers   []ops.Offer `json:"offers,omitempty"` // the fixes that akspool can make, the best first
	Runner   string      `json:"runner,omitempty"` // who holds the Lease of the rotation that this is about

	leads bool // nothing else can be fixed until this is, whether or not pods are Pending
}

type Evidence struct {
	Source string    `json:"source"`
	Text   string    `json:"text"`
	At     time.Time `json:"time"`
}

type Gap struct{ Source, Reason string }

// Markdown writes the diagnosis for an incident channel.
func (d Diagnosis) Markdown() string {
	var out strings.Builder
	subject := "cluster " + d.Cluster.Short()
	if d.Pool != "" {
		subject = "pool " + d.Pool + " of " + subject
	}
	fmt.Fprintf(&out, "# Diagnosis of %s\n\nMade at %s.\n", markdownText(subject), d.At.UTC().Format(time.DateTime+" UTC"))
	if len(d.Causes) == 0 {
		out.WriteString("\nNo cause found.\n")
	}
	for i, cause := range d.Causes {
		cause.writeMarkdown(&out, i+1, d.At)
	}
	gaps := slices.Clone(d.Gaps)
	for _, source := range d.Pending {
		gaps = append(gaps, Gap{Source: source, Reason: "no answer yet"})
	}
	if len(gaps) > 0 {
		out.WriteString("\n## Not checked\n\n")
	}
	for _, gap := range gaps {
		fmt.Fprintf(&out, "- **%s**: %s\n", markdownText(gap.Source), markdownText(gap.Reason))
	}
	return out.String()
}

func (c Cause) writeMarkdown(out *strings.Builder, rank int, now time.Time) {
	fmt.Fprintf(out, "\n## %d. %s\n\n", rank, markdownText(c.Summary))
	for _, e := range c.Evidence {
		age := ""
		if !e.At.IsZero() {
			age = ", " + txt.Brief(now.Sub(e.At)) + " ago"
		}
		fmt.Fprintf(out, "- **%s**%s: %s\n", markdownText(e.Source), age, markdownText(e.Text))
	}
	for _, effect := range c.Effects {
		fmt.Fprintf(out, "- **Effect**: %s\n", markdownText(effect))
	}
	fmt.Fprintf(out, "\n**Fix:** %s\n", markdownText(c.Fix))
	for _, offer := range c.Offers {
		// A command is one line that starts with the program's name, so nothing in it can close the fence.
		fmt.Fprintf(out, "\n*%s*\n\n```sh\n%s\n```\n", markdownText(offer.Label), txt.Clean(offer.Change.Command()))
	}
}

// markup finds what CommonMark, or a chat's mentions, would act on. An underscore inside a word is plain text,
// so VM sizes stay readable.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&#@]|\\b_+|_+\\b")

func markdownText(text string) string {
	return markup.ReplaceAllStringFunc(txt.Clean(text), func(run string) string {
		return `\` + strings.Join(strings.Split(run, ""), `\`)
	})
}
