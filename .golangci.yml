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
    # Each rule is a row of the table in docs/code.md, and lists what that row may import from this module.
    depguard:
      rules:
        main:
          list-mode: lax
          files:
            - "${base-path}/*.go"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/ui/cli
          deny: &upward
            - { pkg: github.com/ktrawl/ktrawl, desc: imports point only down the table in docs/code.md }
        cli:
          list-mode: lax
          files:
            - "${base-path}/ui/cli/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/config
            - github.com/ktrawl/ktrawl/kafkaops
            - github.com/ktrawl/ktrawl/themes
            - github.com/ktrawl/ktrawl/ui$
            - github.com/ktrawl/ktrawl/ui/app
            - github.com/ktrawl/ktrawl/ui/format
          deny: *upward
        root:
          files: ["${base-path}/ui/*.go", "!$test"]
          deny:
            - { pkg: github.com/ktrawl/ktrawl/ui/cli, desc: the command line starts the explorer }
        screens:
          list-mode: lax
          files:
            - "${base-path}/ui/*/**"
            - "!${base-path}/ui/cli/**"
            - "!${base-path}/ui/app/**"
            - "!${base-path}/ui/widget/**"
            - "!${base-path}/ui/keys/**"
            - "!${base-path}/ui/format/**"
            - "!${base-path}/ui/uitest/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/config
            - github.com/ktrawl/ktrawl/kafkaops
            - github.com/ktrawl/ktrawl/themes
            - github.com/ktrawl/ktrawl/ui/app
            - github.com/ktrawl/ktrawl/ui/format
            - github.com/ktrawl/ktrawl/ui/keys
            - github.com/ktrawl/ktrawl/ui/widget
          deny: *upward
        app:
          list-mode: lax
          files:
            - "${base-path}/ui/app/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/config
            - github.com/ktrawl/ktrawl/kafkaops
            - github.com/ktrawl/ktrawl/themes
            - github.com/ktrawl/ktrawl/ui/format
            - github.com/ktrawl/ktrawl/ui/keys
            - github.com/ktrawl/ktrawl/ui/widget
          deny: *upward
        widget:
          list-mode: lax
          files:
            - "${base-path}/ui/widget/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops
            - github.com/ktrawl/ktrawl/themes
            - github.com/ktrawl/ktrawl/ui/format
            - github.com/ktrawl/ktrawl/ui/keys
            - github.com/ktrawl/ktrawl/ui/widget
          deny: *upward
        format:
          list-mode: lax
          files:
            - "${base-path}/ui/format/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops
            - github.com/ktrawl/ktrawl/ui/format
          deny: *upward
        engine:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/*.go"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops/broker
            - github.com/ktrawl/ktrawl/kafkaops/decode
            - github.com/ktrawl/ktrawl/kafkaops/filter
            - github.com/ktrawl/ktrawl/kafkaops/group
            - github.com/ktrawl/ktrawl/kafkaops/jsontext
            - github.com/ktrawl/ktrawl/kafkaops/produce
            - github.com/ktrawl/ktrawl/kafkaops/record
            - github.com/ktrawl/ktrawl/kafkaops/scan
            - github.com/ktrawl/ktrawl/kafkaops/units
          deny: *upward
        demo:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/demo/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops
          deny: *upward
        transfer:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/scan/**"
            - "${base-path}/kafkaops/group/**"
            - "${base-path}/kafkaops/produce/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops/broker
            - github.com/ktrawl/ktrawl/kafkaops/record
            - github.com/ktrawl/ktrawl/kafkaops/units
          deny: *upward
        filter:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/filter/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops/decode
            - github.com/ktrawl/ktrawl/kafkaops/jsontext
            - github.com/ktrawl/ktrawl/kafkaops/record
            - github.com/ktrawl/ktrawl/kafkaops/units
          deny: *upward
        decode:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/decode/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops/broker
            - github.com/ktrawl/ktrawl/kafkaops/decode
            - github.com/ktrawl/ktrawl/kafkaops/jsontext
            - github.com/ktrawl/ktrawl/kafkaops/record
            - github.com/ktrawl/ktrawl/kafkaops/units
          deny: *upward
        broker:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/broker/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops/record
            - github.com/ktrawl/ktrawl/kafkaops/units
          deny: *upward
        record:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/record/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/kafkaops/jsontext
          deny: *upward
        config:
          list-mode: lax
          files:
            - "${base-path}/config/**"
            - "!$test"
          allow:
            - github.com/ktrawl/ktrawl/config
          deny: *upward
        leaves:
          list-mode: lax
          files:
            - "${base-path}/kafkaops/jsontext/**"
            - "${base-path}/kafkaops/units/**"
            - "${base-path}/themes/**"
            - "${base-path}/ui/keys/**"
            - "!$test"
          deny: *upward
        no-interface:
          files: ["${base-path}/kafkaops/**", "${base-path}/config/**"]
          deny:
            - { pkg: github.com/ktrawl/ktrawl/ui, desc: the engine and the settings know no interface }
            - { pkg: charm.land, desc: the engine and the settings know no interface }
            - { pkg: github.com/charmbracelet, desc: the engine and the settings know no interface }
        no-test-code:
          files: ["!$test", "!${base-path}/test/**", "!${base-path}/ui/uitest/**"]
          deny:
            - { pkg: github.com/ktrawl/ktrawl/test, desc: test code stays out of the product }
            - { pkg: github.com/ktrawl/ktrawl/ui/uitest, desc: test code stays out of the product }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
