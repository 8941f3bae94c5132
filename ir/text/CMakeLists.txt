tc_library(tc_ir_text
  SOURCES
    lexer.cpp
  PUBLIC tc_ir
  PRIVATE Boost::headers fmt::fmt)
