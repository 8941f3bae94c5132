file(GLOB rule_files CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.rules")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_rules.inc")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${rule_files}" "-DOUTPUT=${embedded}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/EmbedRules.cmake"
  DEPENDS ${rule_files} EmbedRules.cmake
  COMMENT "Embedding the rule files"
  VERBATIM)
# A target of its own, so that `./dev lint` can make it without compiling anything.
add_custom_target(tc_embedded_rules DEPENDS "${embedded}")

tc_library(tc_rules
  SOURCES
    builtin.cpp
    includes.cpp
    functions.cpp
    rule.cpp
    rule_checks.cpp
    rule_syntax.cpp
    rule_typing.cpp
    statement.cpp
    "${embedded}"
  PUBLIC tc_egraph tc_ir
  PRIVATE tc_ir_text)
add_dependencies(tc_rules tc_embedded_rules)
target_include_directories(tc_rules PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

find_package(rapidcheck REQUIRED)

tc_library(tc_rules_prover
  SOURCES
    admission.cpp
    build_identity.cpp
    counterexample.cpp
    lint.cpp
    proof_cache.cpp
    properties.cpp
    prover.cpp
    rounding_error.cpp
    test_points.cpp
    test_values.cpp
    width_limit.cpp
  PUBLIC tc_rules
  PRIVATE tc_ir_eval tc_ir_smt tc_ir_text rapidcheck Threads::Threads fmt::fmt)
