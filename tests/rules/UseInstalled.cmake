# Installs BUILD under WORK, then builds and runs user_project/ against that alone.
file(REMOVE_RECURSE "${WORK}")
execute_process(COMMAND "${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/prefix"
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
execute_process(
  COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/user_project" -B "${WORK}/build" -G "${GENERATOR}"
          "-DCMAKE_PREFIX_PATH=${WORK}/prefix" "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}"
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${WORK}/build" COMMAND_ERROR_IS_FATAL ANY)

execute_process(COMMAND "${WORK}/build/my_rules_test" OUTPUT_VARIABLE report)
foreach(expected
    "OK . MyRules.twice" "FAILED  . MyRules.div_self" "div_self: counterexample: x = 0"
    "OK . MyRules.trusted_square" "FAILED  . MyRules.square" "FAILED  . Missing.Loads" "missing.rules: error: "
    "PASSED  . 2 tests")
  if(NOT report MATCHES "${expected}")
    message(FATAL_ERROR "'${expected}' is not in:\n${report}")
  endif()
endforeach()
file(REMOVE_RECURSE "${WORK}")
