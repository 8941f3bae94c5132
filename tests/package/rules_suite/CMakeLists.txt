cmake_minimum_required(VERSION 3.25)
project(my-rules LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(tc-rewrite REQUIRED)
find_package(GTest REQUIRED)

add_executable(my_rules_test my_rules_test.cpp)
target_link_libraries(my_rules_test PRIVATE tc::core GTest::gtest_main)
target_compile_definitions(my_rules_test PRIVATE RULES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
