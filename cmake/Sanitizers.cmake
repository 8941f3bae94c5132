# TC_SANITIZE is what follows -fsanitize=. The `sanitize` and `thread` presets set it; it needs clang.
set(TC_SANITIZE "" CACHE STRING "The sanitizers to build with, such as address,undefined")
option(TC_LIBFUZZER "Link the programs of tests/fuzz with libFuzzer" OFF)
if(NOT TC_SANITIZE)
  return()
endif()

# -fPIC for programs too, or they could not share a precompiled header with the libraries.
add_compile_options(-fsanitize=${TC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -fPIC
  "SHELL:-Xclang -fno-pch-timestamp")
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${TC_SANITIZE})

# Most of a source's compile time goes on these headers. The release build does without precompiling them, and so
# notices a missing include.
set(library_headers
  <algorithm> <array> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map> <memory> <mutex> <numeric>
  <optional> <ranges> <set> <span> <sstream> <stdexcept> <string> <thread> <unordered_map> <unordered_set> <variant>
  <vector> <boost/container/small_vector.hpp> <boost/container/static_vector.hpp>
  <boost/unordered/unordered_flat_map.hpp> <boost/unordered/unordered_flat_set.hpp> <fmt/format.h> <fmt/ranges.h>)

# Instrumented code compiles in half the time at -O0, so only the libraries in which tests spend theirs are optimized.
function(tc_compile_cheaply target)
  if(target MATCHES "^tc_(library_headers|ir|ir_text|ir_operations|ir_eval|egraph|rules)$")
    set(headers tc_library_headers)
  else()
    set(headers tc_unoptimized_headers)
    target_compile_options(${target} PRIVATE -O0)
  endif()
  if(NOT target STREQUAL headers)
    target_precompile_headers(${target} REUSE_FROM ${headers})
    tc_compile_by_folder(${target})
  endif()
endfunction()

function(tc_precompiled_header name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT "${PROJECT_BINARY_DIR}/${name}.cpp")
  tc_configure(${name})
  target_link_libraries(${name} PRIVATE Boost::headers fmt::fmt)
  target_precompile_headers(${name} PRIVATE ${ARGN})
  # The result names its folder, so it must not come out of a cache that checkouts share.
  set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "")
endfunction()

tc_precompiled_header(tc_library_headers ${library_headers})
if(TC_BUILD_TESTS)
  list(APPEND library_headers <gmock/gmock.h> <gtest/gtest.h>)
endif()
tc_precompiled_header(tc_unoptimized_headers ${library_headers})
