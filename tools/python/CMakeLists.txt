find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_cmake OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# pip puts nanobind in a new folder for each build. With a copy at a fixed place, a compiler cache can serve them all.
file(COPY "${nanobind_cmake}/../" DESTINATION "${PROJECT_BINARY_DIR}/nanobind" PATTERN "*.py*" EXCLUDE)
include("${PROJECT_BINARY_DIR}/nanobind/cmake/nanobind-config.cmake")

# Linked in, nanobind has no stable ABI for Python 3.11. Split off, it leaves what depends on the release to a back end.
if(TC_PORTABLE_WHEEL)
  set(nanobind_mode BACKEND_MODULE tc_rewrite._nanobind)
else()
  set(nanobind_mode NB_STATIC)
endif()

# NB_DOMAIN: no registry of types and exception translators is shared with other nanobind modules in the process.
nanobind_add_module(tc_python ${nanobind_mode} NB_SUPPRESS_WARNINGS NB_DOMAIN tc_rewrite
  native/analyzer.cpp
  native/building.cpp
  native/kernel.cpp
  native/module.cpp
  native/nodes.cpp
  native/session.cpp
  native/shared_analyzer.cpp
  native/tree.cpp
  native/workspace.cpp)
tc_configure(tc_python)
target_compile_definitions(tc_python PRIVATE TC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tc_python PRIVATE tc_tools_common tc_codegen tc_rules_synthesis)
target_link_options(tc_python PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map")
add_dependencies(tc_python tc-rewrite)

# With build/python on its path, Python imports the package from the build tree.
set(package "${PROJECT_BINARY_DIR}/python/tc_rewrite")
set_target_properties(tc_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB entries CONFIGURE_DEPENDS tc_rewrite/*.py tc_rewrite/*.pyi tc_rewrite/py.typed tc_rewrite/sympy tc_rewrite/tvm)
foreach(entry IN LISTS entries)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK "${entry}" "${package}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_BINARY_DIR}/bin" "${package}/bin" SYMBOLIC)

# In a wheel, the package's folder is the prefix.
if(SKBUILD)
  set_target_properties(tc_python tc-rewrite PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tc_python LIBRARY DESTINATION . COMPONENT python)
  install(TARGETS tc-rewrite RUNTIME DESTINATION bin COMPONENT python)
  if(TARGET tc_llvm)
    install(TARGETS tc_llvm LIBRARY DESTINATION lib/tc-rewrite COMPONENT python)
  endif()
endif()
