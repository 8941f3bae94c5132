#include <tc/egraph/optimizer.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <tc/egraph/parallel.h>
#include <tc/egraph/passes/pass_list.h>
#include <tc/egraph/passes/pipeline.h>
#include <tc/egraph/scope/portable_writer.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/check.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/support/deep_stack.h>

namespace tc {
namespace {

std::size_t depth_of(const std::vector<Expr>& exprs) {
  std::size_t depth = 0;
  for (const Expr e : exprs) depth = std::max<std::size_t>(depth, e.depth());
  return depth;
}

void check(const Context& context, const Options& options) {
  if (options.level < 0 || options.level > 2) throw Error("the level must be 0, 1 or 2");
  if (options.portable && context.dialect() != Dialect::Cinn) throw Error("a portable result needs CINN's dialect");
  for (const Expr assumption : options.assumptions) tc::check(context, assumption);
  for (const std::string& name : options.disabled_passes) {
    if (const std::string reason = egraph::why_not_disabled(name); !reason.empty()) throw Error(reason);
  }
}

}  // namespace

Statistics& operator+=(Statistics& total, const Statistics& more) {
  using Counts = std::array<std::int64_t, sizeof(Statistics) / sizeof(std::int64_t)>;
  auto sums = std::bit_cast<Counts>(total);
  std::ranges::transform(sums, std::bit_cast<Counts>(more), sums.begin(), std::plus());
  return total = std::bit_cast<Statistics>(sums);
}

struct Optimizer::State {
  explicit State(RuleSet given) : rules(std::move(given)) {}

  /// Returns a tracer if the options want one.
  std::unique_ptr<egraph::Tracer> start(Context& context, const Options& options, Target target) {
    engine.start(context, options, target, level_of);
    return options.trace == nullptr ? nullptr
                                    : std::make_unique<egraph::Tracer>(rules, context, options, target, level_of);
  }

  void rewrite(Context& context, Program& program, const Options& options, Target target) {
    if (options.level == 0 && !options.portable) return;
    // Level 2 puts small values inside others, and adds casts.
    const std::size_t depth = std::max(nesting_depth(program.stmts), depth_of(options.assumptions));
    with_stack_for(options.level < 2 ? depth : 2 * depth, [&] {
      const std::unique_ptr<egraph::Tracer> tracer = start(context, options, target);
      egraph::PassContext pass{{context, engine, scope, options, statistics, tracer.get()}, target, lowers};
      egraph::run_pipeline(pass, program);
    });
  }

  Expr simplify(Context& context, Expr expr, const Options& options) {
    const auto tracer = start(context, options, options.target.value_or(Target::Generic));
    const egraph::Scope::Nested nested(scope);
    for (const Expr assumption : options.assumptions) {
      if (!expr.has_extern() || !assumption.has_load()) scope.assume({assumption, true, false});
    }
    statistics.cost_before += engine.cost(expr).plain;
    const Expr result =
        egraph::ExprSimplifier(context, engine, scope, tracer.get()).simplify(expr, egraph::Width::Same);
    statistics.cost_after += engine.cost(result).plain;
    return options.portable ? egraph::PortableWriter(context, engine, scope, {&expr, 1}).write(result) : result;
  }

  RuleSet rules;
  bool lowers = rules.index().may_lower();
  Statistics statistics;
  egraph::Scope scope;
  egraph::LevelOf level_of = [this](Expr leaf) { return scope.level_of(leaf); };
  egraph::Engine engine{rules, statistics};
};

Optimizer::Optimizer(RuleSet rules) : state_(std::make_unique<State>(std::move(rules))) {}
Optimizer::Optimizer(Optimizer&&) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&&) noexcept = default;
Optimizer::~Optimizer() = default;

const Statistics& Optimizer::statistics() const { return state_->statistics; }

Expr Optimizer::simplify(Context& context, Expr expr, const Options& options) {
  check(context, expr);
  check(context, options);
  with_stack_for(std::max<std::size_t>(expr.depth(), depth_of(options.assumptions)), [&] {
    if (options.level > 0) {
      expr = state_->simplify(context, expr, options);
    } else if (options.portable) {
      expr = in_cinn_forms(context, expr);
    }
  });
  return expr;
}

Program Optimizer::optimize(Context& context, Program program, const Options& options) {
  std::vector<ProgramWithOptions> inputs;
  inputs.push_back({std::move(program), options});
  return std::move(optimize_all(context, std::move(inputs)).front());
}

std::vector<Program> Optimizer::optimize_all(Context& context, std::vector<ProgramWithOptions> inputs) {
  std::vector<egraph::Part> parts;
  std::vector<std::size_t> firsts;
  int jobs = 1;
  for (auto& [program, options] : inputs) {
    check(context, program);
    check(context, options);
    firsts.push_back(parts.size());
    egraph::split_program(std::move(program), options, parts);
    jobs = std::max(jobs, options.jobs);
  }

  const auto is_recorded = [](const ProgramWithOptions& input) {
    return input.options.trace != nullptr || input.options.revisions != nullptr;
  };
  if (std::ranges::any_of(inputs, is_recorded)) jobs = 1;
  const std::size_t threads = std::min(static_cast<std::size_t>(jobs), parts.size());
  std::vector<std::unique_ptr<State>> others(threads);
  const auto rewrite = [&](std::size_t worker, Context& own, Program& program, const Options& options, Target target) {
    std::unique_ptr<State>& state = worker == 0 ? state_ : others[worker];
    if (!state) state = std::make_unique<State>(state_->rules);
    state->rewrite(own, program, options, target);
  };
  egraph::rewrite_parts(context, parts, threads, rewrite);
  for (const std::unique_ptr<State>& other : others) {
    if (other) state_->statistics += other->statistics;
  }

  std::vector<Program> results;
  results.reserve(firsts.size());
  for (const std::size_t first : firsts) results.push_back(egraph::join_program(std::span(parts).subspan(first)));
  return results;
}

}  // namespace tc
