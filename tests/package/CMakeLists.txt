# Other projects are compiled as this build is, so that those which hold tc-rewrite take its objects from ccache.
string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
set(settings "")
foreach(name CMAKE_BUILD_TYPE CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS
    CMAKE_CXX_FLAGS_${configuration} CMAKE_EXE_LINKER_FLAGS CMAKE_INSTALL_LIBDIR PROJECT_VERSION TC_COMPONENTS TC_WERROR)
  string(APPEND settings "${name}=${${name}}\n")
endforeach()
file(CONFIGURE OUTPUT settings.txt CONTENT "@settings@" @ONLY)

foreach(name IN LISTS TC_COMPONENTS)
  tc_add_to_label(tc_${name}_shared package)
endforeach()
tc_add_to_label(tc-rewrite package)

# Unlike tc_tool_test, this leaves XDG_CACHE_HOME alone, since ccache reads it.
function(tc_package_test script)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "CLASSES")
  set(environment "TC_BUILD_FOLDER=${PROJECT_BINARY_DIR}" "CMAKE_COMMAND=${CMAKE_COMMAND}"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools" PYTHONDONTWRITEBYTECODE=1)
  foreach(class IN LISTS arg_CLASSES)
    add_test(NAME package.${class} COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${class})
    set_tests_properties(package.${class} PROPERTIES
      LABELS package ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
  endforeach()
endfunction()

tc_package_test(test_installed.py CLASSES Headers Libraries MovedTool)
tc_package_test(test_consumers.py CLASSES FindPackage CinnPass RulesSuite CppManual)
tc_package_test(test_subproject.py CLASSES AddSubdirectory FetchContent)

# Never built here. They tell clang-tidy and editors how to read these sources, most of which are whole programs.
file(GLOB sources consumer/*.cpp "${PROJECT_SOURCE_DIR}/examples/cinn_pass/*.cpp")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_library(tc_consumer_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(tc_consumer_${name} PRIVATE tc::core)
  set_target_properties(tc_consumer_${name} PROPERTIES CXX_STANDARD 17)
endforeach()
