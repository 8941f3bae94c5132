tc_library(tc_ir_smt
  SOURCES
    circuit_size.cpp
    encode_bitwise.cpp
    encode_floats.cpp
    encode_integers.cpp
    encode_vectors.cpp
    encoder.cpp
    fraction_lemmas.cpp
    linearizer.cpp
    polynomial.cpp
    product_lemmas.cpp
    search.cpp
    solver.cpp
    theorem.cpp
  PUBLIC tc_ir
  PRIVATE Boost::headers tc_z3)

add_subdirectory(verify)
