tc_library(tc_codegen_llvm SOURCES cpu.cpp PUBLIC tc_codegen_common)

if(TC_WITH_LLVM)
  # LLVM's package accepts only its exact release as a version, so the folder is chosen here.
  file(GLOB llvm_prefixes /usr/lib/llvm-19 /usr/lib/llvm-2[0-9])
  find_package(LLVM CONFIG QUIET HINTS ${llvm_prefixes})
endif()
if(NOT TC_WITH_LLVM OR NOT LLVM_FOUND OR LLVM_VERSION_MAJOR LESS 19 OR NOT TARGET LLVM)
  message(STATUS "Building without the CPU back end, which needs the shared library of LLVM 19 or newer")
  return()
endif()

# Only this module links LLVM. tc_codegen_llvm loads it on first use.
add_library(tc_llvm MODULE
  module/backend.cpp
  module/checks.cpp
  module/expressions.cpp
  module/lane_memory.cpp
  module/lane_plan.cpp
  module/lanes.cpp
  module/loop_hints.cpp
  module/machine.cpp
  module/outliner.cpp
  module/pipeline.cpp
  module/processor.cpp
  module/reductions.cpp
  module/runtime.cpp
  module/scalars.cpp
  module/spare_lanes.cpp
  module/statements.cpp
  module/strides.cpp
  module/team.cpp
  module/vector_math.cpp)
tc_configure(tc_llvm)
set_target_properties(tc_llvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib/tc-rewrite>")
target_include_directories(tc_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(tc_llvm PRIVATE TC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tc_llvm PRIVATE tc_codegen_common)
if(TC_PORTABLE_WHEEL)
  # The files, since their CMake targets would bring shared libraries too. The version script hides all that they define.
  execute_process(COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-config" --link-static --libfiles native orcjit passes
    OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(archives UNIX_COMMAND "${archives}")
  target_sources(tc_llvm PRIVATE "${PROJECT_SOURCE_DIR}/tools/wheel/arc4random.c")
  target_link_libraries(tc_llvm PRIVATE ${archives} -l:libz.a -l:libzstd.a)
  target_link_options(tc_llvm PRIVATE LINKER:--gc-sections,--no-undefined)
else()
  target_link_libraries(tc_llvm PRIVATE LLVM)
endif()
target_link_options(tc_llvm PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/module/exports.map")

# Always `lib`, whatever CMAKE_INSTALL_LIBDIR is: cpu.cpp looks there. LLVM itself may lie outside the system's folders.
set_target_properties(tc_llvm PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tc_llvm LIBRARY DESTINATION lib/tc-rewrite COMPONENT tc-rewrite-runtime)

add_dependencies(tc_codegen_llvm tc_llvm)
target_compile_definitions(tc_codegen_llvm PRIVATE
  TC_VERSION="${PROJECT_VERSION}" TC_LLVM_MODULE="$<TARGET_FILE_NAME:tc_llvm>")

# Or CMake pads the run path with an empty entry, which makes the dynamic linker search the working directory.
set_target_properties(tc_llvm PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
