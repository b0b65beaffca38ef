# The compiler, the libraries and the tools that build fedbandit. scripts/environment installs them.
channels:
  - conda-forge
dependencies:
  - ccache=4.14
  - cmake=4.4.4
  - gxx_linux-64=16.2.0
  - ninja=1.13.2
  - patchelf=0.19.2
  - pkg-config=0.29.2  # Cap'n Proto's CMake package calls it.
  - python=3.14.8  # Vowpal Wabbit and pycapnp have no wheels for 3.15.
  - sysroot_linux-64=2.28  # The oldest glibc that the program runs on.

  - capnproto=1.5.0
  - catch2=3.16.0
  - cli11=2.7.2
  - eigen=5.0.1
  - fast_float=8.1.0
  - libabseil=20260526.0
  - libboost-devel=1.91.0
  - libhwy=1.4.0
  - lz4-c=1.10.0
  - openssl=3.6.5  # Cap'n Proto is not built for 4.0.
  - prometheus-cpp=1.3.0
  - rocksdb=11.8.1
  - simdjson=4.6.11
  - spdlog=1.17.0
  - tomlplusplus=3.3.0
  - xxhash=0.8.3
  - zlib=1.3.2
