#!/bin/sh
# Photographs the real demo for the README. Run it from the repository's root, after building. It needs tmux and rsvg-convert.
set -eu
work=$(mktemp -d)
terminal() { tmux -u -f /dev/null -S "$work/tmux" "$@"; }
trap 'terminal kill-server; rm -r "$work"' EXIT

# await leaves the first frame that shows a text in $work/frame.
await() {
	for _ in $(seq 600); do
		terminal capture-pane -e -p -N >"$work/frame"
		if grep -q "$1" "$work/frame"; then return; fi
		sleep 0.1
	done
	echo "the demo never showed: $1" >&2
	exit 1
}

terminal new-session -d -x 160 -y 28 \
	"env -u TMUX -u NO_COLOR TERM=xterm-256color COLORTERM=truecolor XDG_CONFIG_HOME='$work' XDG_STATE_HOME='$work' ./akspool demo"
await shop-prod-weu
terminal send-keys / shop-prod-weu Enter Enter
await '4/4'
terminal send-keys Down r D8s_v5
await 'fit on'
terminal send-keys Enter Enter
await '✓ Ready'
terminal send-keys y apps Enter
await '2 of 4 nodes drained'
await '[2-6] pods on the way'
mv "$work/frame" "$work/rotation"
terminal resize-window -y 16
terminal send-keys Escape
await 'Rotating'

{ cat "$work/frame"; printf '\f'; cat "$work/rotation"; } | go run ./test/picture >"$work/demo.svg"
rsvg-convert --output docs/demo.png "$work/demo.svg"
