#include <tc/rules/language/functions.h>

#include <algorithm>
#include <string>

#include <tc/ir/conventions.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/text/overloads.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/text/rule_typing.h>
#include <tc/rules/language/rule_checks.h>

namespace tc::rules {
namespace {

/// Each function may call the one before it twice, so expansions could otherwise grow exponentially.
constexpr std::size_t kLargestBody = 2000;

TypeChoice widened(TypeChoice types) {
  std::ranges::transform(types, types.begin(), graph_type);
  return types;
}

/// Whether a body and its copy at int64 are the same in the total meaning.
bool agree(Expr narrow, Expr wide) {
  if (narrow.op() != wide.op() || graph_type(narrow.type()) != graph_type(wide.type()) ||
      graph_type(operand_type(narrow)) != graph_type(operand_type(wide)) || narrow.value().bits != wide.value().bits) {
    return false;
  }
  if (narrow.op() == Op::Cast && narrow.type() == Type::Int32 && is_index(narrow[0].type())) return false;
  return !sees_width(narrow) && std::ranges::equal(narrow.operands(), wide.operands(), agree);
}

std::size_t size_of(Expr e) {
  std::size_t size = is_defined_call(e) ? Definition::of(e).size : 1;
  for (const Expr operand : e.operands()) size += size_of(operand);
  return size;
}

class Definer {
 public:
  Definer(const Source& source, const FunctionSyntax& syntax, const Declarations& earlier)
      : source_(source), syntax_(syntax), signature_(syntax.signature), earlier_(earlier) {}

