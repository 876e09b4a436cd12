version: "2"

run:
  build-tags: [conformance, bench]
  timeout: 30m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: ui -> engine -> (run, gather, watch) -> (plan, diagnose) -> (check, rotate) -> ops. See docs/architecture.md.
    depguard:
      rules:
        azure-sdk:
          files: ["$all", "!$test", "!**/ops/azure/**"]
          deny:
            - pkg: github.com/Azure/
              desc: only ops/azure imports the Azure SDK
        kubernetes-clients:
          files: ["$all", "!$test", "!**/ops/kube/**", "!**/sim/**", "!**/test/**"]
          deny:
            - pkg: k8s.io/client-go
              desc: only ops/kube imports Kubernetes clients
        independent-simulator:
          files: ["**/sim/**", "!$test"]
          deny:
            - pkg: akspool/ops
              desc: the simulator shares no belief with the product
            - pkg: akspool/ui
              desc: the simulator shares no belief with the product
        simulator-in-wiring-only:
          files: ["**/ops/**", "**/ui/**", "**/config/**", "!$test", "!**/*test/**", "!**/ui/simulator/**"]
          deny:
            - pkg: akspool/sim
              desc: only wiring knows of the simulator
        one-door:
          files: ["**/ui/**", "!$test", "!**/*test/**", "!**/ui/simulator/**"]
          deny:
            - pkg: akspool/ops/azure
              desc: the user interfaces reach Azure through ops/engine
            - pkg: akspool/ops/kube
              desc: the user interfaces reach Kubernetes through ops/engine
            - pkg: akspool/ops/watch
              desc: the user interfaces get snapshots from ops/engine
            - pkg: akspool/ops/run
              desc: only the engine starts runs
            - pkg: akspool/ops/wire
              desc: main hands the user interfaces their engine
            - pkg: net/http
              desc: the user interfaces reach the outside through ops/engine
        operations-know-no-ui:
          files: ["**/ops/**", "!$test"]
          deny:
            - pkg: akspool/ui
              desc: operations do not know who shows them
            - pkg: charm.land/
              desc: operations do not know who shows them
        engine-knows-no-adapter:
          files: ["**/ops/**", "!$test", "!**/ops/wire/**"]
          deny:
            - pkg: akspool/ops/azure
              desc: adapters implement the interfaces that their callers declare
            - pkg: akspool/ops/kube
              desc: adapters implement the interfaces that their callers declare
            - pkg: akspool/ops/retail
              desc: adapters implement the interfaces that their callers declare
        only-the-engine-starts-runs:
          files: ["**/ops/**", "!$test", "!**/ops/engine/**"]
          deny:
            - pkg: akspool/ops/run
              desc: the engine enforces read-only mode and approvals before it starts a run
        checks-know-no-operation:
          files: ["**/ops/check/**", "!$test"]
          deny:
            - pkg: akspool/ops/plan
              desc: a check asks about effects, not about the operation
        pure:
          files:
            - "**/ops/*.go"
            - "**/ops/{approval,audit,capture,check,cost,diagnose,errs,export,facts,fit,follow,lifecycle,plan,props,rightsize,rollout,rotate,seq,sizing,timeline,txt,window}/**"
            - "!$test"
          deny:
            - pkg: akspool/ops/gather
              desc: pure packages do no I/O
            - pkg: akspool/ops/engine
              desc: the engine calls the pure packages, never the reverse
            - pkg: akspool/ops/watch
              desc: pure packages do no I/O
            - pkg: net/http
              desc: pure packages do no I/O
            - pkg: os
              desc: pure packages do no I/O
