# Configuring installs this into the build tree when a dependency is missing: see cmake/dependencies.cmake.
name: pleat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libboost-headers
  - xsimd=14.2
  - catch2=3.8.0  # Later builds need a newer libstdc++ than g++ 12 has.
  - eigen=5.0
  - libjpeg-turbo
  - libpng
  - zlib
  - mdspan=0.6
  - dlpack=1.3
