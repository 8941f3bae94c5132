#include <tc/tests/egraph/support.h>

#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/rule.h>

namespace tc::egraph {

RuleSet rules_of(const std::string& text) { return compile_rules(parse_rules(Source{"test.rules", text})); }

Expr read(Context& context, const std::string& text) {
  const Declarations types = {{"l", {Type::Int64}}, {"m", {Type::Int64}},   {"u", {Type::UInt8}},
                              {"v", {Type::UInt8}}, {"f", {Type::Float32}}, {"g", {Type::Float32}},
                              {"p", {Type::Bool}},  {"q", {Type::Bool}},    {"A", {Type::Int32}}};
  return parse_expr(context, {"test", text}, types);
}

std::string printed(const std::string& text) {
  Context context;
  return to_string(read(context, text));
}

Simplified simplify(Optimizer& optimizer, const std::string& text, const std::string& facts, Options options) {
  Context context;
  if (!facts.empty()) options.assumptions.push_back(read(context, facts));
  const Expr result = optimizer.simplify(context, read(context, text), options);
  return {to_string(result), optimizer.statistics()};
}

Simplified simplify(const std::string& text, const Given& given) {
  Optimizer optimizer(rules_of(given.rules));
  return simplify(optimizer, text, given.facts, given.options);
}

testing::AssertionResult becomes(const std::string& text, const std::string& expected, const Given& given) {
  const std::string result = simplify(text, given).text;
  return testing::AssertionResult(result == printed(expected)) << text << " became " << result;
}

testing::AssertionResult stays(const std::string& text, const Given& given) { return becomes(text, text, given); }

Workbench::Workbench(const std::string& facts, Effort effort) {
  loader.clear(level_of);
  ladder.start(context, effort);
  if (facts.empty()) return;
  graph_facts.assume({loader.load_truth(read(context, facts)), true});
  graph_facts.propagate();
}

bool Workbench::is_same(const std::string& a, const std::string& b) {
  const ClassId first = load(a);
  const ClassId second = load(b);
  return graph.find(first) == second;
}

}  // namespace tc::egraph
