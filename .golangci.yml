version: "2"
run:
  timeout: 8m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 30
    depguard:
      rules:
        engine:
          files: ["**/kafkaops/**"]
          deny:
            - { pkg: github.com/ktrawl/ktrawl/ui, desc: the engine knows no interface }
            - { pkg: charm.land, desc: the engine knows no interface }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
