package txt

import "testing"

func TestACellStaysText(t *testing.T) {
	for _, text := range []string{
		"=1+1", "+1", "-1", "@SUM(A1)", "  =cmd|' /C calc'!A0", `"=1`, "＝1",
		"1.30", "1.30.0", "007", "1e5", "1E+05", ".5", "50%", "$5", "(5)", "1-2", "10:30", "9am", "2027-01-01T10:00",
		"mar1", "sept2", "Dec-01", "1-dec", "TRUE", "false", "#N/A",
	} {
		if got := Cell(text); got != "'"+text {
			t.Errorf("%q becomes %q", text, got)
		}
	}
	for text, want := range map[string]string{"\t=1": "' =1", "\r\n@x": "'  @x", "\u00a0+x": "' +x", "a;=1; -x": "a;'=1;' -x", "a\nb\x1b": "a b\ufffd"} {
		if got := Cell(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"", "apps", "e2", "may", "marketing1", "shop-prod", "3 nodes stand empty", "3f6b1c52-8d0e-4a77-9b21-5c4e7a90d101", "11111111-2222-4333-8444-555555555555", "a = b; c"} {
		if got := Cell(text); got != text {
			t.Errorf("%q needs no change, but becomes %q", text, got)
		}
	}
}
