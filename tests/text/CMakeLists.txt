file(GLOB cases CONFIGURE_DEPENDS *.ir)
foreach(case IN LISTS cases)
  cmake_path(GET case STEM name)
  add_test(NAME text.${name}
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check.py" $<TARGET_FILE:tc-rewrite> "${case}")
  set_tests_properties(text.${name} PROPERTIES LABELS text)
endforeach()

tc_tool_test(test_docs.py LABEL text CLASSES Tutorial RuleReference Walkthroughs Links)
