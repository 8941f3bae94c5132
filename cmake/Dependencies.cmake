find_package(Boost 1.81 REQUIRED)
# A parent project may build its own.
if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()
find_package(Threads REQUIRED)

# Debian's Z3 has no CMake package. LLVM links this same library, so there is one copy in the process.
find_path(Z3_INCLUDE_DIR z3++.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
add_library(tc_z3 UNKNOWN IMPORTED)
set_target_properties(tc_z3 PROPERTIES
  IMPORTED_LOCATION "${Z3_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${Z3_INCLUDE_DIR}")

if(TC_BUILD_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
endif()
