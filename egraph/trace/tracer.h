#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include <tc/egraph/engine.h>
#include <tc/egraph/trace.h>
#include <tc/egraph/trace/focus.h>

namespace tc::egraph {

class RuleWatcher;

/// Stands in for the engine while a Trace is wanted, and fills it.
class Tracer {
 public:
  /// The arguments are those of Engine::start, and `options.trace` is set.
  Tracer(const RuleSet& rules, Context& context, const Options& options, Target target, const LevelOf& level_of);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  Expr rewrite(Engine& engine, Expr e, std::span<const Fact> facts, Width width);

  /// Records `work`, which runs a pass on `program` and returns whether that changed it. If the pass `shows_rules`,
  /// the explanations of its expressions say what it did.
  bool run_pass(std::string_view name, bool shows_rules, const Program& program, const std::function<bool()>& work);

  void remark(Location loop, std::string text);

  void move_to(Location statement) {
    location_ = statement;
    last_output_ = {};
  }

  /// For taking back the explanations of changes that were not kept after all.
  std::size_t mark() const { return trace_.explanations.size(); }
  void take_back(std::size_t mark) { trace_.explanations.resize(mark); }

 private:
  Trace& trace_;
  Context& context_;
  Statistics replayed_;
  Engine replayer_;
  /// Null unless attempts are wanted.
  std::unique_ptr<RuleWatcher> watcher_;
  Focus focus_;
  Location location_;
  /// A changed expression goes through the engine again. If that finds nothing more, there is nothing to show.
  Expr last_output_;
};

}  // namespace tc::egraph
