# The Python package's checks; docs/python.md describes it. python/environment.yml has the tools.

PYTHON ?= python3

.PHONY: check-python

# The tests see the package only as pip installs it.
check-python:
	cd python && $(PYTHON) -m ruff check . && $(PYTHON) -m ruff format --check . && $(PYTHON) -m mypy
	rm -rf build/python
	$(PYTHON) -m pip install --quiet --no-index --no-build-isolation --no-deps --target build/python ./python
	cd python && PYTHONPATH="$(CURDIR)/build/python" $(PYTHON) -m pytest -q
