VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
STAMP   := -X main.version=$(VERSION)
RELEASE := -trimpath -ldflags '-s -w $(STAMP)'

# The programs that .ci/run installs, for the targets that need more than Go.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/akspool-dev/tools
export PATH := $(PATH):$(TOOLS)/bin

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
BUILDER   ?= docker
IMAGE     ?= akspool:$(VERSION)

.PHONY: demo build test lint docs picture install dist image vuln conformance bench bench-once proof soak race clean

demo: build
	./akspool demo --tour

build:
	go build -ldflags '$(STAMP)' -o akspool .

# The simulator allocates a lot and keeps little, so collecting garbage less often saves much of the time.
test:
	GOGC=400 go test ./...

lint:
	golangci-lint run
	actionlint examples/github-actions.yaml .github/workflows/*

# The tests that compare a generated page with its source rewrite it when UPDATE_DOCS is set.
docs:
	UPDATE_DOCS=1 go test -count=1 -run 'Reference' ./ui/... ./ops/...

# The README's recording of the tour. It needs tmux, rsvg-convert, ffmpeg, gifsicle and the font JetBrains Mono.
picture: build
	test/picture/record.sh

install:
	CGO_ENABLED=0 go install $(RELEASE) .

dist:
	rm -rf dist
	CGO_ENABLED=0 go run -trimpath -ldflags '$(STAMP)' . manual dist/share
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=akspool_$(VERSION)_$${os}_$$arch; \
		mkdir dist/$$name; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build $(RELEASE) -o dist/$$name/ .; \
		cp -R LICENSE README.md docs dist/share/* dist/$$name; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); \
		else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	rm -r dist/share
	cd dist && shasum -a 256 akspool_* > checksums.txt

# It works with BUILDER=podman or BUILDER=buildah too.
image:
	$(BUILDER) build --build-arg VERSION=$(VERSION) --tag $(IMAGE) .

vuln:
	go run golang.org/x/vuln/cmd/govulncheck@latest ./...

conformance:
	go test -tags conformance -p 1 -count=1 -timeout 60m ./test/conformance/...

bench:
	go test -run '^$$' -bench . -benchmem ./...
	go test -count=1 -v -run SimulatedTime ./test/rotation
	go test -count=1 -v -timeout 30m -run SimulatedTime ./test/rollout -clusters 100
	go test -tags bench -count=1 -v -timeout 60m ./test/bench

# One pass of each benchmark shows that it still works, and measures nothing.
bench-once:
	nice -n 19 go test -run '^$$' -bench . -benchtime 1x ./...

# A crash at every write, and random rotations and rollouts. make test takes a sample of each.
# These run in simulated time, so they can give way to tests that run beside them in real time.
proof:
	GOGC=400 AKSPOOL_SOAK_RUNS=500 nice -n 19 go test -count=1 -timeout 60m -run 'CrashAtAnyWrite|Random' ./test/rotation ./test/rollout ./test/saved

soak:
	AKSPOOL_SOAK_RUNS=10000 go test -count=1 -timeout 0 -run Random ./test/rotation ./test/rollout

# On more threads, the timers of a synctest bubble can crash the race detector itself: https://go.dev/issue/78156
race:
	go test -race -cpu 1 -timeout 30m ./...

clean:
	rm -rf akspool dist
