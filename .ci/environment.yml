# The linters, which are too large to make every build wait for.
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - llvm-openmp=22.1.0
  - shellcheck=0.11.0
