add_library(htn_htnd_process STATIC support/htnd_process.cc)
add_library(htn::htnd_process ALIAS htn_htnd_process)
target_include_directories(htn_htnd_process PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(htn_htnd_process PUBLIC absl::statusor)
