tc_test(smt_test
  LABEL unit
  SOURCES digits_test.cpp encoder_test.cpp reordering_test.cpp reshaping_test.cpp solver_test.cpp storage_test.cpp
          verify_test.cpp
  LIBRARIES tc_ir_smt tc_ir_verify tc_ir_eval tc_ir_text tc_z3 Boost::headers fmt::fmt)
