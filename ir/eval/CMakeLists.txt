tc_library(tc_ir_eval
  SOURCES
    array.cpp
    floats.cpp
    operations.cpp
  PUBLIC tc_ir
  PRIVATE Boost::headers fmt::fmt)
