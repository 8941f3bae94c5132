#pragma once

#include <tc/egraph/scope/scoped_walk.h>

namespace tc::egraph {

struct PipelineSetup {
  Target target;
  /// Without lowering rules, divisions keep their form.
  bool has_lowering_rules;
  /// The switch in the pass's options, which one stage turns on.
  tc::detail::Rules& active_rules;
};

/// All that the level asks for, on one function or one list of statements.
void run_pipeline(const PassContext& pass, Program& program, const PipelineSetup& setup);

}  // namespace tc::egraph
