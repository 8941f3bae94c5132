tc_test(tc_ir_eval_test LABEL unit
  SOURCES evaluate_test.cpp kernel_test.cpp threads_test.cpp
  LIBRARIES tc_ir_eval tc_ir_kernel tc_ir_text)
