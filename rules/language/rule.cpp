#include <tc/rules/rule.h>

#include <algorithm>
#include <unordered_map>

#include <tc/egraph/match/rule_index.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/rule_typing.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/rules/language/deferred.h>
#include <tc/rules/language/functions.h>
#include <tc/rules/language/includes.h>
#include <tc/rules/language/rule_checks.h>
#include <tc/rules/language/rule_typing.h>

namespace tc {
namespace {

void add_rewrites(const Rule& rule, std::vector<Rewrite>& rewrites) {
  for (const RuleInstance& instance : rule.instances) {
    Rewrite rewrite{.name = rule.name,
                    .file = rule.file,
                    .location = rule.location,
                    .left = instance.left,
                    .right = instance.right,
                    .condition = instance.condition,
                    .constants = instance.constants,
                    .strategy = rule.strategy,
                    .fast_math = rule.fast_math,
                    .goes_first = rule.goes_first};
    if (rule.two_way) {
      rewrites.push_back(rewrite);
      std::swap(rewrite.left, rewrite.right);
    }
    rewrites.push_back(std::move(rewrite));
  }
}

Rule type_statement(Context& context, const Source& source, const rules::RuleSyntax& syntax) {
  return {.name = std::string(syntax.name),
          .file = source.name,
          .location = syntax.location,
          .strategy = syntax.strategy,
          .fast_math = syntax.fast_math,
          .instances = rules::instantiate(context, source, syntax),
          .two_way = syntax.two_way,
          .trusted = syntax.trusted};
}

Rule type_rule(const std::shared_ptr<Context>& context, const Source& source, const rules::RuleSyntax& syntax) {
  rules::check_rule(syntax, source);
  Rule rule = type_statement(*context, source, syntax);
  rule.context = context;
  for (const rules::ExampleSyntax& example : syntax.examples) {
    rule.examples.push_back(rules::type_example(*context, source, syntax, example));
  }
  std::vector<Rewrite> rewrites;
  add_rewrites(rule, rewrites);
  try {
    for (const Rewrite& rewrite : rewrites) check_matchable(rewrite);
  } catch (const Error& error) {
    throw Error(error.cause(), syntax.equation.location, source);
  }
  return rule;
}

/// Reads rule files into one list, each included file at the place of its first `include`.
class FileReader {
 public:
  void read(Source file) {
    const std::shared_ptr<const Source> source = includes_.enter(std::move(file));
    if (!source) return;
    text::TokenCursor tokens(*source);
    while (!tokens.at_end()) {
      if (tokens.accept("include")) {
        read(includes_.read_included(tokens));
      } else if (tokens.accept("function")) {
        rules_.push_back(
            rules::define_function(context_, *source, rules::parse_function_syntax(tokens, arena_), functions_));
        rules_.back().source = source;
      } else {
        read_rule(tokens, source);
      }
    }
    includes_.leave();
  }

  std::vector<Rule> take_rules() && { return std::move(rules_); }

 private:
  void read_rule(text::TokenCursor& tokens, const std::shared_ptr<const Source>& source) {
    rules::RuleSyntax syntax = rules::parse_rule_syntax(tokens, arena_);
    syntax.functions = &functions_;
    if (const auto [place, is_new] = places_.emplace(syntax.name, rules_.size()); !is_new) {
      const Rule& first = rules_[place->second];
      tokens.fail("duplicate rule name '" + first.name + "'; it is first used at " + first.file + ':' +
                      std::to_string(first.location.line) + ", so rename one of the two",
                  syntax.location);
    }
    rules_.push_back(type_rule(context_, *source, syntax));
    rules_.back().source = source;
  }

  std::shared_ptr<Context> context_ = std::make_shared<Context>();
  rules::Includes includes_;
  text::SyntaxArena arena_;
  std::vector<Rule> rules_;
  Declarations functions_;
  std::unordered_map<std::string_view, std::size_t> places_;
};

/// Whether the outermost operator of `side` may be of `family`.
bool starts_with(const rules::RuleSyntax& rule, const text::Syntax& side, Op family) {
  const auto is_member = [&](Op op) { return RuleSet::Index::family_of(op) == family; };
  if (side.kind == text::SyntaxKind::Operator) return is_member(side.op);
  // These end in a call or in a cast, as the types have it.
  if (side.kind == text::SyntaxKind::BitCast || side.text == text::kBits || side.text == text::kBitCastLike)
    return is_member(Op::Call) || is_member(Op::Cast);
  if (side.kind != text::SyntaxKind::Call || side.text == rules::kCastLike) return is_member(Op::Cast);
  if (const rules::OperatorSyntax* variable = rules::operator_named(rule, side.text))
    return std::ranges::any_of(variable->choices, is_member, &rules::OperatorChoice::op);
  return is_member(find_callee(side.text).value_or(Callee()).op);
}

/// Rule files that are read at the first call, without their examples.
class DeferredFiles {
 public:
  explicit DeferredFiles(std::vector<Source> sources) : sources_(std::move(sources)) {}

  std::vector<Rewrite> rewrites(Context& context, std::optional<Op> family) {
    if (family == Op::Load) return {};
    if (rules_.empty()) rules_ = read();
    std::vector<Rewrite> rewrites;
    for (const auto& [source, rule] : rules_) {
      if (!family || starts_with(rule, *rule.equation.left, *family) ||
          (rule.two_way && starts_with(rule, *rule.equation.right, *family))) {
        add_rewrites(type_statement(context, *source, rule), rewrites);
      }
    }
    return rewrites;
  }

 private:
  using Rules = std::vector<std::pair<const Source*, rules::RuleSyntax>>;

  Rules read() {
    Rules all;
    for (const Source& source : sources_) {
      for (text::TokenCursor tokens(source); !tokens.at_end();) {
        all.emplace_back(&source, rules::parse_rule_head(tokens, arena_));
        // What belongs to a rule is indented.
        while (!tokens.at_end() && tokens.peek().location.column != 1) tokens.next();
      }
    }
    return all;
  }

  std::vector<Source> sources_;
  text::SyntaxArena arena_;
  Rules rules_;
};

}  // namespace

RuleSet rules::defer_rules(std::vector<Source> sources) {
  return RuleSet::Index::defer(
      std::bind_front(&DeferredFiles::rewrites, std::make_shared<DeferredFiles>(std::move(sources))));
}

std::vector<Rule> parse_rules(const Source& source) { return parse_rules(std::vector<Source>{source}); }

std::vector<Rule> parse_rules(const std::vector<Source>& sources) {
  FileReader reader;
  for (const Source& source : sources) reader.read(source);
  return std::move(reader).take_rules();
}

Rule copied_into(const std::shared_ptr<Context>& context, Rule rule) {
  Rebuilder copier([&](Expr e, Operands operands) { return context->with_operands(e, operands); });
  const auto copy = [&](Expr& e) { e = e ? copier(e) : e; };
  for (RuleInstance& instance : rule.instances) {
    for (Expr* expr : {&instance.left, &instance.right, &instance.condition}) copy(*expr);
    for (auto* exprs : {&instance.variables, &instance.constants, &instance.lemmas})
      std::ranges::for_each(*exprs, copy);
  }
  for (RuleExample& example : rule.examples) {
    for (Expr* expr : {&example.input, &example.expected, &example.facts}) copy(*expr);
  }
  rule.context = context;
  return rule;
}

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
    add_rewrites(rule, rewrites);
    if (std::ranges::count(owners, rule.context) == 0) owners.push_back(rule.context);
  }
  return {std::move(rewrites), std::move(owners)};
}

}  // namespace tc
