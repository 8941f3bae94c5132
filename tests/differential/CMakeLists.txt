# A library, so that unlike the bodies of tests it is compiled with optimization.
tc_library(tc_differential
  SOURCES
    calls.cpp
    campaign.cpp
    case.cpp
    check_expressions.cpp
    check_program.cpp
    choices.cpp
    executors.cpp
    expressions.cpp
    inputs.cpp
    isolation.cpp
    options.cpp
    programs.cpp
  PUBLIC tc_egraph tc_rules tc_ir_eval tc_ir_text
  PRIVATE tc_codegen_llvm tc_cuda_host fmt::fmt)

add_executable(tc-differential main.cpp)
tc_configure(tc-differential)
target_link_libraries(tc-differential PRIVATE tc_differential)

tc_test(tc_differential_test LABEL unit SOURCES cinn_test.cpp differential_test.cpp eager_test.cpp LIBRARIES tc_differential)
