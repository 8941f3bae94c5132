set(libraries tc_codegen tc_ir_text fmt::fmt)
tc_test(codegen_test LABEL codegen
  SOURCES agreement.cpp cpu_test.cpp cuda_test.cpp run_test.cpp support.cpp
  LIBRARIES ${libraries})
tc_test(gpu_test LABEL gpu SOURCES agreement.cpp gpu_test.cpp support.cpp LIBRARIES ${libraries})

foreach(test codegen_test gpu_test)
  target_compile_definitions(${test} PRIVATE
    TC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TC_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
endforeach()
