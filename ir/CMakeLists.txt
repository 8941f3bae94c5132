tc_library(tc_ir
  SOURCES
    check.cpp
    cinn/names.cpp
    context.cpp
    copier.cpp
    deep_stack.cpp
    definition.cpp
    edit.cpp
    error.cpp
    functions.cpp
    givens.cpp
    known_shares.cpp
    limits.cpp
    lines.cpp
    portable.cpp
    replace_file.cpp
    rewrite.cpp
    stmt.cpp
    suggestion.cpp
    type.cpp
  PRIVATE Boost::headers Threads::Threads fmt::fmt)

add_subdirectory(text)
add_subdirectory(loops)
add_subdirectory(kernel)
add_subdirectory(eval)
add_subdirectory(smt)
