package ui_test

import (
	"image/color"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func threeStates() story {
	return inMain(estate.Of("", estate.Pool("good", "D4s_v5", 1), estate.Pool("busy", "D4s_v5", 1, estate.InState("Scaling")),
		estate.Pool("bad", "D4s_v5", 1, estate.InState("Failed"))))
}

var sgr = regexp.MustCompile(`\x1b\[([\d;]*)m`)

func TestStatesAndTheSelectionDifferWithoutColour(t *testing.T) {
	threeStates().run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Send(tea.ColorProfileMsg{Profile: colorprofile.ASCII}).Select("busy")
		op.SeesRow("good", "● Healthy").SeesRow("▌", "busy", "◐ Scaling").SeesRow("bad", "✗ Failing")
		for _, code := range sgr.FindAllStringSubmatch(op.Model.View().Content, -1) {
			if code[1] != "" && code[1] != "1" {
				t.Fatalf("the frame has the attribute %q", code[0])
			}
		}
	})
}

// On white and on black, every word has the contrast that WCAG asks of text.
// https://www.w3.org/TR/WCAG21/#contrast-minimum
func TestTextIsLegibleOnEitherBackground(t *testing.T) {
	threeStates().run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Send(tea.ColorProfileMsg{Profile: colorprofile.TrueColor}).Resize(160, 50).SeesRow("good", "1/1").Select("bad")
		coloured := regexp.MustCompile(`38;2;(\d+;\d+;\d+)(?:;48;2;(\d+;\d+;\d+))?m([^\x1b]*\w[^\x1b]*)`)
		for background, rgb := range map[color.Color]string{color.White: "255;255;255", color.Black: "0;0;0"} {
			spans := coloured.FindAllStringSubmatch(op.Send(tea.BackgroundColorMsg{Color: background}).Model.View().Content, -1)
			if len(spans) == 0 {
				t.Fatal("the frame has no colour")
			}
			for _, span := range spans {
				if span[2] == "" {
					span[2] = rgb
				}
				a, b := luminance(span[1])+0.05, luminance(span[2])+0.05
				if ratio := max(a, b) / min(a, b); ratio < 4.5 {
					t.Errorf("%q has a contrast of %.1f on %s", span[3], ratio, span[2])
				}
			}
		}
	})
}

func luminance(rgb string) float64 {
	sum := 0.0
	for i, part := range strings.Split(rgb, ";") {
		value, _ := strconv.ParseFloat(part, 64)
		linear := math.Pow((value/255+0.055)/1.055, 2.4)
		if value/255 <= 0.04045 {
			linear = value / 255 / 12.92
		}
		sum += linear * [...]float64{0.2126, 0.7152, 0.0722}[i]
	}
	return sum
}

func TestWideCharactersKeepColumnsStraight(t *testing.T) {
	wide := estate.Of("").Named("本番環境", "tokyo")
	wide.Subscription = otherSubscription
	story{
		clusters: []estate.Cluster{estate.Of(""), wide},
		azure:    arm.Settings{Subscriptions: []arm.Subscription{{ID: otherSubscription, Name: "日本 🚀 Cafe\u0301"}}},
	}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Resize(160, 50).Select("tokyo").SeesRow("本番環境", "🚀", "Healthy").SeesRow("aks-main", "Healthy").FitsAnySize().Press("I", "?").FitsAnySize().Press("esc")
		var at []int
		for line := range strings.Lines(op.Frame()) {
			if before, _, found := strings.Cut(line, "westeurope"); found && strings.Contains(line, "Healthy") && !strings.Contains(line, "│") {
				at = append(at, ansi.StringWidth(before))
			}
		}
		if len(at) != 2 || at[0] != at[1] {
			t.Errorf("the regions start at the cells %v:\n%s", at, op.Frame())
		}
	})
}

func TestControlSequencesNeverReachTheTerminal(t *testing.T) {
	const hostile = "a\x1b]0;title\a\x1b[2J\u009b1m\r\u202eb"
	s := inMain(estate.Of("", estate.Pool("apps", "D4s_v5", 1, estate.FailedWith("Code", hostile), estate.Props{"tags": estate.Props{"note": hostile}})))
	s.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Resize(160, 50).Select("apps")
		for _, keys := range [][]string{nil, {"d"}, {"esc", "w"}} {
			content := op.Press(keys...).Sees("]0;title").Model.View().Content
			if strings.ContainsAny(sgr.ReplaceAllString(content, ""), "\x1b\a\r\u009b\u202e") {
				t.Errorf("after %v the frame is %q", keys, content)
			}
		}
	})
}

// The keys leave out those that apply a plan or save a file.
func TestRandomKeysClicksAndSizesCrashNothing(t *testing.T) {
	story{}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		keys := strings.Fields("enter enter enter esc esc down down up end home pgdown tab space / > < - ? o H p P d m w s a n r e D U N c u x backspace")
		random := rand.New(rand.NewPCG(1, 2))
		for step := range 1500 {
			switch roll := random.IntN(20); roll {
			case 0:
				op.Resize(55+random.IntN(120), 14+random.IntN(40))
			case 1:
				op.Send(tea.MouseClickMsg{X: random.IntN(80), Y: random.IntN(13), Button: tea.MouseLeft})
			case 2:
				op.Wait(100 * time.Millisecond)
			default:
				op.Press(keys[random.IntN(len(keys))])
			}
			if err := op.Model.Err(); err != nil {
				t.Fatalf("step %d: %v\n%s", step, err, op.Frame())
			}
		}
	})
}

func TestTheSpinnerTicksOnlyWhileAkspoolIsAtWork(t *testing.T) {
	s := threeStates()
	s.before = func(w *simtest.World) { w.Inject(sim.Fault{API: sim.Login, Delay: time.Second}) }
	s.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Animate = true
		op.Press("?", "?").Sees("◑ Signing in").SeesRow("good", "1/1").Wait(5 * time.Second)
		ticks := op.Ticks
		op.Wait(5*time.Second).SeesRow("busy", "◐ Scaling") // Azure's work, not akspool's
		if op.Ticks != ticks {
			t.Errorf("the spinner ticked %d times while idle", op.Ticks-ticks)
		}
	})
}

func TestTheCursorStandsInAFormThatFloats(t *testing.T) {
	inMain().run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		cursor := op.Select("batch").Press("s").Type("12").Model.View().Cursor
		if cursor == nil || !strings.HasSuffix(ansi.Truncate(strings.Split(op.Frame(), "\n")[cursor.Y], cursor.X, ""), " 12") {
			t.Errorf("the cursor is at %v:\n%s", cursor, op.Frame())
		}
	})
}
