tc_library(tc_codegen_cuda
  SOURCES
    driver.cpp
    expressions.cpp
    launch.cpp
    nvrtc.cpp
    prelude.cpp
    scalars.cpp
    statements.cpp
  PUBLIC tc_codegen_common
  PRIVATE fmt::fmt)
target_compile_definitions(tc_codegen_cuda PRIVATE TC_WITH_CUDA=$<BOOL:${TC_WITH_CUDA}>)
