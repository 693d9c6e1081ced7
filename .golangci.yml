version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        public-packages-import-nothing-internal:
          files: ["**/cursor/*.go", "**/regions/*.go", "**/vision/*.go", "**/orchestrator/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/autocursor/autocursor/internal/pixels]
          deny:
            - pkg: github.com/autocursor/autocursor/internal
              desc: imports point down
        channels-do-not-know-the-loop:
          files: ["**/internal/channel/**", "!$test"]
          deny:
            - pkg: github.com/autocursor/autocursor/orchestrator
              desc: a channel yields State and takes Commands, and no more
        product-does-not-know-the-stand-in:
          files: ["$all", "!$test", "!**/internal/standin/**"]
          deny:
            - pkg: github.com/autocursor/autocursor/internal/standin
              desc: the stand-in is for tests and the demo
  exclusions:
    presets: [std-error-handling]
    rules:
      # Messages for users often start with a name, such as Cursor.
      - linters: [staticcheck]
        text: ST1005
      - linters: [revive]
        text: error-strings
      # conda-forge's build is older, and its errcheck does not look at channels.
      - linters: [nolintlint]
        text: is unused for linter "errcheck"
formatters:
  enable: [gofmt, goimports]
