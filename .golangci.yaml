version: "2"
run:
  build-tags: [e2e, soak]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forcetypeassert
    - gocognit
    - gocritic
    - gocyclo
    - intrange
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 20
    gocyclo:
      min-complexity: 15
    lll:
      line-length: 120
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # A request goes one way: client or server, then service, then one decision.
        pure:
          files:
            - "${base-path}/service/**"
            - "${base-path}/internal/**"
            - "!$test"
            # These three are the only packages of internal/ that use the network or the disk.
            - "!**/internal/dial/**"
            - "!**/internal/planner/live/**"
            - "!**/internal/testkit/**"
          deny:
            - {pkg: github.com/umpire/umpire/server, desc: a decision imports neither server nor client}
            - {pkg: github.com/umpire/umpire/client, desc: a decision imports neither server nor client}
            - {pkg: github.com/umpire/umpire/internal/dial, desc: a decision has no network}
            - {pkg: github.com/umpire/umpire/internal/planner/live, desc: a decision has no network}
            - {pkg: k8s.io/client-go, desc: a decision has no network}
            - {pkg: net/http, desc: a decision has no network}
            - {pkg: os$, desc: a decision has no disk}
            - {pkg: os/exec, desc: a decision starts no program}
            - {pkg: math/rand, desc: a decision gives the same answer every time}
            - {pkg: go.uber.org/zap, desc: a decision does not log}
            - {pkg: log, desc: a decision does not log}
        core:
          files: ["**/internal/split/**", "**/internal/capacity/**", "**/internal/karmada/**",
            "**/internal/solver/**", "!$test"]
          deny:
            - {pkg: github.com/umpire/umpire/service, desc: service calls the core and not the reverse}
            - {pkg: github.com/umpire/umpire/internal/planner, desc: a controller imports the core without the planner}
            - {pkg: github.com/umpire/umpire/internal/manifest, desc: the core takes values and not YAML objects}
        shared-planning:
          files: ["**/internal/manifest/**", "**/internal/jsontype/**", "**/internal/kubeap*/**",
            "**/internal/planner/fleet/**", "**/internal/planner/live/**", "!$test"]
          deny:
            - {pkg: github.com/umpire/umpire/internal/karmada, desc: shared code knows no system}
        server:
          files: ["${base-path}/server/**", "!$test"]
          deny:
            - {pkg: github.com/umpire/umpire/client, desc: server and client never import each other}
        client:
          files: ["${base-path}/client/**", "!$test"]
          deny:
            - {pkg: github.com/umpire/umpire/server, desc: server and client never import each other}
            - {pkg: github.com/umpire/umpire/service/plan, desc: the client stays thin}
            - {pkg: github.com/umpire/umpire/internal/planner, desc: the client stays thin}
            - {pkg: github.com/umpire/umpire/proto/umpire/v1/gateway, desc: the client stays thin}
  exclusions:
    generated: strict
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/umpire/umpire]
