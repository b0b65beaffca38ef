# Clang, for libFuzzer. scripts/fuzz installs it.
channels:
  - conda-forge
dependencies:
  - clangxx=23.1.3
  - compiler-rt=23.1.3
