#include <tc/egraph/passes/pass_list.h>

#include <algorithm>
#include <array>
#include <vector>

#include <tc/egraph/passes/passes.h>
#include <tc/egraph/schedule/schedule.h>
#include <tc/ir/support/suggestion.h>

namespace tc::egraph {
namespace {

using enum Pass::Kind;

constexpr auto kPasses = std::to_array<Pass>({
    {"simplify", simplify, Rules, "Rewrite each expression, and drop dead branches"},
    {"merge-implied-branches", merge_implied_branches, Statements, "Drop an if that the lone if in it implies"},
    {"plain-form", put_in_plain_form, Statements, "Turn bindings into lets, and rename what hides a name"},
    {"remove-unused-lets", remove_unused_lets, Statements, "Remove the lets that nothing reads"},
    {"remove-idle", remove_idle, Statements, "Remove loops of no trip or one, and empty statements"},
    {"inline-lets", inline_lets, Statements, "Put small integer lets in place of their names"},
    {"flatten-accesses", flatten_accesses, Statements, "Give an access one index, where divisions then cancel"},
    {"sink-serial-loops", sink_serial_loops, Statements, "For a GPU, move loops with dependences inside the others"},
    {"cut-into-vectors", cut_into_vectors, Statements, "For a GPU, give each vector of a vectorize loop a trip"},
    {"bind-threads", bind_threads, Statements, "For a GPU, make the loops without dependences parallel"},
    {"split-fused-loops", split_fused_loops, Statements, "Split a loop at a divisor of its variable"},
    {"cancel-divisions", cancel_divisions, Rules, "Simplify the divisions of the variables that it made"},
    {"split-ranges", split_ranges, Statements, "Split a loop where a guard or clamp changes its outcome"},
    {"shift-to-zero", shift_pieces_to_zero, Required, "For CINN, make each piece of a loop count from 0"},
    {"merge-branches", merge_branches, Statements, "Merge nested ifs"},
    {"promote-accumulators", promote_accumulators, Statements, "Keep a cell that a loop accumulates in in a local"},
    {"fission", fission, Statements, "Part a loop's independent statements from the others"},
    {"block-for-cache", block_for_cache, Statements, "Cut a loop into blocks whose data fit the cache"},
    {"interchange", interchange, Statements, "Swap loops, for contiguous or shared loads"},
    {"strip-mine", strip_mine, Statements, "Cut loops into the lanes and rows of tiles"},
    {"peel-last-tile", peel_last_tile, Statements, "Split off a last tile that may be short"},
    {"pack-operands", pack_operands, Statements, "Copy what a tile reads many times into a contiguous panel"},
    {"expand-locals", expand_locals, Statements, "Give each lane and row its own cell of a local"},
    {"unroll-and-jam", unroll_and_jam, Statements, "Move a tile's rows and lanes inside its reductions"},
    {"unroll-for-transposes", unroll_for_transposes, Statements, "Unroll a loop along which each lane reads a row"},
    {"parallelize", parallelize, Statements, "Run the outermost loops without dependences on threads"},
    {"lower", lower, Rules, "Apply the rules that give shifts and masks"},
    {"extract-together", extract_together, Statements,
     "Spell the indices of neighbouring statements so that they share"},
    {"narrow", narrow, Statements, "Compute in 32 bits, and divide without sign"},
    {"share-and-hoist", share_and_hoist, Statements, "Name common subexpressions, and hoist loop invariants"},
    {"write-portably", write_portably, Required, "Write each expression in forms that CINN has"},
});

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

const Pass* pass_named(std::string_view name) {
  const auto* found = std::ranges::find(kPasses, name, &Pass::name);
  return found == kPasses.end() ? nullptr : found;
}

std::string why_not_disabled(std::string_view name) {
  if (const Pass* pass = pass_named(name)) {
    return pass->kind == Required ? "a portable result needs the pass '" + std::string(name) + "'" : "";
  }
  std::vector<std::string_view> names;
  names.reserve(kPasses.size());
  for (const Pass& pass : kPasses) names.push_back(pass.name);
  return "there is no pass named '" + std::string(name) + "'" + did_you_mean(name, names);
}

}  // namespace tc::egraph
