#include <tc/egraph/passes/pipeline.h>

#include <algorithm>

#include <tc/egraph/passes/pass_list.h>
#include <tc/egraph/schedule/schedule.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/plain_form.h>

// The order of the passes. Level 1 only simplifies. Level 2 then changes the loops so that more simplifies, and last
// makes the result cheap for the machine:
//
//   for i in 0..60: y[i / 6, i % 6] = select(i % 6 > 0, x[i / 6], 0)
//   for i0 in 0..10: for i1 in 0..6: y[i0, i1] = select(i1 > 0, x[i0], 0)     split-fused-loops, cancel-divisions
//   for i0 in 0..10: y[i0, 0] = 0; for i1 in 1..6: y[i0, i1] = x[i0]          split-ranges, simplify, remove-idle
//   for i0 in 0..10: y[i0, 0] = 0; t0 = x[i0]; for i1 in 1..6: y[i0, i1] = t0 share-and-hoist
//
// Fused loops go first, since a guard is linear in a loop's variable only once the divisions are gone. Lowering,
// narrowing and sharing go last, since shifts, casts and lets hide arithmetic from the rules. Every pass refines the
// program by itself, so `--verify` checks each alone, and any but the required ones can be left out.
namespace tc::egraph {
namespace {

/// For splitting, where each round splits a fused loop once, and for passes that take turns.
constexpr int kMostRounds = 8;

class Pipeline {
 public:
  Pipeline(PassContext& pass, Program& program) : pass_(pass), options_(pass.options), program_(program) {}

  void run_all() {
    pass_.engine.enter(Stage::Program);
    if (options_.portable) pass_.input = exprs_in(program_.stmts);
    if (options_.level > 0) optimize();
    if (options_.portable) run(write_portably);
  }

 private:
  using Step = decltype(Pass::run);

  void optimize() {
    run(simplify);
    if (options_.level < 2 || !is_enabled(listed(put_in_plain_form)) || !has_plain_form(program_)) {
      unless_it_gains_operators([this] {
        if (run(merge_implied_branches)) run(simplify);
      });
      return;
    }
    // Starting Z3 takes longer than all the passes together, and the bounds procedure settles what they ask.
    if (options_.effort != Effort::Max) pass_.engine.ladder().set_z3_calls_left(0);
    // The reported costs are those of level 1: each later run of `simplify` would count an expression again.
    const Statistics at_level_1 = pass_.statistics;
    run(put_in_plain_form);
    pass_.keeps_settled = true;
    restructure();
    if (!options_.portable && pass_.target != Target::Cuda && std::ranges::none_of(program_.stmts, binds_threads)) {
      if (options_.schedule) unless_it_gains_operators([this] { schedule(); });
      if (options_.threads) run(parallelize);
    }
    pass_.engine.enter(Stage::Lowering);
    if (pass_.has_lowering_rules) run(lower);
    run(extract_together);
    pass_.engine.enter(Stage::Program);
    // Narrowing relies on guards, and on how an int32 literal converts beside a uint32.
    if (pass_.has_lowering_rules && !options_.portable) unless_it_gains_operators([this] { run(narrow); });
    run(share_and_hoist);
    pass_.statistics.cost_before = at_level_1.cost_before;
    pass_.statistics.cost_after = at_level_1.cost_after;
  }

  void restructure() {
    unless_it_gains_operators([this] { tidy(); });
    if (options_.flattens_accesses) unless_it_gains_operators([this] { run(flatten_accesses); });
    unless_it_gains_operators([this] {
      const bool binds = options_.binds_threads && lacks_threads(program_);
      if (binds) {
        for (const Step step : {fission, sink_serial_loops, cut_into_vectors, bind_threads}) run(step);
      }
      for (int round = 0; round < kMostRounds && run(split_fused_loops); ++round) {
        run(cancel_divisions);
        run(inline_lets);
      }
      settle();
      // Simpler indices may show that more trips are apart.
      if (binds) run(bind_threads);
    });
    unless_it_gains_operators([this] {
      if (!run(split_ranges)) return;
      settle_pieces();
      if (options_.portable && run(shift_pieces_to_zero)) run(simplify);
    });
    unless_it_gains_operators([this] {
      if (run(merge_branches)) run(simplify);
    });
  }

  /// Takes back `steps` if they leave an operator that the host cannot hold. A clamp that one pass makes is mostly gone
  /// after the next, so they are judged together.
  void unless_it_gains_operators(const std::function<void()>& steps) {
    const AllowedOperators allowed(options_);
    if (!allowed.has_list()) {
      steps();
      return;
    }
    Program before = program_;
    const std::size_t revisions = options_.revisions != nullptr ? options_.revisions->size() : 0;
    steps();
    if (allowed.admits(exprs_in(before.stmts), exprs_in(program_.stmts))) return;
    program_ = std::move(before);
    if (options_.revisions != nullptr) options_.revisions->resize(revisions);
  }

  /// The first passes prepare a nest for its tiles, and `strip_mine` marks their loops by kind. Peeling gives those
  /// constant widths, and panels are copied while a tile is still one loop.
  void schedule() {
    run(promote_accumulators);
    if (!options_.fast_math) run(fission);
    run(block_for_cache);
    run(interchange);
    if (!run(strip_mine)) return;
    run(peel_last_tile);
    settle_pieces();
    run(pack_operands);
    for (const LoopKind kind : {LoopKind::Unroll, LoopKind::Vectorize}) {
      pass_.jammed = kind;
      for (int round = 0; round < kMostRounds; ++round) {
        run(expand_locals);
        if (!run(unroll_and_jam)) break;
      }
    }
    if (!run(unroll_for_transposes)) return;
    run(peel_last_tile);
    settle_pieces();
  }

  /// The pieces of a loop have new facts, so what was settled may simplify further.
  void settle_pieces() {
    pass_.keeps_settled = false;
    run(simplify);
    pass_.keeps_settled = true;
    settle();
  }

  /// Simplifying and tidying each give the other more to do.
  void settle() {
    run(simplify);
    for (int round = 0; round < kMostRounds && tidy(); ++round) run(simplify);
  }

  bool tidy() {
    bool has_changed = run(remove_unused_lets);
    has_changed |= run(remove_idle);
    return run(inline_lets) || has_changed;
  }

  static const Pass& listed(Step step) { return *std::ranges::find(all_passes(), step, &Pass::run); }
  bool is_enabled(const Pass& pass) const { return std::ranges::count(options_.disabled_passes, pass.name) == 0; }

  bool run(Step step) {
    const Pass& pass = listed(step);
    if (!is_enabled(pass)) return false;
    const auto work = [&] { return options_.revisions != nullptr ? run_revised(pass) : pass.run(pass_, program_); };
    if (pass_.tracer == nullptr) return work();
    return pass_.tracer->run_pass(pass.name, pass.kind == Pass::Kind::Rules, program_, work);
  }

  /// Numbers the statements, so that the verifier can tell what each became.
  bool run_revised(const Pass& pass) {
    std::uint32_t count = 0;
    edit_all(program_.stmts, [&](Stmt& stmt) { stmt.origin = ++count; });
    Program before = program_;
    if (!pass.run(pass_, program_)) return false;
    options_.revisions->push_back({std::move(before), program_, pass.name});
    return true;
  }

  PassContext& pass_;
  const Options& options_;
  Program& program_;
};

}  // namespace

void run_pipeline(PassContext& pass, Program& program) { Pipeline(pass, program).run_all(); }

}  // namespace tc::egraph
