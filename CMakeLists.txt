cmake_minimum_required(VERSION 3.25)
project(tc-rewrite VERSION 0.1.0 LANGUAGES C CXX)

option(TC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TC_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(TC_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/Targets.cmake)
if(SKBUILD)
  include(tools/python/SystemPackages.cmake)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)

add_subdirectory(ir)
add_subdirectory(egraph)
add_subdirectory(rules)
add_subdirectory(codegen)
add_subdirectory(tools)
include(cmake/Install.cmake)

if(TC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
