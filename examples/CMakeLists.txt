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

add_executable(example-blacksmith blacksmith/main.cc blacksmith/village.cc)
target_link_libraries(example-blacksmith PRIVATE htn::runner htn_embedded)

add_executable(example-builders builders/main.cc builders/site.cc)
target_link_libraries(example-builders PRIVATE htn::client htn::htnd_process htn_embedded)
add_dependencies(example-builders htnd)

find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS skirmish/*.cc)
add_executable(example-skirmish ${sources})
target_link_libraries(example-skirmish PRIVATE htn::client htn::htnd_process htn_embedded
                                               CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(example-skirmish htnd)
