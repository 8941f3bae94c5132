#include <tc/egraph/rule_set.h>

#include <tc/egraph/match/compiler.h>
#include <tc/egraph/match/rule_index.h>

namespace tc {

RuleSet::RuleSet() : index_(std::make_shared<Index>()) {}

RuleSet::RuleSet(std::vector<Rewrite> rewrites, std::vector<std::shared_ptr<const Context>> owners) {
  const auto index = std::make_shared<Index>();
  index->rewrites = std::move(rewrites);
  index->owners = std::move(owners);
  for (const Strategy strategy : {Strategy::Final, Strategy::Plain, Strategy::Explore, Strategy::Late}) {
    for (const Rewrite& rewrite : index->rewrites) {
      if (rewrite.strategy != strategy) continue;
      std::optional<egraph::MatchProgram> program = egraph::compile(index->context, rewrite);
      if (!program) continue;
      const auto number = static_cast<std::uint32_t>(index->programs.size());
      index->entries[Index::key_of(program->root)].push_back(
          {program->near, program->twice, program->deep, number, strategy, rewrite.fast_math});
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
