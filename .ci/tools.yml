# The programs that .ci/run needs and Debian lacks.
name: tools
channels: [conda-forge]
dependencies:
  - docker-compose=5
  - dotnet-sdk=10
  - kubernetes-helm=4
