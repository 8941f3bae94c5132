#include <tc/rules/builtin.h>

namespace tc {

std::vector<Source> builtin_rule_files() {
  return {
#include "embedded_rules.inc"
  };
}

RuleSet builtin_rules() {
  static const RuleSet kRules = compile_rules(parse_rules(builtin_rule_files()));
  return kRules;
}

RuleSet load_rules(const std::vector<Source>& files, BuiltinRules builtin) {
  if (builtin == BuiltinRules::Exclude) return compile_rules(parse_rules(files));
  if (files.empty()) return builtin_rules();
  return compile_rules(overlay_rules(parse_rules(builtin_rule_files()), parse_rules(files)));
}

}  // namespace tc
