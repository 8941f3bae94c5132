include(CMakeFindDependencyMacro)
find_dependency(Boost 1.81)
find_dependency(fmt)
find_dependency(rapidcheck)
find_dependency(Threads)

if(NOT TARGET tc_z3)
  find_library(Z3_LIBRARY z3 REQUIRED)
  add_library(tc_z3 UNKNOWN IMPORTED)
  set_target_properties(tc_z3 PROPERTIES IMPORTED_LOCATION "${Z3_LIBRARY}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/tc-rewrite-targets.cmake")
