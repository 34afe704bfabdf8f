# micromamba create -f python/environment.yml
name: cldkt-python
channels: [conda-forge]
dependencies:
  - python=3.12
  - pandas=3.0
  - pyarrow
  - pip
  - hatchling
  - pytest
  - matplotlib-base
  - ruff=0.16
  - mypy=1.20
  - pandas-stubs=3.0
