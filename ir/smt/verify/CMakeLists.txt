tc_library(tc_ir_verify
  SOURCES
    comparison.cpp
    definedness.cpp
    digits.cpp
    equal_quotients.cpp
    exact_casts.cpp
    facts.cpp
    flatten.cpp
    lookahead.cpp
    lowering.cpp
    memory.cpp
    names.cpp
    nest.cpp
    obligations.cpp
    refinement.cpp
    reordering.cpp
    reshaping.cpp
    storage.cpp
    units.cpp
    verify.cpp
    witness.cpp
  PUBLIC tc_ir
  PRIVATE tc_ir_eval tc_ir_smt tc_ir_text Boost::headers fmt::fmt)
