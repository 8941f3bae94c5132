add_executable(tc-gpu-folder gpu_folder.cpp)
tc_configure(tc-gpu-folder)
target_link_libraries(tc-gpu-folder PRIVATE tc_cli)
target_compile_definitions(tc-gpu-folder PRIVATE TC_GPU_FILES="${CMAKE_CURRENT_SOURCE_DIR}/gpu")

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark was not found: tc_bench is left out")
  return()
endif()

add_executable(tc_bench engine_bench.cpp)
tc_configure(tc_bench)
target_link_libraries(tc_bench PRIVATE tc_egraph tc_rules tc_ir_text Boost::headers fmt::fmt benchmark::benchmark)
