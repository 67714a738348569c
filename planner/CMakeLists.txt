pkg_check_modules(fyaml REQUIRED IMPORTED_TARGET libfyaml)
pkg_check_modules(rapidjson REQUIRED IMPORTED_TARGET RapidJSON)

file(GLOB sources CONFIGURE_DEPENDS */*.cc)
htn_library(planner ${sources})
# Pairing neighbouring stores into vector ones stalls the loads that follow them in the machine.
target_compile_options(htn_planner PRIVATE -fno-tree-slp-vectorize -fno-math-errno)
target_compile_features(htn_planner PUBLIC cxx_std_20)
target_include_directories(htn_planner PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(htn_planner
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::int128 absl::status absl::statusor absl::strings
         absl::str_format Threads::Threads
  PRIVATE PkgConfig::fyaml $<BUILD_INTERFACE:PkgConfig::rapidjson>)
