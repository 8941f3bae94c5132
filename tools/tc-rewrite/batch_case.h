#pragma once

#include <string>
#include <string_view>

#include <tc/egraph/options.h>
#include <tc/ir/context.h>
#include <tc/ir/support/limits.h>
#include <tc/tools/tc-rewrite/request.h>

namespace tc::cli {

/// What one line of a batch asks for.
struct BatchCase {
  /// The request's, with the line's own assumptions.
  Options options;
  Expr expr;
  /// What it was read with.
  Declarations declarations;
};

inline bool is_blank_batch_line(std::string_view line) {
  return line.size() <= kMaxSourceBytes && line.find_first_not_of(" \t\r") == std::string_view::npos;
}

/// Throws Error on a bad line. `id` gets the line's id, as JSON, as soon as that is known, so that a refusal can name
/// it too.
BatchCase read_batch_case(Context& context, std::string_view line, const Request& request, std::string& id);

}  // namespace tc::cli
