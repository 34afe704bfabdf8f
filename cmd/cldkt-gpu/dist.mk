# Release archives and Python wheels with checksums, made on Linux amd64; docs/install.md describes them.

VERSION := $(shell sed -n 's/^const version = "\(.*\)"/\1/p' cmd/cldkt-gpu/version.go)
DIST_TARGETS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
DIST_FLAGS ?= -trimpath -ldflags=-s
# The GPU build is the only one that links to the C library. SYSROOT holds one this old.
# -idirafter undoes gorgonia.org/cu's -I/usr/include, which would put the host's headers first.
OLDEST_GLIBC := 2.17
SYSROOT_CC = $(CC) $(if $(SYSROOT),--sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64 -idirafter /usr/include)

.PHONY: dist

dist:
	@$(PYTHON) -c 'import hatchling' || { echo "the wheels need a PYTHON that has hatchling" >&2; exit 1; }
	rm -rf dist build/dist && mkdir dist
	$(MAKE) --no-print-directory $(DIST_TARGETS:%=archive-%)
	cd dist && sha256sum cldkt* >SHA256SUMS

stage = build/dist/cldkt-gpu-$(VERSION)-$*
target_env = CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*))
archive-linux-amd64: target_env = $(GPU_ENV) CC="$(SYSROOT_CC)" GOFLAGS="$(GOFLAGS) -tags=gpu,netgo,osusergo"
archive-linux-amd64: gpu-toolkit

archive-%:
	$(target_env) go build $(DIST_FLAGS) -o $(stage)/ ./cmd/cldkt-gpu
	@[ $* != linux-amd64 ] || { needs=$$(objdump -T $(stage)/cldkt-gpu | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1); \
		printf '%s\n' $$needs $(OLDEST_GLIBC) | sort -VC || \
		{ echo "the program needs glibc $$needs, not $(OLDEST_GLIBC): set SYSROOT as docs/install.md says" >&2; exit 1; }; }
	@cp -r LICENSE NOTICE.md $(wildcard README.md) docs $(stage)/ && cp data/demo/NOTICE.md $(stage)/NOTICE-demo.md
	@$(target_env) go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/cldkt-gpu | sort -u | \
		while read -r module folder; do printf '\n==== %s\n\n' $$module; \
		find "$$folder" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\)[^/]*' -exec cat {} +; done >$(stage)/LICENSES-libraries.txt
	cd build/dist && $(if $(filter windows-%,$*),zip -qr ../../dist/$(notdir $(stage)).zip,\
		tar --owner=0 --group=0 -czf ../../dist/$(notdir $(stage)).tar.gz) $(notdir $(stage))
	cd python && CLDKT_DIST_STAGE="$(CURDIR)/$(stage)" CLDKT_DIST_TARGET=$* $(PYTHON) -m hatchling build -t wheel -d ../dist
