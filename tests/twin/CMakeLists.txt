file(GLOB sources CONFIGURE_DEPENDS match/*.cc story/*.cc)
add_library(htn_twin STATIC ${sources})
target_link_libraries(htn_twin PUBLIC htn_property htn::runner)
target_compile_options(htn_twin PRIVATE -O1)

htn_test(twin_test . htn_twin)
