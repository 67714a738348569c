# cmake -DROOT=FOLDER -DLAYERS=LIST -P check_layers.cmake
#
# Fails if a file includes a header from a folder above its own. From the ground up the folders are
# include/htn, the LAYERS of planner/, wire, and then client and server side by side.
cmake_minimum_required(VERSION 3.25)

# The public headers whose code is in client/. Any folder may include the others.
set(client_headers "^htn/(batch|client|problem_builder|runner)\\.h$")

# check(FOLDER ALLOWED...): the files in FOLDER may include the project's headers only from ALLOWED.
function(check folder)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.h ${ROOT}/${folder}/*.cc)
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1" header "${line}")
      if(header MATCHES "${client_headers}" AND NOT folder STREQUAL "include")
        set(home client)
      elseif(header MATCHES "^htn(_internal|/v1)/")
        set(home wire)  # Generated from proto/.
      elseif(header MATCHES "^(planner/[^/]+|wire|client|server|tests|bench|examples|\\.\\.)/")
        set(home ${CMAKE_MATCH_1})
      else()
        continue()
      endif()
      if(NOT home IN_LIST ARGN)
        message(SEND_ERROR "${file} includes ${header}, but ${folder} may not depend on ${home}.")
      endif()
    endforeach()
  endforeach()
endfunction()

check(include)
set(below "")
foreach(layer IN LISTS LAYERS)
  list(APPEND below planner/${layer})
  check(planner/${layer} ${below})
endforeach()
check(wire ${below} wire)
check(client ${below} wire client)
check(server ${below} wire server)

file(GLOB strays RELATIVE ${ROOT} ${ROOT}/planner/*/*.h ${ROOT}/planner/*/*.cc)
list(TRANSFORM strays REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES strays)
list(REMOVE_ITEM strays ${below})
foreach(folder IN LISTS strays)
  message(SEND_ERROR "${folder} is not among the layers in planner/CMakeLists.txt.")
endforeach()
