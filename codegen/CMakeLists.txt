option(TC_WITH_LLVM "Build the CPU back end, if LLVM 19 or newer is found" ON)
option(TC_WITH_CUDA "Load NVRTC and the CUDA driver when they are needed" ON)

tc_library(tc_codegen_common
  SOURCES c_header.cpp c_names.cpp reserved_names.cpp shared_library.cpp survey.cpp
  PUBLIC tc_ir_eval
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS})

add_subdirectory(llvm)
add_subdirectory(cuda)
add_subdirectory(run)

add_library(tc_codegen INTERFACE)
target_link_libraries(tc_codegen INTERFACE tc_codegen_llvm tc_codegen_cuda tc_codegen_run)
