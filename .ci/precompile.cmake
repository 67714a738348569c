# For CMAKE_PROJECT_INCLUDE: precompiles the libraries' headers in each target of several files.
# That hides a missing #include, so only the sanitizers' builds use it.
function(htn_precompile folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    list(FILTER sources INCLUDE REGEX [[\.cc$]])
    list(LENGTH sources count)
    if(count LESS 4)
      continue()
    endif()
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <cmath> <functional> <map> <memory> <mutex> <span> <variant>
      <absl/container/flat_hash_map.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
      <absl/strings/str_format.h> <absl/strings/str_join.h>)
    if(libraries MATCHES GTest::)
      target_precompile_headers(${target} PRIVATE <gmock/gmock.h>)
    endif()
  endforeach()

  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    htn_precompile(${child})
  endforeach()
endfunction()

cmake_language(DEFER CALL htn_precompile ${PROJECT_SOURCE_DIR})
