#include <tc/rules/synthesis/rulebook.h>

#include <tc/egraph/trace.h>

namespace tc::synthesis {
namespace {

RuleSet going_first(std::vector<Rule> rules) {
  for (Rule& rule : rules) rule.goes_first = true;
  return compile_rules(rules);
}

RuleSet joined(const RuleSet& base, const RuleSet& added, Work& work) {
  if (added.rewrites().empty()) return base;
  std::vector<Rewrite> rewrites = base.rewrites();
  rewrites.insert(rewrites.end(), added.rewrites().begin(), added.rewrites().end());
  work.charge((std::ssize(rewrites) + 20) * Work::kPerCompiledRule);
  return {std::move(rewrites), {}};
}

}  // namespace

Rulebook::Rulebook(Context& context, RuleSet base, std::vector<Rule> added, Work& work)
    : context_(context),
      work_(work),
      base_(std::move(base)),
      added_(going_first(std::move(added))),
      optimizer_(joined(base_, added_, work)) {}

Rulebook::Outcome Rulebook::simplify(Expr e, Options options, const std::string& watched) {
  Trace trace{.wanted = {.work = true}};
  options.trace = watched.empty() ? nullptr : &trace;
  const Statistics before = optimizer_.statistics();
  const Expr result = optimizer_.simplify(context_, e, options);
  const Statistics& after = optimizer_.statistics();
  constexpr std::int64_t kPerZ3Call = 30'000 * Work::kPerZ3Unit;
  work_.charge(((after.nodes - before.nodes + 1) * Work::kPerGraphNode) +
               ((after.z3_calls - before.z3_calls) * kPerZ3Call));
  return {result, after.cost_after - before.cost_after, trace.rules[watched].firings > 0};
}

Options options_for_example(const Options& model, Expr facts) {
  Options options = model;
  options.overflow = Overflow::Ignore;
  options.assumptions.assign(facts ? 1 : 0, facts);
  return options;
}

}  // namespace tc::synthesis
