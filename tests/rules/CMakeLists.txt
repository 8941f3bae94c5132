tc_test(rules_test
  LABEL rules
  SOURCES admission_test.cpp builtin_test.cpp calls_test.cpp functions_test.cpp language_test.cpp laws_test.cpp
    properties_test.cpp prover_test.cpp
  LIBRARIES tc_rules_prover tc_ir_eval tc_ir_kernel tc_ir_smt tc_ir_text tc_ir_verify)
target_compile_definitions(rules_test PRIVATE TC_HARD_RULES="${CMAKE_CURRENT_SOURCE_DIR}/hard.rules"
  TC_LAW_RULES="${CMAKE_CURRENT_SOURCE_DIR}/laws.rules")

tc_test(mutation_test LABEL rules SOURCES mutants.cpp mutation_test.cpp LIBRARIES tc_rules_prover)
target_compile_definitions(mutation_test PRIVATE TC_TUTORIAL="${PROJECT_SOURCE_DIR}/docs/tutorial.md")
