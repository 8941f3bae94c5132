tc_library(tc_codegen_run
  SOURCES
    bind.cpp
    borrowed.cpp
    compare.cpp
    execute.cpp
    memory.cpp
    npy.cpp
    sizes.cpp
    trial_sizes.cpp
    trials.cpp
  PUBLIC tc_ir_eval
  PRIVATE tc_codegen_llvm tc_codegen_cuda tc_ir_text fmt::fmt)
