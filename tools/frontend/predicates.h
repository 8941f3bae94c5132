#pragma once

#include <span>
#include <string>

#include <tc/egraph/options.h>
#include <tc/ir/text/parser.h>

// Reads what a user assumes and claims. Everything here throws Error.
namespace tc {

struct AssumptionTexts {
  /// What messages call each of them.
  std::string name;
  std::span<const std::string> texts;
};

Expr read_assumption(Context& context, const Source& source, const Declarations& names);

/// Throws unless `claim`, which was read from `source`, is true or false.
void require_claim(Expr claim, const Source& source);

/// `options` with the assumptions, read over `names`.
Options with_assumptions(Context& context, Options options, const AssumptionTexts& assumptions,
                         const Declarations& names);

/// The same for a program that was read with `declarations`.
Options with_assumptions(Context& context, Options options, const AssumptionTexts& assumptions, const Program& program,
                         const Declarations& declarations);

}  // namespace tc
