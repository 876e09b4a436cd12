#!/bin/sh
# Records the tour of the built binary for the README. Run it from the repository's root.
set -eu
picture=docs/demo.gif limit=2000000
for program in tmux rsvg-convert ffmpeg gifsicle; do
	command -v $program >/dev/null || { echo "$program is not installed: see CONTRIBUTING.md" >&2 && exit 1; }
done
work=$(mktemp -d)
terminal() { tmux -u -f /dev/null -S "$work/tmux" "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -r "$work"' EXIT
trap 'exit 1' INT TERM
go build -o "$work/picture" ./test/picture

terminal new-session -d -x 100 -y 24 \
	"env -i TERM=xterm-256color COLORTERM=truecolor LANG=C.UTF-8 HOME='$work' ./akspool demo --tour"
# The first frame is also the still that shows where animation is switched off, so it must not be an empty screen.
frames=0
until grep -qs 'The tour has ended' "$work/screen"; do
	sleep 0.49
	terminal capture-pane -e -p -N >"$work/screen"
	if grep -q 'The tour has stopped' "$work/screen"; then
		cat "$work/screen" >&2
		exit 1
	elif [ $frames -gt 0 ] || grep -q 'clusters are simulated' "$work/screen"; then
		frames=$((frames + 1))
		cp "$work/screen" "$work/$frames.txt"
	fi
done
terminal kill-server

seq $frames | (cd "$work" && xargs -P 2 -I N sh -c './picture <N.txt | rsvg-convert --background-color "#14171f" >N.png')
# One small palette without dithering keeps unchanged cells the same from frame to frame, so that they cost nothing.
ffmpeg -v error -i "$work/%d.png" -vf palettegen=max_colors=32 "$work/palette.png"
ffmpeg -v error -framerate 2 -i "$work/%d.png" -i "$work/palette.png" -lavfi paletteuse=dither=none -final_delay 500 "$work/plain.gif"
gifsicle -O3 --lossy=100 "$work/plain.gif" -o "$work/demo.gif"

size=$(wc -c <"$work/demo.gif")
if [ "$size" -ge $limit ]; then
	echo "the recording has $size bytes, and must stay under $limit" >&2
	exit 1
fi
mv "$work/demo.gif" $picture
echo "$picture: $frames frames, $size bytes"
