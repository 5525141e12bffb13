# `./dev conda` builds this with rattler-build. Its packages are those of environment.yml that the
# installed programs need.
context:
  version: 0.1.0

package:
  name: borescope
  version: ${{ version }}

source:
  path: ../../..

build:
  skip: not linux
  # As in development: this Clang looks for headers and libraries in its own prefix.
  merge_build_and_host_envs: true
  script:
    - >-
      cmake -S . -B build -G Ninja -D BORESCOPE_TESTS=OFF -D CMAKE_BUILD_TYPE=Release
      -D CMAKE_C_COMPILER=clang -D CMAKE_CXX_COMPILER=clang++ -D CMAKE_LINKER_TYPE=LLD
      -D "CMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" -D "CMAKE_PREFIX_PATH=$PREFIX"
      -D "BORESCOPE_OTHER_NODES=${BORESCOPE_OTHER_NODES-}"
    - cmake --build build --target installables --parallel "$CPU_COUNT"
    - cmake --install build --prefix "$PREFIX"

requirements:
  host:
    - clangxx 22.*
    - compiler-rt 22.*
    - lld 22.*
    - cmake
    - ninja
    - esbuild
    - sysroot_${{ target_platform }} 2.34.*
    - libstdcxx
    - libgcc
    - nodejs 26.*
    - qt6-main 6.*
    - fmt
    - nlohmann_json 3.*
    - libtree-sitter 0.26.*
    - cli11 2.*
    - zlib
    - zstd
    - libboost-headers
    - libabseil
    - libcapstone 5.*
    - libdwarf
    - libdwarf-dev
    - wabt
    - bdw-gc
  run:
    - ${{ pin_compatible("libstdcxx", upper_bound=None) }}
    - ${{ pin_compatible("libgcc", upper_bound=None) }}
  ignore_run_exports:
    # These are compiled in, or loaded only by a program that has them.
    from_package: [libtree-sitter, wabt, bdw-gc]

tests:
  - files:
      source: [tests/packages/programs/lock.test.mjs]
    script:
      - borescope --version | grep -F "borescope ${{ version }} "
      - npm init --yes >/dev/null && npm pkg set "scripts.test=node --test tests/packages/programs/lock.test.mjs"
      - borescope run --timeout 20 -o hung.json -- npm test || true
      - (borescope why hung.json || true) | grep -A 8 resolver-never-called | grep lock.test.mjs
      - borescope view hung.json --screenshot hung.png && test -s hung.png

about:
  summary: Says why a promise hung, steps the Wasm that a program ran, and fuzzes Wasm decoders
