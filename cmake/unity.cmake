# Most of the time that a file takes to compile goes on the libraries' headers and templates. So each
# target compiles the files that it has in one folder as a single unit. Those files must not give
# two things the same name, even in unnamed namespaces.
function(htn_group_by_folder directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX [[\.cc$]])
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory} NORMALIZE)
      get_source_file_property(generated ${source} TARGET_DIRECTORY ${target} GENERATED)
      if(NOT generated)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target}
                                    PROPERTIES UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()

  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    htn_group_by_folder(${child})
  endforeach()
endfunction()

cmake_language(DEFER CALL htn_group_by_folder ${PROJECT_SOURCE_DIR})

# A unit includes its files by their full paths. Leaving those out of __FILE__ lets ccache serve
# one checkout with what another has compiled.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# GCC takes a file that a unit includes for a header, and so warns of types in unnamed namespaces.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
