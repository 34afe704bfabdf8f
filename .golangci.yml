version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, lll, misspell, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    lll: {line-length: 120, tab-width: 4}
    gocritic: {disable-all: true, enabled-checks: [initClause]}
    # The order of docs/architecture.md. Each rule lists the folders that its files may import; a $ takes
    # the package alone, without those below it. Only cmd, bench and tests may import anything.
    depguard:
      rules:
        plumbing:
          files: ["${config-path}/internal/**", "!$test"]
          list-mode: lax
          deny: &project [{pkg: cldkt-gpu/, desc: "a folder imports only folders below it"}]
          allow: [cldkt-gpu/internal]
        ops-and-metrics:
          files: ["${config-path}/ops/*.go", "${config-path}/metrics/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal]
        back-ends:
          files: ["${config-path}/cpu/**", "${config-path}/gpu/**", "${config-path}/kernels/**", "${config-path}/ops/*/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops, cldkt-gpu/cpu, cldkt-gpu/gpu, cldkt-gpu/kernels]
        device:
          files: ["${config-path}/device/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops, cldkt-gpu/cpu, cldkt-gpu/gpu]
        source:
          files: ["${config-path}/data/internal/source/**", "${config-path}/data/features/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal]
        read:
          files: ["${config-path}/data/internal/read/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/data/internal/source]
        sniff:
          files: ["${config-path}/data/internal/sniff/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/data/internal/source, cldkt-gpu/data/internal/read]
        data:
          files: ["${config-path}/data/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/data/internal]
        encode-and-pykt:
          files: ["${config-path}/data/encode/**", "${config-path}/data/pykt/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops$, cldkt-gpu/data]
        model:
          files: ["${config-path}/model/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops$, cldkt-gpu/metrics, cldkt-gpu/data]
        zoo:
          files: ["${config-path}/model/zoo/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/ops$, cldkt-gpu/data, cldkt-gpu/model$]
        wholegraph:
          files: ["${config-path}/model/wholegraph/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/ops$, cldkt-gpu/ops/conformance, cldkt-gpu/data, cldkt-gpu/model$]
        train-and-live:
          files: ["${config-path}/train/*.go", "${config-path}/live/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops$, cldkt-gpu/metrics, cldkt-gpu/cpu$, cldkt-gpu/device, cldkt-gpu/data, cldkt-gpu/model]
        assess:
          files: ["${config-path}/assess/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops$, cldkt-gpu/metrics, cldkt-gpu/data, cldkt-gpu/model, cldkt-gpu/live]
        study:
          files: ["${config-path}/train/study/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops$, cldkt-gpu/metrics, cldkt-gpu/device, cldkt-gpu/data, cldkt-gpu/model, cldkt-gpu/train$, cldkt-gpu/assess]
        serve:
          files: ["${config-path}/serve/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/metrics, cldkt-gpu/data, cldkt-gpu/model, cldkt-gpu/live, cldkt-gpu/serve]
        report:
          files: ["${config-path}/report/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [cldkt-gpu/internal, cldkt-gpu/ops$, cldkt-gpu/metrics, cldkt-gpu/data, cldkt-gpu/model, cldkt-gpu/live, cldkt-gpu/report]
formatters:
  enable: [gofmt]
