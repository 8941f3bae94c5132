#pragma once

#include <functional>

#include <tc/rules/synthesis/judge.h>
#include <tc/rules/synthesis/lookalikes.h>

namespace tc::synthesis {

/// The cheapest form found that Z3 proves equal to `term` under `facts` and that `is_usable`, or null. `facts` may be
/// null. What a shallow search finds, a deep one tries to better.
Expr find_cheaper_form(Context& context, Expr term, Expr facts, Depth depth, TermCosts& costs, Judge& judge,
                       const std::function<bool(Expr)>& is_usable);

}  // namespace tc::synthesis
