find_package(CLI11 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED GLOBAL)
# Beast and Asio are only headers, and conda-forge's come with no CONFIG package.
find_path(HTN_BOOST boost/beast/http/parser.hpp REQUIRED DOC "The headers of Boost 1.81 or later")
add_library(htn_boost INTERFACE)
target_include_directories(htn_boost SYSTEM INTERFACE ${HTN_BOOST})
# Beast 1.81 wrongly asserts when the last chunk of an empty body arrives in pieces.
target_compile_definitions(htn_boost INTERFACE BOOST_DISABLE_ASSERTS)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET GLOBAL libpq)
pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

# Everything that needs no gRPC, Protocol Buffers or Prometheus.
file(GLOB sources CONFIGURE_DEPENDS
     access/*.cc host/*.cc log/*.cc registry/*.cc scheduling/*.cc store/*.cc watch/*.cc)
add_library(htn_server_core STATIC ${sources})
add_library(htn::server_core ALIAS htn_server_core)
target_link_libraries(htn_server_core
  PUBLIC htn::batch absl::any_invocable absl::time
  PRIVATE OpenSSL::SSL PkgConfig::libpq PkgConfig::sqlite3)

file(GLOB sources CONFIGURE_DEPENDS
     debugger/*.cc handlers/*.cc http/*.cc metrics/*.cc transport/*.cc)
add_library(htn_server STATIC server.cc ${sources})
add_library(htn::server ALIAS htn_server)
target_link_libraries(htn_server
  PUBLIC htn::server_core htn::wire
  PRIVATE gRPC::grpc++_reflection htn_boost OpenSSL::SSL prometheus-cpp::core
  INTERFACE $<TARGET_OBJECTS:htn_descriptors>)
include(debugger/assets.cmake)

add_executable(htnd flags.cc main.cc)
target_compile_definitions(htnd PRIVATE HTN_VERSION="${PROJECT_VERSION}")
target_link_libraries(htnd PRIVATE htn::server absl::synchronization CLI11::CLI11 OpenSSL::Crypto)
