tc_library(tc_egraph_report
  SOURCES diff.cpp explain.cpp graphs.cpp text.cpp why_not.cpp work.cpp
  PUBLIC tc_egraph
  PRIVATE fmt::fmt)
