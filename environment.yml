# Current releases of the compiler and libraries, on which scripts/build-current and the image build.
name: current
channels: [conda-forge]
dependencies:
  - gxx=15
  - cmake>=3.25
  - ninja
  - ccache
  - pkg-config
  - libgrpc=1.83
  - prometheus-cpp=1.3
  - libboost-headers=1.91
  - libfyaml=0.9
  - libpq
  - libsqlite
  - openssl=3
  - zlib
  - cli11=2
  - nlohmann_json=3
  - rapidjson
  - gtest
  - gmock
