add_subdirectory(cuda_host)

set(libraries tc_codegen tc_cuda_host tc_egraph tc_rules tc_ir_text fmt::fmt)
tc_test(codegen_test LABEL codegen
  SOURCES agreement.cpp cpu_code_test.cpp cpu_test.cpp cuda_launch_test.cpp cuda_test.cpp run_test.cpp support.cpp
  LIBRARIES ${libraries})
tc_test(cpu_vectors_test LABEL codegen SOURCES cpu_lanes_test.cpp cpu_math_test.cpp support.cpp LIBRARIES ${libraries})
tc_test(cuda_kernels_test LABEL codegen
  SOURCES cuda_kernels_test.cpp cuda_fast_entry_test.cpp cuda_narrow_test.cpp cuda_spread_test.cpp support.cpp
  LIBRARIES ${libraries} tc_ir_verify)
tc_test(gpu_test LABEL gpu SOURCES agreement.cpp cuda_kernels_test.cpp gpu_test.cpp support.cpp LIBRARIES ${libraries})

foreach(test codegen_test cpu_vectors_test cuda_kernels_test gpu_test)
  target_compile_definitions(${test} PRIVATE
    TC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TC_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
endforeach()
target_compile_definitions(gpu_test PRIVATE TC_ON_GPU)

tc_tool_test(cuda_compiler_test.py LABEL codegen CLASSES Barriers FloatOrder Launchers MockGpu Multipliers Resources Vectors)
tc_tool_test(cuda_tools_test.py LABEL codegen CLASSES FolderOnHost FolderWithNvcc NvccContracts)
tc_tool_test(cuda_tools_test.py LABEL corpus CLASSES MachineCode)
tc_tool_test(cuda_tools_test.py LABEL gpu CLASSES FolderOnGpu)
set_property(TEST codegen.FolderOnHost APPEND PROPERTY ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}"
  "TC_CUDA_FIBERS=$<TARGET_FILE:tc_cuda_fibers>")

tc_test(random_schedules_test
  LABEL codegen
  SOURCES random_schedules_test.cpp
  LIBRARIES tc_codegen_run tc_ir_kernel tc_ir_text tc_ir_verify fmt::fmt)
