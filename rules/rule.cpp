#include <tc/rules/rule.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include <tc/rules/rule_checks.h>
#include <tc/rules/rule_typing.h>

namespace tc {
namespace {

Rewrite to_rewrite(const Rule& rule, const RuleInstance& instance) {
  return {.name = rule.name,
          .file = rule.file,
          .location = rule.location,
          .left = instance.left,
          .right = instance.right,
          .condition = instance.condition,
          .constants = instance.constants,
          .strategy = rule.strategy,
          .fast_math = rule.fast_math};
}

Rule type_rule(const std::shared_ptr<Context>& context, const Source& source, const rules::RuleSyntax& syntax) {
  rules::check_rule(syntax, source);
  Rule rule{.name = std::string(syntax.name),
            .file = source.name,
            .location = syntax.location,
            .strategy = syntax.strategy,
            .fast_math = syntax.fast_math,
            .instances = rules::instantiate(*context, source, syntax),
            .context = context};
  for (const rules::EquationSyntax& example : syntax.examples) {
    rule.examples.push_back(rules::type_example(*context, source, syntax, example));
  }
  try {
    for (const RuleInstance& instance : rule.instances) check_matchable(to_rewrite(rule, instance));
  } catch (const Error& error) {
    throw Error(error.cause(), syntax.equation.location, source);
  }
  return rule;
}

std::vector<Rule> parse_all(std::span<const Source> sources) {
  const auto context = std::make_shared<Context>();
  std::vector<Rule> rules;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const Source& source : sources) {
    text::TokenCursor tokens(source);
    text::SyntaxArena arena;
    while (!tokens.at_end()) {
      const rules::RuleSyntax syntax = rules::parse_rule_syntax(tokens, arena);
      if (const auto [place, is_new] = places.emplace(syntax.name, rules.size()); !is_new) {
        const Rule& first = rules[place->second];
        tokens.fail("duplicate rule name '" + first.name + "'; it is first used at " + first.file + ':' +
                        std::to_string(first.location.line),
                    syntax.location);
      }
      rules.push_back(type_rule(context, source, syntax));
    }
  }
  return rules;
}

}  // namespace

std::vector<Rule> parse_rules(const Source& source) { return parse_all({&source, 1}); }

std::vector<Rule> parse_rules(const std::vector<Source>& sources) { return parse_all(sources); }

std::vector<Rule> overlay_rules(std::vector<Rule> base, std::vector<Rule> added) {
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < base.size(); ++i) places.emplace(base[i].name, i);
  for (Rule& rule : added) {
    if (const auto place = places.find(rule.name); place != places.end()) {
      base[place->second] = std::move(rule);
    } else {
      base.push_back(std::move(rule));
    }
  }
  return base;
}

RuleSet compile_rules(const std::vector<Rule>& rules) {
  std::vector<Rewrite> rewrites;
  std::vector<std::shared_ptr<const Context>> owners;
  for (const Rule& rule : rules) {
    for (const RuleInstance& instance : rule.instances) rewrites.push_back(to_rewrite(rule, instance));
    if (std::ranges::count(owners, rule.context) == 0) owners.push_back(rule.context);
  }
  return {std::move(rewrites), std::move(owners)};
}

}  // namespace tc
