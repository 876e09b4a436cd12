package tour

import "testing"

// A second line would take a row from the screen that the step is waiting for.
func TestEachCaptionFitsOneLine(t *testing.T) {
	for i, chapter := range script {
		for _, s := range chapter.steps {
			tour := Tour{caption: caption{chapter: i, text: s.say + s.doing}}
			if lines := tour.View(minWidth); len(lines) != 3 {
				t.Errorf("%q is too long", tour.caption.text)
			}
		}
	}
}
