tc_library(tc_ir_kernel
  SOURCES
    accesses.cpp
    free_names.cpp
    kernel.cpp
    launch.cpp
    multipliers.cpp
    narrow.cpp
    queries.cpp
    range_walk.cpp
    reduction_calls.cpp
    reductions.cpp
    retype.cpp
    scalarize.cpp
    shapes.cpp
    source_kernels.cpp
    spread.cpp
    structure.cpp
    temporaries.cpp
    vector_accesses.cpp
  PUBLIC tc_ir tc_ir_text
  PRIVATE fmt::fmt)
