name: borescope
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=26
  - qt6-main=6
  - clangxx=22
  - compiler-rt=22
  - clang-tools=22
  - lld=22
  - cmake
  - ninja
  - fmt
  - nlohmann_json=3
  - libtree-sitter=0.26
  - simdjson
  - cli11=2
  - zlib
  - gtest
  - benchmark
  - libdwarf
  - libdwarf-dev
  - wabt
  - bdw-gc
  - llvm-tools=22
  - shellcheck
