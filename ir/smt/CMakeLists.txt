tc_library(tc_ir_smt
  SOURCES
    cases.cpp
    circuits.cpp
    encode_bit_vectors.cpp
    encode_bitwise.cpp
    encode_exponentials.cpp
    encode_floats.cpp
    encode_integers.cpp
    encode_powers.cpp
    encoder.cpp
    fraction_lemmas.cpp
    linearizer.cpp
    polynomial.cpp
    product_lemmas.cpp
    search.cpp
    solver.cpp
    theorem.cpp
  PUBLIC tc_ir
  PRIVATE Boost::headers tc_ir_eval tc_z3)

add_subdirectory(verify)
