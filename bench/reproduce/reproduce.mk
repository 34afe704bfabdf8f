# make reproduce DATA=DIR regenerates docs/results.md. Finished runs stay in runs/reproduce, so it
# trains only what is missing. docs/compare.md describes the other variables.
.PHONY: reproduce test-slurm

reproduce: $(if $(CUDA_HEADER),gpu-toolkit)
	$(if $(CUDA_HEADER),$(GPU_ENV)) go run $(if $(CUDA_HEADER),-tags gpu) ./bench/reproduce -data "$(DATA)" \
		-tables "$(TABLES)" -sets "$(SETS)" -models "$(MODELS)" -folds "$(or $(FOLDS),1)" -device "$(if $(filter file undefined,$(origin DEVICE)),auto,$(DEVICE))" \
		$(if $(RENDER),-render) $(if $(REDO),-redo)

# The Slurm example, on a one-node cluster of its own.
test-slurm: cpu
	PATH="$(CURDIR)/bin:$$PATH" deploy/slurm/test.sh
