#pragma once

#include <tc/egraph/options.h>
#include <tc/ir/text/parser.h>
#include <tc/tools/common/option_texts.h>

// Reads what a user assumes and claims. Everything here throws Error.
namespace tc {

/// Throws unless `predicate`, which was read from `source`, may be assumed.
void require_assumption(Expr predicate, const Source& source);

Expr read_assumption(Context& context, const Source& source, const Declarations& names);

/// Throws unless `claim`, which was read from `source`, is true or false.
void require_claim(Expr claim, const Source& source);

/// `options` with the assumptions, read over `names`.
Options with_assumptions(Context& context, Options options, const OptionTexts& assumptions, const Declarations& names);

/// The same for a program that was read with `declarations`.
Options with_assumptions(Context& context, Options options, const OptionTexts& assumptions, const Program& program,
                         const Declarations& declarations);

}  // namespace tc
