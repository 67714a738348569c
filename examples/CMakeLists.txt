add_library(htn_htnd_process STATIC support/htnd_process.cc)
add_library(htn::htnd_process ALIAS htn_htnd_process)
target_link_libraries(htn_htnd_process PUBLIC absl::statusor)

# The files that support/embedded.h serves. Editing one rebuilds the programs.
set(cases "")
foreach(path IN ITEMS
    blacksmith/smith.htn.yaml domains/blacksmith.htn.yaml domains/lib/movement.htn.yaml
    builders/builders.htn.yaml
    skirmish/skirmish.htn.yaml skirmish/replay.html skirmish/replay.js skirmish/replay_field.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND cases "  if (path == \"${path}\") return {path, R\"embedded(${text})embedded\"};\n")
endforeach()
configure_file(support/embedded.cc.in embedded.cc @ONLY)
add_library(htn_embedded STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
target_link_libraries(htn_embedded PUBLIC htn::planner)

find_package(CLI11 CONFIG REQUIRED)
add_library(htn_game_loop STATIC support/game_loop.cc)
target_link_libraries(htn_game_loop PUBLIC htn::client htn::htnd_process htn_embedded CLI11::CLI11)

foreach(game IN ITEMS blacksmith builders skirmish)
  file(GLOB sources CONFIGURE_DEPENDS ${game}/*.cc)
  add_executable(example-${game} ${sources})
  target_link_libraries(example-${game} PRIVATE htn_game_loop)
  add_dependencies(example-${game} htnd)
endforeach()
find_package(nlohmann_json CONFIG REQUIRED)
target_link_libraries(example-skirmish PRIVATE nlohmann_json::nlohmann_json)
