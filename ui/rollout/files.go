package rollout

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops/planfile"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// files chooses a saved plan: one that akspool has kept, one of the working directory, or any by its path.
type files struct {
	screen.Base
	ctx     *screen.Context
	found   []file
	listed  bool
	path    *widget.Input
	table   widget.Table[file]
	problem error // of the file that was last chosen
}

type file struct {
	path string
	kept bool
	plan rollout.Plan
}

func (f file) name() widget.Line {
	if f.kept {
		return widget.Text(theme.Warn, "unfinished rollout")
	}
	return widget.Text(theme.Plain, f.path)
}

var fileKeys = screen.Declare("Opening a saved plan",
	screen.Action[*files]{Name: "open", Keys: []string{"enter"}, Label: "open", Help: "Open the typed path, or else the selected file.",
		When: func(f *files) bool { return len(f.table.Rows()) > 0 || f.typed() != "" }, Run: (*files).open},
)

// OpenFile asks for a saved plan, and shows where its pools stand.
func OpenFile(ctx *screen.Context) {
	f := &files{ctx: ctx, path: widget.NewInput("")}
	f.path.Placeholder = "a path, or a part of a name below"
	f.table.Open, f.table.Columns = f.open, []widget.Column[file]{
		{Title: "FILE", Min: 28, Cell: file.name},
		{Title: "PLAN", Min: 20, Cell: func(f file) widget.Line { return widget.Text(theme.Muted, f.plan.Title) }},
		{Title: "MADE", Drop: 1, Cell: func(f file) widget.Line { return widget.Text(theme.Muted, screen.Ago(f.plan.MadeAt)) }},
	}
	ctx.Push(f)
	ctx.Go(f, func(work context.Context, post func(func())) {
		found := savedPlans(work, ctx.Engine.KeptPaths())
		post(func() { f.found, f.listed = found, true; f.search() })
	})
}

// savedPlans are those of the kept files and of the working directory, the newest first.
func savedPlans(ctx context.Context, kept []string) (found []file) {
	entries, _ := os.ReadDir(".") // a path can still be typed
	likely := seq.Filter(entries, func(entry os.DirEntry) bool {
		name := strings.ToLower(entry.Name())
		return entry.Type().IsRegular() && (strings.Contains(filepath.Ext(name), "json") || strings.Contains(name, "plan"))
	})
	for i, path := range slices.Concat(kept, seq.Map(likely, os.DirEntry.Name)) {
		if ctx.Err() != nil {
			break
		}
		if plan, err := planfile.Read(path); err == nil {
			found = append(found, file{path, i < len(kept), plan})
		}
	}
	slices.SortStableFunc(found, func(a, b file) int { return b.plan.MadeAt.Compare(a.plan.MadeAt) })
	return found
}

func (f *files) Title() string { return "saved plans" }
func (f *files) Floats() bool  { return true }
func (f *files) Typing() bool  { return true }
func (f *files) typed() string { return strings.TrimSpace(f.path.Value()) }

func (f *files) Actions() []screen.Bound {
	return append(fileKeys.Bind(f), screen.MovementWhileTyping(&f.table)...)
}

func (f *files) Update(msg tea.Msg) {
	if f.path.Update(msg) {
		f.search()
	}
}

func (f *files) search() {
	f.problem = nil
	f.table.SetRows(seq.Filter(f.found, func(found file) bool {
		return strings.Contains(strings.ToLower(found.name().String()+" "+found.plan.Title), strings.ToLower(f.typed()))
	}))
}

// open reads the file again, as it may have changed since it was listed. A typed path wins, so that a damaged file
// is not passed over for another whose name contains its own.
func (f *files) open() {
	path := f.typed()
	selected, listed := f.table.Selected()
	f.ctx.Go(f, func(_ context.Context, post func(func())) {
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			home, _ := os.UserHomeDir() // without one, the path is relative
			path = filepath.Join(home, rest)
		}
		if info, err := os.Stat(path); listed && (err != nil || info.IsDir()) {
			path = selected.path
		}
		plan, err := planfile.Read(path)
		post(func() {
			if f.problem = err; err == nil {
				f.ctx.Close(f)
				openSaved(f.ctx, plan, rollout.Options{})
			}
		})
	})
}

func (f *files) View(width, height int) []widget.Line {
	const frame, mostRows = 4, 12
	width = min(width-4, 104)
	inner, rows := width-4, min(max(len(f.found)+1, 4), mostRows, height-frame)
	var body []widget.Line
	switch {
	case f.problem != nil:
		body = widget.Note(theme.Bad, theme.Cross, screen.Sentence(f.ctx.Reword(f.problem.Error())), inner)
		rows = min(max(rows, len(body)), height-frame)
	case !f.listed:
		body = widget.Note(theme.Spinning, theme.Working, "Looking in the working directory", inner)
	case len(f.table.Rows()) > 0:
		body = f.table.View(inner, rows)
	case f.typed() != "":
		body = widget.Paragraph(theme.Muted, "Press "+f.ctx.KeyOf("open")+" to open this path.", inner)
	default:
		body = widget.Paragraph(theme.Muted, "The working directory has no saved plan. Type the path of one.", inner)
	}
	top := []widget.Line{widget.Concat(widget.Text(theme.Accent|theme.Bold, "› "), f.path.View(inner-2, true)), widget.Rule(inner)}
	return widget.Panel(theme.Accent, widget.Text(theme.Accent|theme.Bold, "Open a saved plan"), append(top, body...), width, rows+frame)
}
