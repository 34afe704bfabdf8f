# The comparison with PyTorch; docs/benchmark.md describes it. bench/environment.yml has the tools.

PYTHON ?= python3
bench bench-parity: DATA ?= data/demo/forget_se.csv.gz
bench bench-parity: DEVICE ?= cpu

.PHONY: bench bench-parity lint-python

bench: build
	$(PYTHON) bench/run.py bin/cldkt-gpu "$(DATA)" --device $(DEVICE) $(BENCH_FLAGS)

bench-parity: build
	$(PYTHON) bench/run.py bin/cldkt-gpu "$(DATA)" --device $(DEVICE) --parity-only

lint-python:
	cd bench && $(PYTHON) -m ruff check . && $(PYTHON) -m ruff format --check . && $(PYTHON) -m mypy .
