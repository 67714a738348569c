pkg_check_modules(fyaml REQUIRED IMPORTED_TARGET libfyaml)
pkg_check_modules(rapidjson REQUIRED IMPORTED_TARGET RapidJSON)

# The folders, from the ground up. Each is a library, and may include only those before it.
set(layers base model document check hddl load machine compiler any cache explain search answer
           verify live match)
set(dependencies absl::flat_hash_map absl::flat_hash_set absl::int128 absl::status absl::statusor
                 absl::strings absl::str_format Threads::Threads)

# Games link them all as one archive, htn::planner.
htn_library(planner)
target_compile_features(htn_planner PUBLIC cxx_std_20)
target_include_directories(htn_planner PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(htn_planner PUBLIC ${dependencies} PRIVATE PkgConfig::fyaml)

set(below ${dependencies})
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cc)
  add_library(htn_planner_${layer} OBJECT ${sources})
  htn_position_independent(htn_planner_${layer})
  # Pairing neighbouring stores into vector ones stalls the loads that follow them in the machine.
  target_compile_options(htn_planner_${layer} PRIVATE -fno-tree-slp-vectorize -fno-math-errno)
  target_link_libraries(htn_planner_${layer} PUBLIC ${below})
  target_sources(htn_planner PRIVATE $<TARGET_OBJECTS:htn_planner_${layer}>)
  set(below htn_planner_${layer})
endforeach()
target_link_libraries(htn_planner_document PRIVATE PkgConfig::fyaml PkgConfig::rapidjson)
# What GCC inlines depends on the size of the unit, so the hottest code is optimised file by file.
set_target_properties(htn_planner_machine htn_planner_search PROPERTIES UNITY_BUILD OFF)

# An #include that goes upwards fails the build.
set(patterns include/*.h planner/*.h planner/*.cc wire/*.h wire/*.cc client/*.h client/*.cc
             server/*.h server/*.cc)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE checked CONFIGURE_DEPENDS ${patterns})
set(script ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake)
add_custom_command(OUTPUT layers.checked
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DLAYERS=${layers}" -P ${script}
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked
  DEPENDS ${script} ${checked}
  COMMENT "Checking that no #include goes upwards"
  VERBATIM)
target_sources(htn_planner PRIVATE layers.checked)
