package screen

import (
	"time"

	"akspool/ops/txt"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Sweep is how far a look at many clusters has come.
type Sweep struct {
	Began    time.Time // zero until the clusters have been listed
	Done, Of int
	Reading  bool
}

func BeginSweep(clusters int) Sweep { return Sweep{Began: time.Now(), Of: clusters, Reading: true} }

func (s Sweep) Complete() bool { return !s.Began.IsZero() && !s.Reading }

func (s Sweep) Status() widget.Line {
	if s.Reading {
		return widget.Line{widget.F(theme.Spinning, "%s looked at %d of %s", theme.Working, s.Done, txt.Plural(s.Of, "cluster"))}
	}
	return widget.Text(theme.Muted, "in "+txt.Plural(s.Of, "cluster")+", "+Ago(s.Began))
}

// Extent is the sentence that makes an empty list believable.
func (s Sweep) Extent() string {
	return "akspool looked at " + txt.Plural(s.Of, "cluster") + " " + Ago(s.Began) + "."
}
