#include <tc/egraph/rule_set.h>

#include <tc/egraph/match/compiler.h>
#include <tc/egraph/match/rule_index.h>

namespace tc {
namespace {

constexpr int kLastTurn = 4;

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
  return kLastTurn;
}

}  // namespace

RuleSet::RuleSet() : index_(std::make_shared<Index>()) {}

RuleSet::RuleSet(std::vector<Rewrite> rewrites, std::vector<std::shared_ptr<const Context>> owners) {
  const auto index = std::make_shared<Index>();
  index->rewrites = std::move(rewrites);
  index->owners = std::move(owners);
  for (int turn = 0; turn <= kLastTurn; ++turn) {
    for (const Rewrite& rewrite : index->rewrites) {
      if (turn_of(rewrite) != turn) continue;
      std::optional<egraph::MatchProgram> program = egraph::compile(index->context, rewrite);
      if (!program) continue;
      Index::Entry entry{program->near,    program->twice,
                         program->deep,    static_cast<std::uint32_t>(index->programs.size()),
                         rewrite.strategy, rewrite.fast_math};
      // The masks know only of live nodes.
      if (program->sees_replaced_nodes) entry.near = entry.twice = entry.deep = 0;
      index->entries[Index::key_of(program->root)].push_back(entry);
      index->programs.push_back(std::move(*program));
    }
  }
  index_ = index;
}

const std::vector<Rewrite>& RuleSet::rewrites() const { return index_->rewrites; }

void check_matchable(const Rewrite& rewrite) {
  Context context;
  egraph::compile(context, rewrite);
}

}  // namespace tc
