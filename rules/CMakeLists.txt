file(GLOB rule_files CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.rules")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_rules.inc")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${rule_files}" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedRules.cmake"
  DEPENDS ${rule_files} "${PROJECT_SOURCE_DIR}/cmake/EmbedRules.cmake"
  COMMENT "Embedding the rule files"
  VERBATIM)
# A target of its own, so that `./dev lint` can make it without compiling anything.
add_custom_target(tc_embedded_rules DEPENDS "${embedded}")

tc_library(tc_rules
  SOURCES
    builtin.cpp
    language/functions.cpp
    language/includes.cpp
    language/notation.cpp
    language/rule.cpp
    language/rule_checks.cpp
    language/rule_syntax.cpp
    language/rule_typing.cpp
    language/statement.cpp
    "${embedded}"
  PUBLIC tc_egraph tc_ir
  PRIVATE tc_ir_eval tc_ir_text fmt::fmt)
add_dependencies(tc_rules tc_embedded_rules)
target_include_directories(tc_rules PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

tc_library(tc_rules_prover
  SOURCES
    proof/admission.cpp
    proof/build_identity.cpp
    proof/counterexample.cpp
    proof/declared_ranges.cpp
    proof/lint.cpp
    proof/needless_conditions.cpp
    proof/proof_cache.cpp
    proof/properties.cpp
    proof/prover.cpp
    proof/rounding_error.cpp
    proof/test_points.cpp
    proof/width_limit.cpp
  PUBLIC tc_rules
  PRIVATE tc_ir_eval tc_ir_smt tc_ir_text Threads::Threads fmt::fmt)

tc_library(tc_rules_synthesis
  SOURCES
    synthesis/atoms.cpp
    synthesis/author.cpp
    synthesis/cheaper_form.cpp
    synthesis/condition.cpp
    synthesis/generalize.cpp
    synthesis/judge.cpp
    synthesis/lookalikes.cpp
    synthesis/mine.cpp
    synthesis/naming.cpp
    synthesis/repair.cpp
    synthesis/right_constants.cpp
    synthesis/rule_terms.cpp
    synthesis/rulebook.cpp
    synthesis/separator.cpp
    synthesis/suggest.cpp
    synthesis/table.cpp
    synthesis/term_bank.cpp
    synthesis/vocabulary.cpp
  PUBLIC tc_rules_prover
  PRIVATE tc_ir_eval tc_ir_smt fmt::fmt)
