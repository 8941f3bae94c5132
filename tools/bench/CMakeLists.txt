find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark was not found: tc_bench is left out")
  return()
endif()

add_executable(tc_bench engine_bench.cpp)
tc_configure(tc_bench)
target_link_libraries(tc_bench PRIVATE tc_egraph tc_rules tc_ir_text Boost::headers fmt::fmt benchmark::benchmark)
