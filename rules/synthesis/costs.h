#pragma once

#include <tc/egraph/extract/cost_model.h>
#include <tc/rules/synthesis/table.h>

namespace tc::synthesis {

/// The costs that extraction goes by, outside any loop.
class TermCosts {
 public:
  /// `options` must outlive it.
  explicit TermCosts(const Options& options) {
    model_.start(options.target.value_or(Target::Generic), level_of_, options.costs.get());
  }
  TermCosts(const TermCosts&) = delete;
  TermCosts& operator=(const TermCosts&) = delete;

  std::int64_t operator()(Expr e) { return model_.cost(e).plain; }

  std::int64_t operator()(const Operation& operation, bool by_constant) const {
    return operation.op == Op::Call ? model_.call(static_cast<std::uint64_t>(operation.function), operation.domain)
                                    : model_.operation(operation.op, operation.domain, by_constant);
  }

 private:
  egraph::LevelOf level_of_ = [](Expr /*leaf*/) { return std::uint8_t{0}; };
  egraph::CostModel model_;
};

}  // namespace tc::synthesis
