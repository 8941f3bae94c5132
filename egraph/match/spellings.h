#pragma once

#include <vector>

#include <tc/ir/context.h>

namespace tc::egraph {

/// The ways to write `pattern` that the normal form keeps apart, `pattern` itself first. They are made in `context`.
std::vector<Expr> spellings_of(Context& context, Expr pattern);

}  // namespace tc::egraph
