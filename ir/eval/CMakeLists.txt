# Apart from the interpreter, because the parser needs it and the interpreter needs the printer.
tc_library(tc_ir_operations SOURCES floats.cpp operations.cpp PUBLIC tc_ir)

tc_library(tc_ir_eval
  SOURCES
    arguments.cpp
    array.cpp
    collectives.cpp
    evaluate.cpp
    interpreter.cpp
    lockstep.cpp
    machine.cpp
    races.cpp
    sampler.cpp
    step.cpp
    unbounded.cpp
  PUBLIC tc_ir tc_ir_operations tc_ir_kernel
  PRIVATE Boost::headers fmt::fmt)
