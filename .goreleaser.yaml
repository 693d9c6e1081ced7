# `make release` builds all of this into dist/. A tag builds it in .github/workflows/release.yml.
version: 2
project_name: autocursor

before:
  hooks:
    - scripts/completions bin/completions

builds:
  - main: ./cmd/autocursor
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs
      - src: bin/completions/*
        dst: completions
        strip_parent: true

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Give the Cursor IDE a task and walk away
    maintainer: The autocursor authors
    homepage: https://github.com/autocursor/autocursor
    license: MIT
    section: devel
    # The program is static and starts without any of these. Git is what tells
    # what the agent changed; a model's key can stand in for tesseract.
    overrides:
      deb:
        dependencies: [git, ca-certificates]
        recommends: [tesseract-ocr]
        suggests: [tesseract-ocr-chi-sim]
      rpm:
        dependencies: [git-core, ca-certificates]
        recommends: [tesseract]
        suggests: [tesseract-langpack-chi_sim]
    contents:
      - {src: bin/completions/autocursor.bash, dst: /usr/share/bash-completion/completions/autocursor}
      - {src: bin/completions/autocursor.fish, dst: /usr/share/fish/vendor_completions.d/autocursor.fish}
      - {src: bin/completions/_autocursor, dst: /usr/share/zsh/vendor-completions/_autocursor, packager: deb}
      - {src: bin/completions/_autocursor, dst: /usr/share/zsh/site-functions/_autocursor, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/autocursor/copyright, packager: deb}
      - {src: LICENSE, dst: /usr/share/licenses/autocursor/LICENSE, packager: rpm, type: license}
      - {src: README.md, dst: /usr/share/doc/autocursor/README.md}
      - {src: docs, dst: /usr/share/doc/autocursor/docs, type: tree}

checksum:
  name_template: checksums.txt

snapshot:
  # In a clone with no remote, GoReleaser does not find the commit by itself.
  version_template: '{{ incpatch .Version }}-snapshot.g{{ envOrDefault "COMMIT" .ShortCommit }}'

release:
  draft: true
  prerelease: auto
