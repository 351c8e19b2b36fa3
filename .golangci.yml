version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, forbidigo, gocritic, intrange, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    # Imports run one way, as docs/architecture.md shows. Each layer may import
    # format, base, names and what its rule allows, but nothing else of this module.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "**/internal/names/**", "${config-path}/format/*.go", "!$test"]
          deny: &module
            - {pkg: github.com/binsize/binsize/, desc: imports run one way; see docs/architecture.md}
            - {pkg: github.com/spf13/, desc: only internal/cli knows of a command line}
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
        store:
          list-mode: lax
          files: ["**/internal/store/**", "${config-path}/reader/*.go", "${config-path}/writer/*.go", "!$test"]
          deny: *module
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
            - github.com/binsize/binsize/internal/store
        analysis:
          list-mode: lax
          files: ["**/internal/analysis/**", "!$test"]
          deny: *module
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
            - github.com/binsize/binsize/internal/analysis
            - github.com/binsize/binsize/internal/store
            - github.com/binsize/binsize/reader
        query:
          list-mode: lax
          files: ["${config-path}/query/*.go", "!$test"]
          deny: *module
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
            - github.com/binsize/binsize/internal/analysis
            - github.com/binsize/binsize/internal/store
            - github.com/binsize/binsize/reader
        render:
          list-mode: lax
          files: ["**/internal/render/**", "${config-path}/convert/*.go", "!$test"]
          deny: *module
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
            - github.com/binsize/binsize/internal/render
            - github.com/binsize/binsize/query
            - github.com/binsize/binsize/internal/analysis
            - github.com/binsize/binsize/internal/store
            - github.com/binsize/binsize/reader
            - github.com/binsize/binsize/internal/binary
        binary:
          list-mode: lax
          files: ["**/internal/binary/**", "!$test"]
          deny: *module
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
            - github.com/binsize/binsize/internal/binary
        debuginfo:
          list-mode: lax
          files: ["**/internal/debuginfo/**", "!$test"]
          deny: *module
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
            - github.com/binsize/binsize/internal/debuginfo
            - github.com/binsize/binsize/internal/binary
        attribute:
          list-mode: lax
          files: ["**/internal/attribute/**", "${config-path}/extract/*.go", "!$test"]
          deny: *module
          allow:
            - github.com/binsize/binsize/format
            - github.com/binsize/binsize/internal/base
            - github.com/binsize/binsize/internal/names
            - github.com/binsize/binsize/internal/attribute
            - github.com/binsize/binsize/internal/debuginfo
            - github.com/binsize/binsize/internal/binary
            - github.com/binsize/binsize/internal/analysis/dependency
            - github.com/binsize/binsize/internal/analysis/group
            - github.com/binsize/binsize/internal/analysis/graph
        containers:
          files: ["!**/internal/binary/**", "!$test"]
          deny:
            - {pkg: github.com/binsize/binsize/internal/binary/ar$, desc: open a binary with package container}
            - {pkg: github.com/binsize/binsize/internal/binary/elf$, desc: open a binary with package container}
            - {pkg: github.com/binsize/binsize/internal/binary/macho$, desc: open a binary with package container}
            - {pkg: github.com/binsize/binsize/internal/binary/pe$, desc: open a binary with package container}
            - {pkg: github.com/binsize/binsize/internal/binary/wasm$, desc: open a binary with package container}
    forbidigo:
      forbid:
        - pattern: ^(os\.(Getenv|LookupEnv|Environ|ExpandEnv)|debug\.Set(GCPercent|MemoryLimit)|runtime\.GC)$
          msg: only the commands read the environment or tune the garbage collector
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path: '(^|/)(cmd|bench|internal/cli|internal/testing)/|_test\.go$'}
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
