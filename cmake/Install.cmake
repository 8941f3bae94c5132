# Installs the program, the libraries and the package that find_package(tc-rewrite) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(runtime COMPONENT tc-rewrite-runtime)
set(development COMPONENT tc-rewrite-development)

set(core_headers
  egraph/analyzer.h egraph/costs.h egraph/functions.h egraph/optimizer.h
  ir/cpu_model.h ir/expr_operators.h ir/kernel/kernel.h ir/smt/verify/verify.h ir/text/parser.h ir/text/printer.h
  rules/admission.h rules/gtest.h)
set(cpu_headers codegen/c_header.h codegen/llvm/cpu.h)
set(cuda_headers codegen/cuda/cuda.h)

# Builds all that `cmake --install` copies, and no tests.
add_custom_target(tc_installed)

set(pending "")
foreach(name IN LISTS TC_COMPONENTS)
  list(APPEND pending ${${name}_headers})
  add_dependencies(tc_installed tc_${name}_shared)
  install(TARGETS tc_${name}_shared EXPORT tc-rewrite-targets
    LIBRARY ${runtime} NAMELINK_COMPONENT tc-rewrite-development
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endforeach()

# Those headers, and all that they include.
set(installed_headers "")
while(pending)
  list(POP_FRONT pending header)
  if(header IN_LIST installed_headers)
    continue()
  endif()
  list(APPEND installed_headers ${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/tc/${folder}" ${development})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(STRINGS ${header} included REGEX "^#include <tc/")
  list(TRANSFORM included REPLACE "^#include <tc/(.*)>.*" "\\1")
  list(APPEND pending ${included})
endwhile()

if(TARGET tc_llvm)
  add_dependencies(tc_installed tc_llvm)
endif()
if(TARGET tc-rewrite)
  add_dependencies(tc_installed tc-rewrite)
  set_target_properties(tc-rewrite PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tc-rewrite RUNTIME ${runtime})
endif()
# Not CMAKE_INSTALL_DOCDIR, which in a subproject is the parent's.
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/tc-rewrite" ${runtime})

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tc-rewrite")
set(config "${PROJECT_BINARY_DIR}/package/tc-rewrite-config")
configure_file(cmake/tc-rewrite-config.cmake.in "${config}.cmake" @ONLY)
write_basic_package_version_file("${config}-version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${config}.cmake" "${config}-version.cmake" DESTINATION "${package_folder}" ${development})
install(EXPORT tc-rewrite-targets NAMESPACE tc:: DESTINATION "${package_folder}" ${development})
