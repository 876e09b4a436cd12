package screen

import "testing"

func TestASentenceKeepsTheNameThatItStartsWith(t *testing.T) {
	for text, want := range map[string]string{
		"paused on request": "Paused on request.", "akspool is closing": "akspool is closing.", "pool shop/apps is stale": "Pool shop/apps is stale.",
		`vmSize was "a"`: `vmSize was "a".`, "shop-dev/apps is waiting": "shop-dev/apps is waiting.",
	} {
		if got := Sentence(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
