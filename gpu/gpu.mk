# The GPU build and its checks; docs/gpu.md describes them. CUDA_HOME selects the toolkit.

CUDA_ROOTS := $(or $(CUDA_HOME),$(patsubst %/bin/nvcc,%,$(shell command -v nvcc)) /usr/local/cuda /opt/cuda /usr)
# Empty where there is no toolkit.
CUDA_HEADER := $(firstword $(wildcard $(foreach root,$(CUDA_ROOTS),\
	$(root)/include/cuda.h $(root)/targets/x86_64-linux/include/cuda.h)))
CUDA_INCLUDE := $(abspath $(dir $(CUDA_HEADER)))
CUDA_BIN := $(dir $(firstword $(wildcard $(CUDA_ROOTS:%=%/bin/nvcc))))
GPU_OUT := $(CURDIR)/build/gpu

# Goes before any go or golangci-lint command that has the tag gpu, in a rule that needs gpu-toolkit.
GPU_ENV = CGO_ENABLED=1 CGO_CFLAGS="-O2 -I$(CURDIR)/gpu/driver/include -I$(CUDA_INCLUDE)" CGO_LDFLAGS="-L$(GPU_OUT)/link"

KERNEL_SOURCES := $(sort $(wildcard kernels/*.cu))
KERNEL_HEADERS := $(wildcard kernels/*.cuh)

.PHONY: gpu gpu-toolkit fatbin check-fatbin test-cuda bench-host gpu-check rehearse-gpu-check $(GPU_OUT)/kernels.fatbin

# The empty library satisfies cu's -lcuda. Package gpu/driver loads the real one at run time.
gpu-toolkit:
	@test -n "$(CUDA_HEADER)" || { echo "cuda.h was not found: set CUDA_HOME to a CUDA 12 or 13 toolkit" >&2; exit 1; }
	@mkdir -p $(GPU_OUT)/link && printf '!<arch>\n' >$(GPU_OUT)/link/libcuda.a

gpu: gpu-toolkit
	$(GPU_ENV) go build -tags gpu $(GO_BUILD_FLAGS) -o bin/cldkt-gpu ./cmd/cldkt-gpu

# Kernels for real cards.

GPU_ARCHITECTURES := 75 80 86 89 90 100 120

$(GPU_OUT)/kernels.fatbin:
	@$(CUDA_BIN)nvcc --version | grep -q 'release 12\.9' || { echo "the fatbin is built by nvcc 12.9: set CUDA_HOME" >&2; exit 1; }
	@mkdir -p $(@D) && printf '#include "%s"\n' $(notdir $(KERNEL_SOURCES)) >$(@D)/kernels.cu
	cd $(@D) && $(abspath $(CUDA_BIN))/nvcc -std=c++17 -I../../kernels -fatbin -Xfatbin -compress-all -Xptxas -v \
		-Werror all-warnings $(foreach sm,$(GPU_ARCHITECTURES),-gencode arch=compute_75,code=sm_$(sm)) \
		-gencode arch=compute_75,code=compute_75 kernels.cu -o $(@F) 2>ptxas.log || { cat ptxas.log >&2; exit 1; }
	@PATH="$(abspath $(CUDA_BIN)):$$PATH" kernels/report.sh $(@D)/ptxas.log $@

fatbin: $(GPU_OUT)/kernels.fatbin
	cp $< kernels/

check-fatbin: $(GPU_OUT)/kernels.fatbin
	@cmp -s $< kernels/kernels.fatbin || { echo "kernels/kernels.fatbin is stale: run make fatbin" >&2; exit 1; }

# The same kernels on the CPU, behind an emulated driver.

SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
EMULATOR_CXX = $(CXX) -std=c++17 -O2 -g1 -fPIC -fno-strict-aliasing -fno-semantic-interposition -Wall -Werror \
	-Wno-unknown-pragmas -Wno-maybe-uninitialized -Ikernels -idirafter $(CUDA_INCLUDE) $(SANITIZERS)
EMULATOR_PARTS := $(patsubst kernels/%,$(GPU_OUT)/objects/%.o,$(KERNEL_SOURCES) $(wildcard kernels/emulator/*.cpp))
EMULATOR_HEADERS := $(KERNEL_HEADERS) kernels/emulator/device.h
EMULATOR := $(GPU_OUT)/emulator/libcuda.so.1
# Goes before a program that should find the emulator as its driver.
EMULATED = env LD_LIBRARY_PATH=$(dir $(EMULATOR)) LD_PRELOAD=$(shell $(CXX) -print-file-name=libasan.so) \
	ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0

# The scheduler is most of the running time, and no kernel's fault lies in it.
$(GPU_OUT)/objects/emulator/threads.cpp.o: SANITIZERS :=
$(GPU_OUT)/objects/%.o: kernels/% $(EMULATOR_HEADERS) | gpu-toolkit
	@mkdir -p $(@D)
	$(EMULATOR_CXX) -x c++ -c $< -o $@

$(EMULATOR): $(EMULATOR_PARTS)
	@mkdir -p $(@D)
	$(EMULATOR_CXX) -shared $^ -o $@

# Emulators with a fault planted in a kernel, which gpu/faults_test.go expects to be caught. Each
# names its source, and then the edit.
PLANT_barrier := memory.cu '/the hidden values are complete/d'
PLANT_overrun := memory.cu 's/min(row + 1, last)/row + 1/'
PLANT_warp := chain.cu '/__syncwarp/d'
PLANTED := $(foreach fault,barrier overrun warp,$(GPU_OUT)/planted/$(fault)/libcuda.so.1)
PLANTED_SOURCE = $(firstword $(PLANT_$*))

$(GPU_OUT)/planted/%/libcuda.so.1: $(EMULATOR_PARTS)
	@mkdir -p $(@D)
	sed $(filter-out $(PLANTED_SOURCE),$(PLANT_$*)) kernels/$(PLANTED_SOURCE) >$(@D)/planted.cu
	$(EMULATOR_CXX) -O0 -shared $(filter-out %/$(PLANTED_SOURCE).o,$^) -x c++ $(@D)/planted.cu -o $@

test-cuda: gpu-toolkit
	$(MAKE) -f gpu/gpu.mk -j2 $(EMULATOR) $(PLANTED)
	$(GPU_ENV) PLANTED_EMULATORS=$(GPU_OUT)/planted go test -tags gpu -count=1 -exec '$(EMULATED)' $(TEST_FLAGS) \
		./gpu/... ./device/

# What a default five-fold run asks of the host. A real run on the CPU first finds its epochs. The driver is built
# without sanitizers, which would count as the host's time.

BENCH_DATA = $(or $(DATA),data/demo/forget_se.csv.gz)
BARE_OUT := $(GPU_OUT)/bare

bench-host: gpu
	@$(MAKE) -s -f gpu/gpu.mk -j2 GPU_OUT=$(BARE_OUT) SANITIZERS= $(BARE_OUT)/emulator/libcuda.so.1
	$(GPU_ENV) go build -tags gpu -o $(BARE_OUT)/ ./bench/host
	bin/cldkt-gpu train "$(BENCH_DATA)" --cv --device cpu --out $(BARE_OUT)/real --overwrite --json >$(BARE_OUT)/real.json
	@LD_LIBRARY_PATH=$(BARE_OUT)/emulator $(BARE_OUT)/host $(BARE_OUT)/real.json "$(BENCH_DATA)"

# A bundle that checks and times a real card, and needs only the driver there.

BUNDLE := build/gpu-check

gpu-check: gpu-toolkit
	rm -rf $(BUNDLE) && mkdir -p $(BUNDLE)/bench
	$(GPU_ENV) go build -tags gpu -ldflags=-s -o $(BUNDLE)/ ./cmd/cldkt-gpu ./bench/profile
	cp gpu/check.sh $(BUNDLE)/ && cp bench/*.py $(BUNDLE)/bench/ && cp data/demo/NOTICE.md $(BUNDLE)/
	gzip -dcf "$(BENCH_DATA)" >$(BUNDLE)/data.csv
	tar -C build -czf $(BUNDLE).tar.gz gpu-check
	@test $$(wc -c <$(BUNDLE).tar.gz) -lt 40000000 || { echo "$(BUNDLE).tar.gz is over 40 MB" >&2; exit 1; }
	@echo "On a machine with a card: tar xf gpu-check.tar.gz && gpu-check/check.sh"

rehearse-gpu-check: gpu-check $(EMULATOR)
	rm -rf $(GPU_OUT)/gpu-check && tar -C $(GPU_OUT) -xf $(BUNDLE).tar.gz
	REHEARSE='$(EMULATED)' $(GPU_OUT)/gpu-check/check.sh
