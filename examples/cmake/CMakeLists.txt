# A game's own project. It uses an installed htn or, given HTN_GIT_URL, builds one with itself.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES C CXX)

option(GAME_USES_SERVER "Also build the program that asks htnd, which needs gRPC" OFF)

if(HTN_GIT_URL)
  include(FetchContent)
  set(HTN_BUILD_CLIENT ${GAME_USES_SERVER})
  FetchContent_Declare(htn GIT_REPOSITORY ${HTN_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(htn)
elseif(GAME_USES_SERVER)
  find_package(htn 0.1 REQUIRED)
else()
  find_package(htn 0.1 REQUIRED COMPONENTS planner)
endif()

# A shared library, as an engine's plug-in is.
add_library(brain SHARED brain.cc)
target_link_libraries(brain PRIVATE htn::planner)
add_executable(embedded embedded.cc)
target_link_libraries(embedded PRIVATE brain)

if(GAME_USES_SERVER)
  add_executable(remote remote.cc)
  target_link_libraries(remote PRIVATE htn::client)
endif()
