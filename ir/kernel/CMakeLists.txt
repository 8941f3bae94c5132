tc_library(tc_ir_kernel
  SOURCES
    bound.cpp
    free_names.cpp
    intervals.cpp
    kernel.cpp
    launch.cpp
    nesting.cpp
    range_walk.cpp
    reduction_calls.cpp
    reductions.cpp
    retype.cpp
    shapes.cpp
  PUBLIC tc_ir tc_ir_text
  PRIVATE fmt::fmt)
