tc_test(egraph_test LABEL unit
  SOURCES analyzer_test.cpp bits_test.cpp decide_test.cpp dependences_test.cpp dialect_test.cpp
    extract_test.cpp graph_test.cpp loops_test.cpp match_test.cpp
    portable_test.cpp range_test.cpp scope_test.cpp support.cpp trace_test.cpp types_test.cpp
  LIBRARIES tc_egraph tc_rules tc_ir_text tc_ir_eval tc_ir_verify fmt::fmt Boost::headers Threads::Threads)

tc_test(queries_test LABEL unit SOURCES queries_test.cpp query_properties_test.cpp support.cpp
  LIBRARIES tc_egraph tc_rules tc_ir_expr_operators tc_ir_text tc_ir_eval Boost::headers)

tc_test(scaling_test LABEL unit SOURCES scaling_test.cpp support.cpp
  LIBRARIES tc_egraph tc_rules tc_ir_text tc_ir_verify Boost::headers fmt::fmt)

# A program of its own, since the thread sanitizer's build needs no other.
tc_test(optimizer_test LABEL unit SOURCES optimizer_test.cpp support.cpp
  LIBRARIES tc_egraph tc_rules tc_ir_text tc_ir_verify Boost::headers Threads::Threads)
