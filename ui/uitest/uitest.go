// Package uitest drives the terminal UI as an operator would, inside a testing/synctest bubble. Every step returns
// only once the program is idle, so an assertion never sees a stale frame.
package uitest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"akspool/ops/engine"
	"akspool/ui"
	"akspool/ui/screen"
	"akspool/ui/theme"
)

// patience is how much simulated time Sees gives a text to appear.
const patience = time.Hour

// Operator sits at an 80x24 terminal without colour.
type Operator struct {
	Model     *ui.Model
	Clipboard string
	Quit      bool // the program has ended
	Animate   bool // lets the spinner turn, which makes frames depend on the time
	Ticks     int  // of the spinner

	t             testing.TB
	lifetime      context.Context
	messages      chan tea.Msg
	width, height int
}

// Open starts the UI on an engine, and lets no time pass.
func Open(t testing.TB, e *engine.Engine, opts ui.Options) *Operator {
	t.Helper()
	lifetime, end := context.WithCancel(context.Background())
	t.Cleanup(end)
	model, err := ui.New(lifetime, e, opts)
	if err != nil {
		t.Fatal(err)
	}
	o := &Operator{Model: model, t: t, lifetime: lifetime, messages: make(chan tea.Msg)}
	o.start(model.Init())
	return o.Resize(80, 24)
}

func (o *Operator) start(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		if msg := cmd(); msg != nil {
			select {
			case o.messages <- msg:
			case <-o.lifetime.Done():
			}
		}
	}()
}

func (o *Operator) deliver(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			o.start(cmd)
		}
	case spinner.TickMsg:
		if o.Ticks++; o.Animate {
			_, next := o.Model.Update(msg)
			o.start(next)
		}
	case tea.QuitMsg:
		o.Quit = true
	default:
		if fmt.Sprintf("%T", msg) == fmt.Sprintf("%T", tea.SetClipboard("")()) {
			o.Clipboard = fmt.Sprint(msg)
		}
		_, cmd := o.Model.Update(msg)
		o.start(cmd)
	}
}

func (o *Operator) idle() *Operator {
	for {
		synctest.Wait()
		select {
		case msg := <-o.messages:
			o.deliver(msg)
		default:
			return o
		}
	}
}

func (o *Operator) Send(msg tea.Msg) *Operator {
	o.deliver(msg)
	return o.idle()
}

// With calls a function on the UI's goroutine, for instance to open a screen directly.
func (o *Operator) With(do func(*screen.Context)) *Operator {
	return o.Send(screen.Posted(func() { do(o.Model.Context()) }))
}

func (o *Operator) Resize(width, height int) *Operator {
	o.width, o.height = width, height
	return o.Send(tea.WindowSizeMsg{Width: width, Height: height})
}

// Press presses keys, spelled as in an action: "s", "enter", "ctrl+r".
func (o *Operator) Press(keys ...string) *Operator {
	for _, key := range keys {
		o.Send(Key(key))
	}
	return o
}

// Type presses the key of each character.
func (o *Operator) Type(text string) *Operator { return o.Press(strings.Split(text, "")...) }

func (o *Operator) Paste(text string) *Operator { return o.Send(tea.PasteMsg{Content: text}) }

// Click clicks on the first place where a text shows.
func (o *Operator) Click(text string) *Operator {
	o.t.Helper()
	for y, line := range o.Sees(text).lines() {
		if before, _, found := strings.Cut(line, text); found {
			return o.Send(tea.MouseClickMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseLeft})
		}
	}
	return o
}

// Wait lets simulated time pass.
func (o *Operator) Wait(d time.Duration) *Operator {
	o.until(d, func() bool { return false })
	return o
}

func (o *Operator) until(limit time.Duration, done func() bool) bool {
	deadline := time.After(limit)
	for !done() {
		select {
		case msg := <-o.messages:
			o.Send(msg)
		case <-deadline:
			o.idle()
			return done()
		}
	}
	return true
}

// Frame is the screen's text.
func (o *Operator) Frame() string { return strings.Join(o.lines(), "\n") + "\n" }

