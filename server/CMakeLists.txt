find_package(CLI11 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED GLOBAL)

# The registry, the pool and the jobs: no gRPC, Protocol Buffers or Prometheus.
file(GLOB sources CONFIGURE_DEPENDS registry/*.cc scheduling/*.cc)
add_library(htn_server_core STATIC ${sources})
add_library(htn::server_core ALIAS htn_server_core)
target_link_libraries(htn_server_core PUBLIC htn::batch absl::any_invocable PRIVATE OpenSSL::Crypto)

file(GLOB sources CONFIGURE_DEPENDS handlers/*.cc metrics/*.cc transport/*.cc)
add_library(htn_server STATIC server.cc ${sources})
add_library(htn::server ALIAS htn_server)
target_link_libraries(htn_server
  PUBLIC htn::server_core htn::wire
  PRIVATE htn::grpc gRPC::grpc++_reflection prometheus-cpp::pull
  INTERFACE $<TARGET_OBJECTS:htn_descriptors>)

add_executable(htnd main.cc)
target_compile_definitions(htnd PRIVATE HTN_VERSION="${PROJECT_VERSION}")
target_link_libraries(htnd PRIVATE htn::server absl::synchronization CLI11::CLI11)
