tc_library(tc_codegen_cuda
  SOURCES
    driver.cpp
    entries.cpp
    expressions.cpp
    launch.cpp
    launcher.cpp
    module.cpp
    nvrtc.cpp
    prelude.cpp
    reductions.cpp
    scalars.cpp
    statements.cpp
    target.cpp
  PUBLIC tc_codegen_common
  PRIVATE Boost::headers fmt::fmt tc_ir_operations)
target_compile_definitions(tc_codegen_cuda PRIVATE TC_WITH_CUDA=$<BOOL:${TC_WITH_CUDA}>)
