#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

namespace tc {

/// What the user grants about an input, beyond its text. The fields mean what they do in `Options`.
struct Givens {
  std::vector<Expr> assumptions;
  std::vector<std::string> declared;
  std::optional<std::array<std::int64_t, 3>> grid;
  std::optional<std::array<std::int64_t, 3>> block;
  bool no_alias = false;
  bool ignores_overflow = false;
  bool fast_math = false;
};

/// The ranges that undeclared names in `stmts` have by the launch sizes, or else by their dialect.
std::vector<Expr> implicit_ranges(Context& context, const std::vector<Stmt>& stmts,
                                  const std::vector<Parameter>& parameters, const Givens& givens);

}  // namespace tc
