#pragma once

#include <memory>
#include <optional>

#include <tc/ir/text/parser.h>
#include <tc/rules/language/rule_syntax.h>
#include <tc/rules/rule.h>

// The `function` declarations of a rule file.
namespace tc::rules {

/// Adds the function to `functions`, the earlier ones of which it may call. Returns the rule `NAME()`, which rewrites a
/// call to the body. Throws Error.
Rule define_function(const std::shared_ptr<Context>& context, const Source& source, const FunctionSyntax& syntax,
                     Declarations& functions);

}  // namespace tc::rules
