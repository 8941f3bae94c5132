#include <tc/tools/common/predicates.h>

#include <string>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/text/inference.h>
#include <tc/ir/transform/copier.h>
#include <tc/ir/transform/vectors.h>

namespace tc {

void require_assumption(Expr predicate, const Source& source) {
  if (predicate.type() != Type::Bool && !is_integer(predicate.type())) {
    throw Error("an assumption must be a predicate, such as 'n >= 1'", {1, 1}, source);
  }
  if (predicate.has_extern())
    throw Error("an assumption cannot call an unknown function, unless it is declared pure", {1, 1}, source);
}

Expr read_assumption(Context& context, const Source& source, const Declarations& names) {
  const Expr predicate = parse_expr(context, source, names);
  require_assumption(predicate, source);
  return predicate;
}

void require_claim(Expr claim, const Source& source) {
  Context scratch(Context::dialect_of(claim));
  std::vector copy = {claim};
  Expr lane;
  with_stack_for(claim.depth(), [&] {
    Copier(scratch).copy(copy);
    lane = Vectors(scratch).at(copy[0], 0);
  });
  if (claim.type() != Type::Bool && (!lane || lane.type() != Type::Bool)) {
    throw Error("this is no predicate; prove takes a claim such as 'x * x >= 0'", {1, 1}, source);
  }
}

Options with_assumptions(Context& context, Options options, const OptionTexts& assumptions, const Declarations& names) {
  for (const std::string& text : assumptions.texts) {
    options.assumptions.push_back(read_assumption(context, assumptions.source_of(text), names));
  }
  return options;
}

Options with_assumptions(Context& context, Options options, const OptionTexts& assumptions, const Program& program,
                         const Declarations& declarations) {
  Declarations names = assumptions.texts.empty() ? Declarations() : free_names(program);
  names.insert(declarations.begin(), declarations.end());
  for (const auto& [name, declaration] : declarations) options.declared.push_back(name);
  for (const std::string& written : assumptions.texts) {
    const Source source = assumptions.source_of(written);
    options.assumptions.push_back(read_assumption(context, source, names));
    if (const auto name = text::guess_doubted_by(options.assumptions.back(), program, declarations)) {
      throw Error("this uses '" + std::string(*name) + "' as a float, and the IR uses it as an integer; give its type",
                  {1, 1}, source);
    }
  }
  return options;
}

}  // namespace tc
