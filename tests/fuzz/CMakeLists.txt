if(TC_LIBFUZZER)
  # Only the readers count their branches, so that the engine stays fast enough for the other tests of this build.
  # It is what -fsanitize=fuzzer-no-link means, in a spelling that the precompiled header allows.
  set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  foreach(library tc_ir tc_ir_text tc_rules tc_codegen_run tc_cli)
    target_compile_options(${library} PRIVATE ${coverage})
  endforeach()
endif()

# fuzz_target(NAME LIBRARIES ... SEEDS patterns...): the program fuzz_NAME, and a test that replays its seeds. Those are
# inputs/NAME/*, where findings are kept too, and the files of the repository that the patterns match.
function(fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;SEEDS")
  add_executable(fuzz_${name} ${name}.cpp)
  tc_configure(fuzz_${name})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_link_libraries(fuzz_${name} PRIVATE fuzz_entry ${arg_LIBRARIES})
  tc_add_to_label(fuzz_${name} fuzz)

  list(TRANSFORM arg_SEEDS PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB seeds CONFIGURE_DEPENDS inputs/${name}/* ${arg_SEEDS})
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${seeds})
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
  list(JOIN seeds "," seed_list)
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${name}.seeds" "${seed_list}")
endfunction()

add_library(fuzz_entry OBJECT entry.cpp)
tc_configure(fuzz_entry)
if(TC_LIBFUZZER)
  target_link_options(fuzz_entry INTERFACE -fsanitize=fuzzer)
else()
  target_sources(fuzz_entry PRIVATE replay.cpp)
endif()

find_package(Boost 1.81 REQUIRED COMPONENTS json)
fuzz_target(ir LIBRARIES tc_ir_text SEEDS examples/*.ir tests/text/*.ir)
fuzz_target(rules LIBRARIES tc_rules SEEDS examples/*.rules rules/*.rules tests/rules/*.rules)
fuzz_target(batch LIBRARIES tc_cli Boost::json)
fuzz_target(npy LIBRARIES tc_codegen_run)
