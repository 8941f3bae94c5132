# Headers sit beside their sources and are included as <tc/ir/...>, through links in the build tree.
set(TC_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${TC_INCLUDE_DIR}/tc")
foreach(folder ir egraph rules codegen tools tests)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${TC_INCLUDE_DIR}/tc/${folder}" SYMBOLIC)
endforeach()

# One unit for each folder, so that the headers that its sources share are read and instantiated once.
# It is not for the libraries that users build, which must compile source by source.
function(tc_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "in/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Gives a target the project's language level, warnings and include path.
function(tc_configure target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${TC_INCLUDE_DIR}>")
  # Without contraction, the interpreter and constant folding round after every operation.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${TC_WERROR}>:-Werror>)
  if(TC_SANITIZE)
    tc_compile_cheaply(${target})
  endif()
endfunction()

# tc_library(NAME SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...])
function(tc_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  tc_configure(${name})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# The target LABEL_tests builds the test programs of one label.
function(tc_add_to_label target label)
  if(NOT TARGET ${label}_tests)
    add_custom_target(${label}_tests)
  endif()
  add_dependencies(${label}_tests ${target})
endfunction()

# tc_test(NAME LABEL label SOURCES ... LIBRARIES ...): a GoogleTest program whose cases carry one CTest label.
function(tc_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  tc_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  # Test bodies take longer to optimize than to run.
  target_compile_options(${name} PRIVATE -O0)
  tc_compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(TC_SANITIZE)
    # GoogleTest's package sets GTEST_HAS_PTHREAD, which the precompiled header has worked out for itself.
    target_compile_options(${name} PRIVATE -Wno-macro-redefined)
  endif()
  tc_add_to_label(${name} ${arg_LABEL})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${arg_LABEL})
endfunction()

# tc_tool_test(SCRIPT LABEL label CLASSES ...): one CTest case for each unittest class of a script that runs tc-rewrite.
function(tc_tool_test script)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "CLASSES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(environment "TC_REWRITE=$<TARGET_FILE:tc-rewrite>" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools"
    "CC=${CMAKE_C_COMPILER}" PYTHONDONTWRITEBYTECODE=1 "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
  foreach(class IN LISTS arg_CLASSES)
    add_test(NAME ${folder}.${class} COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${class})
    set_tests_properties(${folder}.${class} PROPERTIES
      LABELS ${arg_LABEL} ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
  endforeach()
endfunction()
