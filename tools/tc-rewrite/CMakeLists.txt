find_package(CLI11 2.1 REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json)

# All but `main`, so that a fuzz target can link it.
add_library(tc_cli STATIC
  arguments.cpp
  batch_case.cpp
  check_rules.cpp
  command_line.cpp
  equiv.cpp
  files.cpp
  inputs.cpp
  inspector.cpp
  optimize.cpp
  ordered_pool.cpp
  own_output.cpp
  progress.cpp
  protected_files.cpp
  prove.cpp
  run.cpp
  session.cpp
  simplify.cpp
  simplify_batch.cpp
  statement_at.cpp
  suggest.cpp
  verification.cpp)
tc_configure(tc_cli)
target_link_libraries(tc_cli PUBLIC
  tc_codegen tc_egraph tc_egraph_report tc_tools_common tc_ir_eval tc_ir_kernel tc_ir_text tc_ir_verify tc_rules tc_rules_prover tc_rules_synthesis Boost::json CLI11::CLI11 fmt::fmt
  Threads::Threads)

set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS TC_VERSION="${PROJECT_VERSION}")

add_executable(tc-rewrite main.cpp)
tc_configure(tc-rewrite)
target_link_libraries(tc-rewrite PRIVATE tc_cli)
