# micromamba create -f bench/environment.yml
# For DEVICE=cuda, use pytorch-gpu in place of pytorch-cpu. torch.compile also needs a C++ compiler.
name: cldkt-bench
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13
  - numpy
  - ruff=0.16
  - mypy=1.20
