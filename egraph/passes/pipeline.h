#pragma once

#include <tc/egraph/passes/passes.h>

namespace tc::egraph {

/// Runs the passes that the options ask for, on one function or one list of statements.
void run_pipeline(PassContext& pass, Program& program);

}  // namespace tc::egraph
