tc_library(tc_ir_kernel
  SOURCES
    accesses.cpp
    bound.cpp
    drafts.cpp
    free_names.cpp
    intervals.cpp
    kernel.cpp
    launch.cpp
    nesting.cpp
    range_walk.cpp
    real_range.cpp
    reduction_calls.cpp
    reductions.cpp
    retype.cpp
    shapes.cpp
    structure.cpp
    temporaries.cpp
  PUBLIC tc_ir tc_ir_text
  PRIVATE fmt::fmt)
