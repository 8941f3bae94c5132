# What the command line and the Python package share. Nothing here reads a file or prints.
tc_library(tc_tools_common
  SOURCES findings.cpp given_types.cpp input_names.cpp kernel_pairs.cpp option_use.cpp predicates.cpp
  PUBLIC tc_egraph tc_ir_kernel tc_ir_text tc_ir_verify tc_rules_prover
  PRIVATE fmt::fmt)