  std::vector<std::shared_ptr<Definition>> define() && {
    check_declaration();
    const bool may_skip = std::ranges::count(signature_.type_sets, "any", &TypeSet::spelling) != 0;
    // Narrow ones come first.
    std::vector<TypeChoice> choices = all_choices(signature_.type_sets);
    std::ranges::sort(choices);
    for (const TypeChoice& types : choices) {
      try {
        add(types);
      } catch (const Error&) {
        if (!may_skip || (definitions_.empty() && &types == &choices.back())) throw;
      }
    }
    return std::move(definitions_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause, Location location) const { throw Error(cause, location, source_); }

  void check_declaration() const {
    const std::string name = "'" + std::string(signature_.name) + "'";
    if (is_reserved(signature_.name)) fail(name + " is built in; choose another name", signature_.location);
    if (!text::definitions_named(&earlier_, signature_.name).empty()) {
      fail("the function " + name + " is already defined; for several types write a set, such as int|float32",
           signature_.location);
    }
    if (!signature_.operators.empty()) fail("a function takes values, not operators", signature_.location);
    if (signature_.variables.empty() || signature_.variables.size() > kMostParameters) {
      fail("a function takes from 1 to " + std::to_string(kMostParameters) + " parameters", signature_.location);
    }
    for (const VariableSyntax& parameter : signature_.variables) {
      if (parameter.is_constant) fail("a parameter cannot be const; only a rule's variable can", parameter.location);
    }
    if (signature_.type_sets[syntax_.result].members.size() > 1 &&
        std::ranges::count(signature_.variables, syntax_.result, &VariableSyntax::type_set) == 0) {
      fail("the result must be a single type, or a set that a parameter has too", syntax_.result_location);
    }
    if (syntax_.body->depth > kShallowDepth)
      fail("this function nests too deeply: the limit is " + std::to_string(kShallowDepth) + " levels",
           syntax_.body->location);
    for_each_node(syntax_.body, [&](const text::Syntax& node) {
      if (node.kind != text::SyntaxKind::Call || node.text != signature_.name) return;
      fail(name + " cannot call itself, only the functions before it", node.location);
    });
  }

  /// The reserved names are part of the file format, so a definition hides a built-in function that is newer than that.
  static bool is_reserved(std::string_view name) {
    if (name == "rint" || name == "rintf" || name == "ctz") return false;
    return conventions_of(Dialect::Cinn).callee_named(name) || type_named(name) || name == "gcd" || name == "pow2" ||
           name == kCastLike || name.starts_with("__") || name.starts_with("cinn_") || name == "assume" ||
           name == "get_addr";
  }

  Definition::Body typed(Context& context, const TypeChoice& types) const {
    Definition::Body body;
    std::vector<text::TypedName> names;
    for (const VariableSyntax& parameter : signature_.variables) {
      names.push_back({parameter.name, types[parameter.type_set]});
      body.parameters.push_back(context.var(parameter.name, names.back().type));
    }
    const Type result = types[syntax_.result];
    body.value = text::type_rule_expr(context, source_, *syntax_.body, names, result, &earlier_);
    if (body.value.type() == Type::Int32 && result == Type::Int64) body.value = context.cast(result, body.value);
    return body;
  }

  /// What a rule may say but a program cannot run.
  void check_runnable(Expr e) const {
    for (const Expr operand : e.operands()) check_runnable(operand);
    if (e.op() == Op::Call && is_rule_only(e.function())) {
      fail("gcd, pow2, is_pow2 and integer log2 compute on a rule's constants; a function cannot call them",
           syntax_.body->location);
    }
    if (is_defined_call(e) && Definition::of(e).body_taking(e.operands()) == nullptr) {
      fail("type mismatch: " + to_string(e) + " passes an int64 for an int32; write a cast", syntax_.body->location);
    }
  }

  void check(Expr value, Type result) const {
    if (value.type() != result) {
      fail("type mismatch: the body is " + std::string(type_name(value.type())) + " and the result is " +
               std::string(type_name(result)) + "; write a cast",
           syntax_.result_location);
    }
    if (value.depth() > kShallowDepth || size_of(value) > kLargestBody) {
      fail("this function is too large once its calls are expanded: the limits are " + std::to_string(kLargestBody) +
               " operations and " + std::to_string(kShallowDepth) + " levels",
           signature_.location);
    }
    check_runnable(value);
  }

  /// Empty if the body means something else at int64, or nothing.
  std::optional<Definition::Body> total_body(Context& context, const TypeChoice& types, Expr narrow) const {
    try {
      Definition::Body wide = typed(context, widened(types));
      // The one may have needed a cast to the result's type where the other did not.
      const auto bare = [](Expr e) {
        return e.op() == Op::Cast && e.type() == Type::Int64 && is_index(e[0].type()) ? e[0] : e;
      };
      return agree(bare(narrow), bare(wide.value)) ? std::optional(std::move(wide)) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void add(const TypeChoice& types) {
    auto definition = std::make_shared<Definition>();
    const Definition::Body body = typed(definition->context, types);
    check(body.value, types[syntax_.result]);
    const std::optional<Definition::Body> total = total_body(definition->context, types, body.value);
    if (Definition* narrower = total ? with_total(*total) : nullptr) {
      narrower->bodies.push_back(typed(narrower->context, types));
      return;
    }
    definition->name = signature_.name;
    definition->cost = syntax_.cost;
    definition->bodies = {body};
    definition->total = total.value_or(body);
    definition->sees_width = !total;
    definition->size = size_of(body.value);
    definitions_.push_back(std::move(definition));
  }

  Definition* with_total(const Definition::Body& total) const {
    const auto found = std::ranges::find_if(definitions_, [&](const auto& other) {
      return !other->sees_width &&
             std::ranges::equal(other->total.parameters, total.parameters, {}, &Expr::type, &Expr::type);
    });
    return found == definitions_.end() ? nullptr : found->get();
  }

  const Source& source_;
  const FunctionSyntax& syntax_;
  const RuleSyntax& signature_;
  const Declarations& earlier_;
  std::vector<std::shared_ptr<Definition>> definitions_;
};

RuleInstance expansion_of(Context& context, const Definition& definition, bool is_labelled) {
  RuleInstance instance;
  for (const Expr parameter : definition.total.parameters) {
    instance.variables.push_back(context.var(parameter.text(), parameter.type()));
    if (!is_labelled) continue;
    instance.label.append(instance.label.empty() ? "" : ", ").append(parameter.text()).append(": ");
    instance.label.append(type_name(parameter.type()));
  }
  instance.left = context.call(definition, instance.variables);
  instance.right = expand_call(context, instance.left);
  return instance;
}

}  // namespace

Rule define_function(const std::shared_ptr<Context>& context, const Source& source, const FunctionSyntax& syntax,
                     Declarations& functions) {
  const std::vector<std::shared_ptr<Definition>> definitions = Definer(source, syntax, functions).define();
  Rule rule{.name = std::string(syntax.signature.name) + "()",
            .file = source.name,
            .location = syntax.signature.location,
            .context = context};
  for (const auto& definition : definitions) {
    declare_function(*definition, functions);
    rule.instances.push_back(expansion_of(*context, *definition, definitions.size() > 1));
  }
  return rule;
}

}  // namespace tc::rules
