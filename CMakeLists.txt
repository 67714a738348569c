cmake_minimum_required(VERSION 3.25)
project(htn VERSION 0.1.0 DESCRIPTION "An HTN planning service for game servers" LANGUAGES C CXX)

option(HTN_BUILD_SERVICE "Build htnd, htn and the examples, and so htn::client" ${PROJECT_IS_TOP_LEVEL})
option(HTN_BUILD_CLIENT "Build htn::client, which needs gRPC, even without the service" OFF)
option(HTN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HTN_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(HTN_UNITY_BUILD "Compile the files of each folder as one unit" ON)
if(HTN_BUILD_SERVICE)
  set(HTN_BUILD_CLIENT ON)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# -O3 compiles more slowly and plans no faster.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Fused multiply-adds would make plans differ between processors.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(HTN_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

set(CMAKE_UNITY_BUILD ${HTN_UNITY_BUILD})
if(HTN_UNITY_BUILD)
  include(cmake/unity.cmake)
endif()

find_package(absl CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Only the project's own targets see the internal headers.
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

# An engine's plug-in is a shared object, so the code that games link is position-independent. It
# still calls its own functions as directly as a program does.
function(htn_position_independent target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
endfunction()

# htn_library(NAME SOURCE...): htn::NAME, a library that games link.
function(htn_library name)
  add_library(htn_${name} STATIC ${ARGN})
  add_library(htn::${name} ALIAS htn_${name})
  set_target_properties(htn_${name} PROPERTIES EXPORT_NAME ${name})
  htn_position_independent(htn_${name})
endfunction()

add_subdirectory(planner)
add_subdirectory(wire)
add_subdirectory(client)
if(HTN_BUILD_CLIENT)
  add_subdirectory(proto)
endif()
if(HTN_BUILD_SERVICE)
  add_subdirectory(server)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
if(HTN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
endif()
