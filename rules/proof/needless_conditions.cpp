#include <tc/rules/proof/needless_conditions.h>

#include <algorithm>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/language/notation.h>

namespace tc {
namespace {

/// All the parts together get a quarter of the rule's own work.
constexpr std::int64_t kShares = 4;

/// `rule` without the part of its written condition that has this number. Empty if that is not to be had.
std::optional<Rule> without_part(Context& context, Rule rule, std::size_t number, std::size_t count) {
  for (RuleInstance& instance : rule.instances) {
    std::vector<Expr> parts = conjuncts_of(context, instance.condition);
    // An operator variable may join the parts in one instance and not in another.
    if (parts.size() != instance.domain_count + count) return std::nullopt;
    const auto part = parts.begin() + static_cast<std::ptrdiff_t>(instance.domain_count + number);
    const bool may_bind = part->op() == Op::Eq && (*part)[1].op() == Op::Var;
    if (may_bind && std::ranges::count(variables_in({instance.left}), (*part)[1]) == 0) return std::nullopt;
    parts.erase(part);
    instance.condition = conjoin(context, parts);
  }
  return rule;
}

bool fires_wrongly(Rule rule) {
  std::erase_if(rule.examples, [](const RuleExample& example) { return example.must_fire; });
  return !rule.examples.empty() &&
         std::ranges::count(lint_rules({rule}, {}), LintFinding::Kind::FiresWrongly, &LintFinding::kind) != 0;
}

}  // namespace

std::vector<LintFinding> find_needless_conditions(const Rule& rule, const RuleProof& proof) {
  if (proof.verdict != RuleVerdict::Proved || rule.instances.empty()) return {};
  const auto context = std::make_shared<Context>();
  Rule weakest = copied_into(context, rule);
  const RuleInstance first = weakest.instances.front();
  const std::vector<Expr> parts = conjuncts_of(*context, first.condition);
  const std::size_t written = parts.size() - first.domain_count;

  std::vector<LintFinding> findings;
  for (std::size_t i = 0; i < written; ++i) {
    std::optional<Rule> weaker = without_part(*context, weakest, i - findings.size(), written - findings.size());
    if (!weaker) continue;
    const RuleProof found = prove_rule_with_share(*weaker, kShares * static_cast<std::int64_t>(written));
    if (found.verdict != RuleVerdict::Proved || found.is_at_finite_width > proof.is_at_finite_width) continue;
    if (fires_wrongly(*weaker)) continue;
    weakest = std::move(*weaker);
    findings.push_back({LintFinding::Kind::NeedlessCondition, rule.name, rule.file, rule.location,
                        "the condition '" + rules::notation_of(parts[first.domain_count + i]) +
                            "' is not needed: the rule is proved without it"});
  }
  return findings;
}

}  // namespace tc
