#pragma once

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>
#include <tc/tests/differential/case.h>

namespace tc::differential {

/// Holds the number of unknown calls so far, and a checksum of their names and arguments in order.
inline Name call_log() { return {"calls", Type::UInt64, {"2"}}; }

/// Gives each unknown call a meaning in plain statements, so that every executor can run it. The call adds itself to
/// `call_log()`, overwrites the first cells of `A` and `F`, and returns a new small number. Operands are evaluated from
/// left to right. A function gains the log as a parameter.
void replace_calls(Context& context, Program& program);

}  // namespace tc::differential
