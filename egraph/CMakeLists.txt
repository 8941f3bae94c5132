# An initializer for each built-in cost table, in the order of `Target`.
set(tables "")
foreach(name generic cpu cuda)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/extract/costs/${name}.costs")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  string(APPEND tables "builtin_table({\"${name}.costs\", R\"tc_costs(${text})tc_costs\"}),\n")
endforeach()
file(CONFIGURE OUTPUT embedded_costs.inc CONTENT "@tables@" @ONLY)
set_source_files_properties(extract/cost_file.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

tc_library(tc_egraph
  SOURCES
    analyzer.cpp
    bits/bit_analysis.cpp
    bits/bit_forms.cpp
    bits/bit_writer.cpp
    bits/linear_bits.cpp
    decide/bounds.cpp
    decide/elimination.cpp
    decide/encoder.cpp
    decide/graph_facts.cpp
    decide/ladder.cpp
    decide/overflow_points.cpp
    decide/problem.cpp
    decide/products.cpp
    decide/samples.cpp
    decide/search.cpp
    decide/z3_question.cpp
    engine.cpp
    extract/allowed_operators.cpp
    extract/choices.cpp
    extract/conversions.cpp
    extract/cost_file.cpp
    extract/cost_model.cpp
    extract/extractor.cpp
    extract/safety.cpp
    extract/selection.cpp
    extract/sum_layout.cpp
    extract/sum_writer.cpp
    functions.cpp
    graph/analysis.cpp
    graph/egraph.cpp
    graph/folding.cpp
    graph/form.cpp
    graph/loader.cpp
    graph/normal_form.cpp
    graph/range.cpp
    graph/rebuild.cpp
    graph/term_writer.cpp
    graph/wrapping.cpp
    match/assembler.cpp
    match/compiler.cpp
    match/instance.cpp
    match/matcher.cpp
    match/probe.cpp
    match/spellings.cpp
    match/sum_planner.cpp
    match/sum_split.cpp
    match/summands.cpp
    optimizer.cpp
    parallel.cpp
    passes/cancel_divisions.cpp
    passes/extract_together.cpp
    passes/flatten_accesses.cpp
    passes/inline_lets.cpp
    passes/lower.cpp
    passes/merge_branches.cpp
    passes/narrow.cpp
    passes/pass_list.cpp
    passes/pipeline.cpp
    passes/plain_form.cpp
    passes/remove_idle.cpp
    passes/remove_unused_lets.cpp
    passes/share_and_hoist.cpp
    passes/shift_to_zero.cpp
    passes/simplify.cpp
    passes/split_fused_loops.cpp
    passes/split_ranges.cpp
    passes/write_portably.cpp
    program_cost.cpp
    queries/alignment.cpp
    queries/decision.cpp
    queries/index_equations.cpp
    queries/index_maps.cpp
    queries/reasoner.cpp
    queries/regions.cpp
    queries/symbolic_bounds.cpp
    queries/varying.cpp
    rule_set.cpp
    saturate/runner.cpp
    schedule/bind_threads.cpp
    schedule/fission.cpp
    schedule/interchange.cpp
    schedule/pack_operands.cpp
    schedule/parallelize.cpp
    schedule/promote_accumulators.cpp
    schedule/schedule.cpp
    schedule/strip_mine.cpp
    schedule/tile_plan.cpp
    schedule/unroll_and_jam.cpp
    scope/call_order.cpp
    scope/each_expression.cpp
    scope/expr_simplifier.cpp
    scope/fact_stack.cpp
    scope/let_values.cpp
    scope/portable_writer.cpp
    scope/scope.cpp
    scope/scoped_walk.cpp
    trace/attempts.cpp
    trace/explanation.cpp
    trace/focus.cpp
    trace/nearest_miss.cpp
    trace/replay.cpp
    trace/rule_watcher.cpp
    trace/snapshot.cpp
    trace/tracer.cpp
  PUBLIC tc_ir
  PRIVATE tc_ir_eval tc_ir_expr_operators tc_ir_operations tc_ir_text tc_ir_smt tc_ir_verify Boost::headers fmt::fmt
    Threads::Threads)

add_subdirectory(report)

# The engine's time is spread over many small functions, which gain from the extra inlining.
target_compile_options(tc_egraph PRIVATE $<$<CONFIG:Release>:-O3>)
