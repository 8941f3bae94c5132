tc_library(tc_ir_loops
  SOURCES measures.cpp names.cpp plain_form.cpp split.cpp statement_list.cpp
  PUBLIC tc_ir
  PRIVATE tc_ir_text)