func (o *Operator) lines() []string {
	lines := strings.Split(ansi.Strip(o.Model.View().Content), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}

func (o *Operator) expect(what string, holds func() bool) *Operator {
	o.t.Helper()
	if !o.until(patience, func() bool { return holds() || o.Quit }) || !holds() {
		o.t.Fatalf("the screen never showed %s (program's error: %v):\n%s", what, o.Model.Err(), o.Frame())
	}
	return o
}

// Sees lets time pass until all the texts show at once.
func (o *Operator) Sees(texts ...string) *Operator {
	o.t.Helper()
	return o.expect(fmt.Sprintf("%q", texts), func() bool { return containsAll(o.Frame(), texts) })
}

// SeesRow lets time pass until one line has all the texts.
func (o *Operator) SeesRow(texts ...string) *Operator {
	o.t.Helper()
	return o.expect(fmt.Sprintf("a line with %q", texts), func() bool { return o.hasRow(texts...) })
}

func (o *Operator) hasRow(texts ...string) bool {
	return slices.ContainsFunc(o.lines(), func(line string) bool { return containsAll(line, texts) })
}

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

// Lacks checks that none of the texts shows now.
func (o *Operator) Lacks(texts ...string) *Operator {
	o.t.Helper()
	for _, text := range texts {
		if strings.Contains(o.Frame(), text) {
			o.t.Fatalf("the screen shows %q:\n%s", text, o.Frame())
		}
	}
	return o
}

// Select moves the selection to the first row that has a name as a whole word.
func (o *Operator) Select(name string) *Operator {
	o.t.Helper()
	o.Sees(name).Press("home")
	for range 200 {
		if slices.ContainsFunc(o.lines(), func(line string) bool {
			return strings.Contains(line, theme.Marker) && slices.Contains(strings.Fields(line), name)
		}) {
			return o
		}
		o.Press("down")
	}
	o.t.Fatalf("no row is named %q:\n%s", name, o.Frame())
	return o
}

// replica matches the name of a Deployment's pod. Replicas are evicted at once, so their order is a matter of chance.
var replica = regexp.MustCompile(`(-[0-9a-f]{8,10}-)[0-9a-z]{5}\b`)

// refreshing matches the header's age at the instant of a refresh, which may come before or after the frame.
var refreshing = regexp.MustCompile(`(?m)^(  akspool .*)  (` + theme.OK + `) 5s ago`)

// Golden compares the frames at 80x24 and 160x50 with testdata/NAME.golden, which UPDATE_GOLDEN rewrites.
func (o *Operator) Golden(name string) *Operator {
	o.t.Helper()
	width, height := o.width, o.height
	got := replica.ReplaceAllString(o.Resize(80, 24).Frame()+"\n"+o.Resize(160, 50).Frame(), "${1}xxxxx")
	got = refreshing.ReplaceAllString(got, "$1$2 just now")
	got = regexp.MustCompile(`run [0-9a-f]{12}`).ReplaceAllString(got, "run xxxxxxxxxxxx") // an ID is random
	path := filepath.Join("testdata", name+".golden")
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.MkdirAll("testdata", 0o755); err != nil {
			o.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			o.t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got {
		o.t.Errorf("the frames differ from %s (%v); UPDATE_GOLDEN=1 rewrites it. They are:\n%s", path, err, got)
	}
	return o.Resize(width, height)
}

// FitsAnySize checks that the present screen fills terminals of many sizes and spills over none.
func (o *Operator) FitsAnySize() *Operator {
	o.t.Helper()
	width, height := o.width, o.height
	for _, w := range []int{1, 20, 59, 60, 61, 80, 99, 120, 141, 200, 400} {
		for _, h := range []int{1, 5, 15, 16, 17, 24, 37, 100} {
			lines := o.Resize(w, h).lines()
			tooWide := slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > w })
			if len(lines) != h || tooWide || o.Model.Err() != nil {
				o.t.Fatalf("the frame does not fit %dx%d (program's error: %v):\n%s", w, h, o.Model.Err(), o.Frame())
			}
		}
	}
	return o.Resize(width, height)
}
