#include <tc/egraph/rule_set.h>

#include <algorithm>

#include <tc/egraph/match/compiler.h>
#include <tc/egraph/match/rule_index.h>
#include <tc/ir/support/sort_by.h>

namespace tc {
namespace {

using egraph::MatchProgram;

int turn_of(const Rewrite& rewrite) {
  switch (rewrite.strategy) {
    case Strategy::Final:
    case Strategy::Lowering:
      return 1;
    case Strategy::Plain:
      return rewrite.goes_first ? 0 : 2;
    case Strategy::Explore:
      return 3;
    case Strategy::Late:
      break;
  }
  return 4;
}

std::vector<MatchProgram> compile_in_turn(Context& context, const std::vector<Rewrite>& rewrites) {
  std::vector<const Rewrite*> in_turn;
  in_turn.reserve(rewrites.size());
  for (const Rewrite& rewrite : rewrites) in_turn.push_back(&rewrite);
  stable_sort_by(in_turn, [](const Rewrite* rewrite) { return turn_of(*rewrite); });
  std::vector<MatchProgram> programs;
  programs.reserve(rewrites.size());
  for (const Rewrite* rewrite : in_turn) {
    for (MatchProgram& program : egraph::compile(context, *rewrite)) programs.push_back(std::move(program));
  }
  return programs;
}

}  // namespace

RuleSet::RuleSet() : index_(std::make_shared<Index>()) {}

RuleSet::RuleSet(std::vector<Rewrite> rewrites, std::vector<std::shared_ptr<const Context>> owners) {
  const auto index = std::make_shared<Index>();
  index->given_ = std::move(rewrites);
  index->may_lower_ = std::ranges::count(index->given_, Strategy::Lowering, &Rewrite::strategy) > 0;
  index->owners_ = std::move(owners);
  index->waiting_ = compile_in_turn(index->context_, index->given_);
  index_ = index;
}

RuleSet RuleSet::Index::defer(Deferred deferred) {
  const auto index = std::make_shared<Index>();
  index->deferred_ = std::move(deferred);
  index->may_lower_ = true;
  RuleSet rules;
  rules.index_ = index;
  return rules;
}

const RuleSet::Index::Family& RuleSet::Index::prepare(Op family) const {
  const std::scoped_lock lock(mutex_);
  std::atomic<const Family*>& ready = ready_[static_cast<std::size_t>(family)];
  if (const Family* prepared = ready.load()) return *prepared;

  Family& made = *families_.emplace_back(std::make_unique<Family>());
  if (deferred_) {
    made.rewrites = deferred_(made.owners.emplace_back(), family);
    waiting_ = compile_in_turn(made.owners.emplace_back(), made.rewrites);
  }
  for (MatchProgram& program : waiting_) {
    if (family_of(program.root.op) == family) made.programs.push_back(std::move(program));
  }
  for (const MatchProgram& program : made.programs) {
    const Rewrite& rewrite = *program.rewrite;
    Entry entry{program.near, program.twice, program.deep, &program, compiled_++, rewrite.strategy, rewrite.fast_math};
    // The masks know only of live nodes.
    if (program.sees_replaced_nodes) entry.near = entry.twice = entry.deep = 0;
    std::uint8_t& place = made.places[key_of(program.root)];
    if (place == 0) {
      made.buckets.emplace_back();
      place = static_cast<std::uint8_t>(made.buckets.size());
    }
    made.buckets[place - 1].entries.push_back(entry);
  }
  for (Bucket& bucket : made.buckets) {
    std::vector<const MatchProgram*> programs(bucket.entries.size());
    std::ranges::transform(bucket.entries, programs.begin(), &Entry::program);
    bucket.probes = egraph::Probes(programs);
  }
  ready.store(&made, std::memory_order_release);
  return made;
}

void RuleSet::Index::prepare_all() const {
  for (const OpInfo& info : op_traits::kTable) prepared(family_of(info.op));
}

std::size_t RuleSet::Index::compiled() const {
  const std::scoped_lock lock(mutex_);
  return compiled_;
}

const std::vector<Rewrite>& RuleSet::rewrites() const {
  if (!index_->deferred_) return index_->given_;
  const std::scoped_lock lock(index_->mutex_);
  std::optional<std::vector<Rewrite>>& listed = index_->listed_;
  if (!listed) listed = index_->deferred_(index_->context_, std::nullopt);
  return *listed;
}

void check_matchable(const Rewrite& rewrite) {
  Context context;
  egraph::compile(context, rewrite);
}

}  // namespace tc
