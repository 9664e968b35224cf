version: 2
project_name: ktrawl

before:
  hooks:
    - go run ./docs/generate build

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - LICENSE
      - CHANGELOG.md
      - docs/*.md
      - { src: build/completions/*, dst: completions }
      - { src: build/man/*, dst: man }

nfpms:
  - formats: [deb]
    description: A terminal explorer for Kafka topics
    maintainer: The ktrawl authors
    license: MIT
    section: utils
    contents:
      - { src: LICENSE, dst: /usr/share/doc/ktrawl/copyright }
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: build/completions/ktrawl.bash, dst: /usr/share/bash-completion/completions/ktrawl }
      - { src: build/completions/_ktrawl, dst: /usr/share/zsh/vendor-completions/_ktrawl }
      - { src: build/completions/ktrawl.fish, dst: /usr/share/fish/vendor_completions.d/ktrawl.fish }

checksum:
  name_template: checksums.txt

# CHANGELOG.md is the changelog, and the files in dist/ are the release.
changelog:
  disable: true
release:
  disable: true
