find_package(rapidcheck REQUIRED)

tc_test(tc_differential_test LABEL unit
  SOURCES differential_test.cpp generator.cpp
  LIBRARIES tc_egraph tc_rules tc_ir_eval tc_ir_text rapidcheck fmt::fmt)
