# The Debian package that scripts/package makes.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The htn project")
set(CPACK_PACKAGE_DESCRIPTION
    "The server htnd, the tool htn, the C++ libraries with their headers and
CMake package, the .proto files and the JSON schemas.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What find_package(htn) needs, and a server does not.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "pkg-config, libabsl-dev, libfyaml-dev, libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
include(CPack)

# The terms of the code that is compiled in, not linked.
foreach(package IN ITEMS libcli11-dev nlohmann-json3-dev rapidjson-dev)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party RENAME ${package})
endforeach()
install(DIRECTORY /usr/local/share/dagre/terms/ OPTIONAL
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party)
