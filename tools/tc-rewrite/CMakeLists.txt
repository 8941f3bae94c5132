find_package(CLI11 2.1 REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json)

add_executable(tc-rewrite
  check_rules.cpp
  command_line.cpp
  files.cpp
  inputs.cpp
  kernels.cpp
  main.cpp
  optimize.cpp
  run.cpp
  simplify.cpp
  simplify_batch.cpp
  stats.cpp)
tc_configure(tc-rewrite)
target_link_libraries(tc-rewrite PRIVATE Boost::json CLI11::CLI11 fmt::fmt)
# Until every library exists, link those that do.
foreach(library tc_rules_prover tc_rules tc_egraph tc_codegen_run tc_codegen_llvm tc_codegen_cuda tc_codegen
    tc_ir_kernel tc_ir_eval tc_ir_text tc_ir)
  target_link_libraries(tc-rewrite PRIVATE $<TARGET_NAME_IF_EXISTS:${library}>)
endforeach()
target_link_options(tc-rewrite PRIVATE -Wl,--unresolved-symbols=ignore-in-object-files)
