# The shared libraries that users link. They are made from the objects of the static ones, so nothing compiles twice.

# Until 1.0, each minor release may change the API.
set(TC_ABI_VERSION "${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
set(TC_COMPONENTS "")
set(version_script "${PROJECT_BINARY_DIR}/exports.map")
configure_file(cmake/exports.map.in "${version_script}" @ONLY)

# tc_public_library(NAME PARTS...) makes tc::NAME, which exports what TC_EXPORT marks in the static libraries PARTS.
# It keeps a private copy of whatever else they need, since the core does not export its internals to a back end.
function(tc_public_library name)
  set(target tc_${name}_shared)
  add_library(${target} SHARED)
  add_library(tc::${name} ALIAS ${target})
  if(NOT name STREQUAL "core")
    target_link_libraries(${target} PUBLIC tc_core_shared)
  endif()
  foreach(part IN LISTS ARGN)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
    target_link_libraries(${target} PRIVATE ${part})
  endforeach()
  target_compile_features(${target} INTERFACE cxx_std_17)
  target_include_directories(${target} SYSTEM INTERFACE "$<BUILD_INTERFACE:${TC_INCLUDE_DIR}>")
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${version_script}" LINKER:--exclude-libs=ALL,--gc-sections,-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME tc-rewrite-${name} VERSION ${PROJECT_VERSION} SOVERSION ${TC_ABI_VERSION}
    LINKER_LANGUAGE CXX LINK_DEPENDS "${version_script}" LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>"
    INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
  set(TC_COMPONENTS ${TC_COMPONENTS} ${name} PARENT_SCOPE)
endfunction()

tc_public_library(core tc_ir tc_ir_expr_operators tc_ir_text tc_ir_kernel tc_ir_verify tc_egraph tc_rules tc_rules_prover)
if(TARGET tc_llvm)
  tc_public_library(cpu tc_codegen_llvm tc_codegen_common)
endif()
if(TC_WITH_CUDA)
  tc_public_library(cuda tc_codegen_cuda)
endif()
