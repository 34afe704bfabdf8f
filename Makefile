# `go build` and `go test ./...` need only Go. Make adds the GPU build, the releases and the checks.

.DEFAULT_GOAL := build
.PHONY: build cpu install test test-race test-arm64 lint lint-gpu check-generated clean

-include gpu/gpu.mk bench/bench.mk bench/reproduce/reproduce.mk cmd/cldkt-gpu/dist.mk python/python.mk

PREFIX ?= /usr/local
LINT := golangci-lint run --allow-parallel-runners

# bin/cldkt-gpu, with GPU support where there is a CUDA toolkit.
build: $(if $(CUDA_HEADER),gpu,cpu)
	@echo "built bin/cldkt-gpu $(if $(CUDA_HEADER),for GPUs and CPUs,for CPUs only: cuda.h was not found (set CUDA_HOME))"

cpu:
	go build -o bin/cldkt-gpu ./cmd/cldkt-gpu

# It builds nothing, so that it works under sudo, where Go is seldom on the path.
install:
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/cldkt-gpu "$(DESTDIR)$(PREFIX)/bin/"

test:
	go test ./...

# The tests of ops run the reference alone, which has one thread and is slow under the detector.
test-race:
	go test -race -short $$(go list ./... | grep -v /ops)

# The NEON kernels, under qemu-user.
test-arm64:
	GOARCH=arm64 go test -short -exec qemu-aarch64 ./cpu/...

lint:
	$(LINT) ./...
	cd cpu/simd/gen && $(LINT) ./...

lint-gpu: gpu-toolkit
	$(GPU_ENV) $(LINT) --build-tags gpu ./...

check-generated:
	go mod tidy -diff
	go -C cpu/simd/gen mod tidy -diff
	@before=$$(cat cpu/simd/*_gen* | cksum) && go generate ./cpu/simd && [ "$$before" = "$$(cat cpu/simd/*_gen* | cksum)" ] || \
		{ echo "cpu/simd's generated files were stale: commit what 'go generate ./cpu/simd' writes" >&2; exit 1; }

clean:
	rm -rf bin build dist
