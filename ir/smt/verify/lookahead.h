#pragma once

#include <vector>

#include <tc/ir/smt/verify/cursor.h>
#include <tc/ir/smt/verify/lowering.h>

namespace tc::smt {

/// Whether one thread is enough to make an evaluation certain, or the thread that is at the present place has to do it.
enum class EvaluatedBy : std::uint8_t { AnyThread, ThisThread };

/// Terms that the statements at `ahead` are certain to evaluate, each under its guards, from the state `memory`. A loop
/// counts with its first trip. Since a run that is undefined later is undefined as a whole, a value that was moved up
/// may rest on them.
///
/// It binds the names that those statements declare, which `lowering` must bind anew when it gets there.
std::vector<Expr> certain_terms(Context& context, Cursor ahead, Lowering& lowering, Memory memory, EvaluatedBy who);

}  // namespace tc::smt
