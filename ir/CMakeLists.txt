tc_library(tc_ir
  SOURCES
    analysis/dependences.cpp
    analysis/free_names.cpp
    analysis/intervals.cpp
    analysis/linear_form.cpp
    analysis/measures.cpp
    analysis/mixed_types.cpp
    analysis/real_range.cpp
    analysis/symbolic_bound.cpp
    analysis/walk.cpp
    check.cpp
    cinn/conventions.cpp
    cinn/portable.cpp
    context.cpp
    definition.cpp
    error.cpp
    functions.cpp
    givens.cpp
    stmt.cpp
    substitute.cpp
    support/deep_stack.cpp
    support/limits.cpp
    support/lines.cpp
    support/replace_file.cpp
    support/suggestion.cpp
    transform/copier.cpp
    transform/dead_branches.cpp
    transform/edit.cpp
    transform/fresh_names.cpp
    transform/narrow.cpp
    transform/plain_form.cpp
    transform/rewrite.cpp
    transform/split.cpp
    transform/statement_list.cpp
    transform/vectors.cpp
    type.cpp
  PRIVATE Boost::headers Threads::Threads fmt::fmt)

# Apart, because a number converts as the interpreter says.
tc_library(tc_ir_expr_operators SOURCES expr_operators.cpp PUBLIC tc_ir PRIVATE tc_ir_operations)

add_subdirectory(text)
add_subdirectory(kernel)
add_subdirectory(eval)
add_subdirectory(smt)
