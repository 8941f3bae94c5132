tc_test(tc_ir_text_test LABEL unit
  SOURCES expr_test.cpp inference_test.cpp log_test.cpp notation_test.cpp program_test.cpp
  LIBRARIES tc_ir_text)
target_compile_definitions(tc_ir_text_test PRIVATE TC_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
