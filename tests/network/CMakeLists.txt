# Debian's Python packages, gRPC among them, are installed for the system's interpreter alone.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  add_test(NAME network_${module} COMMAND /usr/bin/python3 -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST network_${module} PROPERTY ENVIRONMENT
    HTN_BIN=$<TARGET_FILE_DIR:htnd> PROTOC=$<TARGET_FILE:protobuf::protoc>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
endforeach()
