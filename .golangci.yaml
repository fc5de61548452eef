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
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # A request goes one way: client or server, then service, then one decision.
        service:
          files: ["**/service/**", "!$test"]
          deny:
            - {pkg: github.com/umpire/umpire/server, desc: service imports neither server nor client}
            - {pkg: github.com/umpire/umpire/client, desc: service imports neither server nor client}
            - {pkg: k8s.io/client-go, desc: decisions have no network}
            - {pkg: net/http, desc: decisions have no network}
            - {pkg: os$, desc: decisions have no disk}
            - {pkg: go.uber.org/zap, desc: decisions do not log}
        server:
          files: ["**/server/**", "!$test"]
          deny:
            - {pkg: github.com/umpire/umpire/client, desc: server and client never import each other}
        client:
          files: ["**/client/**", "!$test"]
          deny:
            - {pkg: github.com/umpire/umpire/server, desc: server and client never import each other}
            - {pkg: github.com/umpire/umpire/service/plan, desc: the client stays thin}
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
