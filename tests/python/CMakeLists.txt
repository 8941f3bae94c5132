if(NOT TC_BUILD_PYTHON)
  return()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

# tc_python_test(SCRIPT [LABEL label] CLASSES ... [ENVIRONMENT ...]): one CTest case for each unittest class of a script
# that imports the package from the build tree.
function(tc_python_test script)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "CLASSES;ENVIRONMENT")
  if(NOT arg_LABEL)
    set(arg_LABEL python)
  endif()
  tc_add_to_label(tc_python ${arg_LABEL})
  set(environment ${arg_ENVIRONMENT} "TC_REWRITE=$<TARGET_FILE:tc-rewrite>" PYTHONDONTWRITEBYTECODE=1
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/tools:${PROJECT_SOURCE_DIR}/tools/bench/models"
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
  foreach(class IN LISTS arg_CLASSES)
    add_test(NAME ${arg_LABEL}.${class} COMMAND Python::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${class})
    set_tests_properties(${arg_LABEL}.${class} PROPERTIES
      LABELS ${arg_LABEL} ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
  endforeach()
endfunction()

tc_python_test(test_functions.py CLASSES Simplify Prove Optimize RuleFiles Errors Stubs)
tc_python_test(test_nodes.py CLASSES Expressions Statements)
tc_python_test(test_analyzer.py CLASSES Building Facts Scheduling)
tc_python_test(test_peers.py CLASSES Notation)
tc_python_test(test_sympy.py CLASSES Sympy RandomSympy)
tc_python_test(test_tvm.py CLASSES Arithmetic Floats Memory Structure Pass)
tc_python_test(test_tvm_generated.py CLASSES Generated)
tc_python_test(test_tvm_model.py CLASSES Model)
if(NOT TARGET tc_llvm)
  return()
endif()
tc_python_test(test_functions.py CLASSES Manual)
tc_python_test(test_kernels.py CLASSES Calls Refusals Threads)
tc_python_test(test_process.py CLASSES Exports Neighbours ProcessState)

# The packages are compiled as this build is, so that they take its objects from its ccache.
string(TOUPPER "CMAKE_CXX_FLAGS_${CMAKE_BUILD_TYPE}" flags)
set(same_build "")
foreach(name CMAKE_BUILD_TYPE CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS ${flags}
    CMAKE_EXE_LINKER_FLAGS TC_WERROR)
  string(APPEND same_build "${name}=${${name}}\n")
endforeach()
file(CONFIGURE OUTPUT same_build.txt CONTENT "@same_build@" @ONLY)
if(CMAKE_CXX_COMPILER_LAUNCHER STREQUAL "ccache")
  execute_process(COMMAND ccache --get-config cache_dir OUTPUT_VARIABLE cache OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
tc_python_test(test_package.py LABEL package CLASSES FromFolder FromWheel FromGit MissingLibraries
  ENVIRONMENT "TC_BUILD_FOLDER=${PROJECT_BINARY_DIR}" "CCACHE_DIR=${cache}")
