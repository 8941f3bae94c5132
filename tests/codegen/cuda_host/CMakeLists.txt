find_package(Boost 1.81 REQUIRED COMPONENTS context)

# Shared, so that the kernels that a test compiles and loads find it.
add_library(tc_cuda_fibers SHARED fibers.cpp)
tc_configure(tc_cuda_fibers)
target_link_libraries(tc_cuda_fibers PRIVATE Boost::context)

tc_library(tc_cuda_host SOURCES module.cpp PUBLIC tc_codegen_cuda PRIVATE tc_cuda_fibers fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(tc_cuda_host PRIVATE
  TC_CUDA_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/cuda.inc" TC_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
