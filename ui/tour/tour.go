// Package tour plays the demo by itself. It reads the screen and presses keys as an operator would, and has no other way in.
package tour

import (
	"regexp"
	"time"

	"akspool/ops/seq"
	"akspool/ui/screen"
)

// The smallest terminal that shows all that the steps wait for.
const (
	minWidth  = 80
	minHeight = 24
)

const (
	afterKey    = 550 * time.Millisecond
	afterRepeat = 130 * time.Millisecond // a letter, or a move by one row

	patience        = 30 * time.Second
	patienceWithRun = 3 * time.Minute
)

func readingTime(caption string) time.Duration {
	return time.Second + time.Duration(len(caption))*50*time.Millisecond
}

type chapter struct {
	title string
	steps []step
}

// step waits for a screen, may change the caption, and may then press keys.
type step struct {
	on    string // a regular expression that the screen must match, again before each key
	say   string // a caption that is read before the keys are pressed
	doing string // a caption that is read while they are
	read  bool   // the keys wait until an earlier caption has been read
	press string // the name of an action, so that the configured key is used
	until string // repeats the key until the screen matches this
	text  string // to type
}

// Terminal is what an operator would have in front of them.
type Terminal struct {
	Width, Height int
	Text          string         // without the caption
	Actions       []screen.Bound // with their configured keys
	Typing        bool
	Running       bool // an operation is under way
	Press         func(key string)
}

type state int

const (
	playing state = iota
	cramped       // until the terminal is enlarged
	ended
	lost // a step's screen did not come
)

// Tour is the place that has been reached in the script.
type Tour struct {
	state         state
	chapter, step int
	begun         bool // the step's caption shows
	typed         int  // letters of the step's text

	caption caption
	read    time.Time // when the caption has been read
	due     time.Time // of the next move
	moved   time.Time // the last time that the tour got further
	busy    time.Time // the last time that it waited for an operation
}

// New is a tour of the demo with the Scenario, at the Speed.
func New() *Tour { return &Tour{moved: time.Now(), caption: caption{text: "The demo is starting."}} }

// Ended reports whether the tour has played to its end.
func (t *Tour) Ended() bool { return t.state == ended }

// Wait is how long Play has nothing to do unless the screen changes.
func (t *Tour) Wait() time.Duration {
	if t.state != playing {
		return patience
	}
	return max(time.Until(t.due), afterRepeat)
}

// Play makes the next move if it is due and its screen shows. It reports whether the frame has to be drawn again.
func (t *Tour) Play(term Terminal) bool {
	before := t.state
	switch {
	case t.state == ended || t.state == lost:
	case term.Width < minWidth || term.Height < minHeight:
		t.state = cramped
	case t.state == cramped:
		t.state, t.moved = playing, time.Now()
	case time.Now().Before(t.due):
	case t.move(term):
		return true
	case term.Running && time.Since(t.moved) < patienceWithRun:
		t.busy = time.Now()
	case min(time.Since(t.moved), time.Since(t.busy)) > patience:
		t.state = lost
	}
	return t.state != before
}

func (t *Tour) move(term Terminal) bool {
	s := script[t.chapter].steps[t.step]
	shows := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(term.Text) }
	switch {
	case !shows(s.on):
		return false
	case !t.begun && (s.read || s.say+s.doing != "") && time.Now().Before(t.read):
		t.due = t.read
	case !t.begun && s.say+s.doing != "":
		t.begin(s)
	case s.until != "" && shows(s.until):
		t.advance(afterKey / 2)
	case s.press != "":
		return t.press(s, term)
	case s.text != "":
		return t.write(s.text, term)
	default:
		t.advance(0)
	}
	return true
}

func (t *Tour) begin(s step) {
	t.begun, t.caption.chapter, t.caption.text = true, t.chapter, s.say+s.doing
	t.read = time.Now().Add(readingTime(t.caption.text))
	if t.due = t.read; s.doing != "" {
		t.due = time.Now().Add(afterKey)
	}
}

func (t *Tour) press(s step, term Terminal) bool {
	a, found := seq.Find(term.Actions, func(a screen.Bound) bool { return a.Name == s.press })
	inVain := s.until != "" && time.Since(t.moved) > patience
	if !found || a.Refusal != "" || inVain {
		return false
	}
	if len(a.Keys) == 0 { // the configuration has given its keys away, so it runs as from the palette
		t.caption.key = ":" + a.Name
		a.Run()
	} else {
		t.caption.key = a.Keys[0]
		term.Press(a.Keys[0])
	}
	if t.due = time.Now().Add(afterRepeat); s.until == "" {
		t.advance(afterKey)
	}
	return true
}

func (t *Tour) write(text string, term Terminal) bool {
	if !term.Typing {
		return false
	}
	term.Press(text[t.typed : t.typed+1])
	t.typed++
	t.caption.key = text[:t.typed]
	if t.due = time.Now().Add(afterRepeat); t.typed == len(text) {
		t.advance(afterKey)
	}
	return true
}

func (t *Tour) advance(pause time.Duration) {
	t.begun, t.typed, t.moved, t.due = false, 0, time.Now(), time.Now().Add(pause)
	if t.step++; t.step < len(script[t.chapter].steps) {
		return
	}
	if t.chapter, t.step = t.chapter+1, 0; t.chapter == len(script) {
		t.state = ended
	}
}
