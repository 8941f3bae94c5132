cmake_minimum_required(VERSION 3.25)
project(tc-rewrite VERSION 0.1.0 LANGUAGES C CXX)

option(TC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TC_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(TC_WERROR "Treat warnings as errors" OFF)
option(TC_BUILD_TOOLS "Build the tc-rewrite program" ${PROJECT_IS_TOP_LEVEL})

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

# A parent project may go on to find another LLVM, so the one found here is cached under a name of its own.
if(TC_LLVM_DIR)
  set(LLVM_DIR "${TC_LLVM_DIR}")
endif()
set(given_llvm_dir "${LLVM_DIR}")
add_subdirectory(codegen)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT given_llvm_dir)
  set(TC_LLVM_DIR "${LLVM_DIR}" CACHE PATH "The LLVM_DIR of tc-rewrite as a subproject" FORCE)
  unset(LLVM_DIR CACHE)
endif()

if(TC_BUILD_TOOLS OR TC_BUILD_TESTS OR TC_BUILD_PYTHON)
  add_subdirectory(tools)
endif()
include(cmake/PublicLibraries.cmake)
include(cmake/Install.cmake)

if(TC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
