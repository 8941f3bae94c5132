#include <tc/ir/kernel/narrow.h>

#include <algorithm>
#include <array>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/kernel/range_walk.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/copier.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/narrow.h>
#include <tc/ir/transform/plain_form.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

/// Beyond this many, tests are joined where they can be.
constexpr std::size_t kMostTests = 6;
/// A larger lower bound helps no proof, and its powers would overflow.
constexpr std::int64_t kLargestLeastSize = 1024;

/// The extents of the buffers and of the launch.
std::vector<Expr> extents_of(const Kernel& kernel) {
  std::vector<Expr> extents(kernel.launch.extents.begin(), kernel.launch.extents.end());
  std::erase(extents, Expr());
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.shape) extents.insert(extents.end(), parameter.shape->begin(), parameter.shape->end());
  }
  return extents;
}

std::size_t depth_with(const Kernel& kernel, const std::vector<Expr>& more) {
  std::size_t depth = nesting_depth(kernel.body.stmts);
  for (const Expr e : more) depth = std::max<std::size_t>(depth, e.depth());
  return depth;
}

/// The sum of the coefficients of the terms that hold a size.
double growth(const Bound& polynomial) { return polynomial.at(1) - polynomial.at(0); }

/// Walks the wide kernel, and edits a copy.
class KernelNarrower : Narrower {
 public:
  KernelNarrower(Context& context, const Kernel& wide)
      : Narrower(context, Reach::All, kMostOpenGuards), context_(context), wide_(wide) {}

  std::optional<NarrowKernel> run() {
    Kernel kernel = wide_;
    const std::vector<Stmt> copies = declare_sizes();
    declare_buffers();
    std::vector<Stmt*> in_order;
    edit_all(kernel.body.stmts, [&](Stmt& stmt) { in_order.push_back(&stmt); });
    auto next = in_order.begin();
    walk_.run({.statement = [&](const Stmt&) { edit(**next++); }});
    if (narrowed_count_ == 0) return std::nullopt;
    kernel.body.stmts.insert(kernel.body.stmts.begin(), copies.begin(), copies.end());
    return NarrowKernel{std::move(kernel), condition()};
  }

 private:
  /// A size is an int32 or int64 parameter that an extent depends on, or that is first assumed positive. Any other may
  /// well be huge, like a seed, so no test speaks of it. Returns a let for the int32 copy of each int64 size.
  std::vector<Stmt> declare_sizes() {
    std::vector<Expr> scalars;
    std::unordered_set<std::string_view> names;
    for (const Expr part : parts_of(extents_of(wide_))) names.insert(part.op() == Op::Var ? part.text() : "");
    for (const KernelParameter& parameter : wide_.parameters) {
      if (!parameter.shape && is_index(parameter.type)) scalars.push_back(context_.var(parameter.name, parameter.type));
      if (parameter.is_implicit_size) names.insert(parameter.name);
    }
    const std::vector<std::int64_t> assumed = least_values(wide_, scalars);
    std::vector<Stmt> copies;
    for (std::size_t i = 0; i < scalars.size(); ++i) {
      const Expr size = scalars[i];
      if (assumed[i] < 1 && !names.contains(size.text())) continue;
      const std::int64_t least = std::clamp<std::int64_t>(assumed[i], 1, kLargestLeastSize);
      const Bound itself = walk_.add_parameter(size, least);
      require(Op::Ge, size, least);
      if (size.type() == Type::Int32) continue;
      add_test(itself);
      // No name in a text has a `#`.
      retyped_[size] = context_.var(std::string(size.text()) + "#32", Type::Int32);
      copies.push_back({Let{retyped_[size], context_.cast(Type::Int32, size)}, wide_.location});
    }
    return copies;
  }

  void declare_buffers() {
    constexpr double kSlack = 8;
    for (const KernelParameter& parameter : wide_.parameters) {
      if (!parameter.shape || !(parameter.read || parameter.written)) continue;
      Bound cells = 1;
      for (const Expr extent : *parameter.shape) cells = cells * walk_.range(extent).high;
      const Bound most = algebra().ceiling(cells);
      if (most.known()) most_growth_ = std::max(most_growth_, kSlack * growth(most));
      // The offsets into a constant shape need no test.
      if (!cells.constant()) shapes_.emplace(parameter.name, std::pair(*parameter.shape, cells));
    }
  }

  void edit(Stmt& stmt) {
    const std::size_t count = narrowed_count_;
    // A sibling loop may have had the same name.
    edit_declared(stmt, [this](Expr& var) { retyped_.erase(var); });
    if (For* loop = stmt.as<For>(); loop != nullptr && loop->var.type() == Type::Int64) {
      narrowed_count_ += declare(loop->var, {&loop->begin, &loop->end}) ? 1 : 0;
    }
    if (Let* let = stmt.as<Let>(); let != nullptr && let->value) declare(let->var, {&let->value});
    edit_exprs(stmt, [this](Expr& e) { e = narrow(e); });
    // An assumption computes nothing, so it alone is no reason for another kernel.
    if (stmt.as<Assume>() != nullptr) narrowed_count_ = count;
  }

  bool declare(Expr& var, std::initializer_list<Expr*> values) {
    const Expr wide = var;
    return retype(var, values) && retyped_.emplace(wide, var).second;
  }

  /// Each index lies within its dimension, so it and every partial offset are below the buffer's size.
  Expr access(Expr e, Operands indices) override {
    if (const auto found = retyped_.find(e); found != retyped_.end()) return found->second;
    const auto found = indices.size() > 1 ? shapes_.find(e.text()) : shapes_.end();
    if (found == shapes_.end() || !admit({0, found->second.second})) return Narrower::access(e, indices);
    Expr offset = in_type(indices[0], Type::Int32);
    for (std::size_t axis = 1; axis < indices.size(); ++axis) {
      if (constant_in(found->second.first[axis]) == 1 && constant_in(indices[axis]) == 0) continue;
      const Expr extent = in_type(narrowed(found->second.first[axis]), Type::Int32);
      offset = context_.binary(Op::Add, context_.binary(Op::Mul, offset, extent), in_type(indices[axis], Type::Int32));
    }
    ++narrowed_count_;
    return context_.with_operands(e, {&offset, 1});
  }

  bool is_never_negative(Expr e) override { return algebra().at_most(0, walk_.range(e).low); }

  bool has_magnitude_up_to(Expr e, std::int64_t limit) override {
    const Interval range = walk_.range(e);
    if (limit == kLargestNarrow) return admit(range);
    return algebra().at_most(-limit, range.low) && algebra().at_most(range.high, limit);
  }

  void under_guard(Expr condition, bool truth, const std::function<void()>& work) override {
    walk_.under_guard(condition, truth, work);
  }

  /// Whether `range` fits, if need be under a new test.
  bool admit(const Interval& range) {
    const std::array tests = {algebra().ceiling(range.high), algebra().ceiling(-range.low)};
    // One term such as `i * 1103515245` had better stay wide than keep all real sizes from the narrow kernel.
    const auto is_modest = [this](const Bound& test) {
      return test.constant() ? test.constant() <= kLargestNarrow : can_pass(test) && growth(test) <= most_growth_;
    };
    if (!std::ranges::all_of(tests, is_modest)) return false;
    for (const Bound& test : tests) {
      if (!test.constant()) add_test(test);
    }
    return true;
  }

  static bool can_pass(const Bound& test) { return test.at(1) <= kLargestNarrow && 2 * test.at(0) <= kLargestNarrow; }

  void add_test(const Bound& test) {
    if (std::ranges::any_of(tests_, [&](const Bound& known) { return algebra().at_most(test, known); })) return;
    std::erase_if(tests_, [&](const Bound& known) { return algebra().at_most(known, test); });
    if (tests_.size() >= kMostTests && can_pass(join(tests_.back(), test))) {
      tests_.back() = join(tests_.back(), test);
    } else {
      tests_.push_back(test);
    }
  }

  /// Each size and each product of sizes is tested before it is used, and the coefficients of a test add up to less
  /// than 2^31. So nothing in the condition overflows int64.
  Expr condition() {
    for (const Bound& test : tests_) {
      const Expr sum = algebra().to_expr(test);
      for (const Expr part : parts_of(sum)) {
        const bool is_product = part.op() == Op::Var || (part.op() == Op::Mul && part[1].op() != Op::Literal);
        if (part == sum || (is_product && part.type() == Type::Int64)) require(Op::Le, part, kLargestNarrow);
      }
    }
    return condition_;
  }

  void require(Op comparison, Expr e, std::int64_t limit) {
    const Expr part = context_.binary(comparison, e, context_.integer(e.type(), limit));
    if (required_.insert(part).second) condition_ = condition_ ? context_.binary(Op::And, condition_, part) : part;
  }

  BoundAlgebra& algebra() { return walk_.algebra(); }

  Context& context_;
  const Kernel& wide_;
  RangeWalk walk_{context_, wide_, [this](const Interval& range) { return admit(range); }};
  /// The variables that have become int32.
  std::unordered_map<Expr, Expr> retyped_;
  /// The extents of each buffer whose shape depends on the sizes, and a bound on their product.
  std::unordered_map<std::string_view, std::pair<std::vector<Expr>, Bound>> shapes_;
  /// Polynomials in the sizes that must each be at most 2^31 - 1. None implies another.
  std::vector<Bound> tests_;
  /// The buffers show how large a coefficient real sizes can bear.
  double most_growth_ = 1 << 20;
  Expr condition_;
  std::unordered_set<Expr> required_;
};

}  // namespace

std::optional<NarrowKernel> narrow(Context& context, const Kernel& kernel) {
  std::optional<NarrowKernel> result;
  with_stack_for(depth_with(kernel, extents_of(kernel)), [&] {
    const Kernel wide = plain_copy(context, kernel);
    result = KernelNarrower(context, wide).run();
  });
  return result;
}

std::vector<Revision> narrowing_steps(Context& context, Kernel kernel) {
  std::uint32_t count = 0;
  edit_all(kernel.body.stmts, [&](Stmt& stmt) { stmt.origin = ++count; });
  const std::optional<NarrowKernel> result = narrow(context, kernel);
  if (!result) return {};
  const auto with_body = [&](std::vector<Stmt> stmts) {
    Kernel other = kernel;
    other.body.stmts = std::move(stmts);
    Program program = as_program(other);
    program.stmts.front().origin = count + 1;
    return program;
  };
  const Expr condition = result->condition ? result->condition : context.boolean(true);
  const Stmt test{Let{context.var("#narrow", Type::Bool), condition}, kernel.location};
  std::vector<Stmt> wide = kernel.body.stmts;
  wide.insert(wide.begin(), {.node = Assume{condition}, .location = kernel.location, .origin = count + 2});
  return {{with_body({}), with_body({test}), "narrow"},
          {with_body(std::move(wide)), with_body(result->kernel.body.stmts), "narrow"}};
}

std::vector<std::int64_t> least_values(const Kernel& kernel, std::vector<Expr> integers) {
  std::vector<std::int64_t> values;
  with_stack_for(depth_with(kernel, integers), [&] {
    std::vector<Expr> facts;
    for (const Stmt& stmt : kernel.body.stmts) {
      if (stmt.as<Assume>() == nullptr) break;
      facts.push_back(stmt.as<Assume>()->condition);
    }
    Context context;
    Copier copier(context);
    copier.copy(facts);
    copier.copy(integers);
    Intervals intervals(context, [](const Interval&) { return false; });
    for (const Expr fact : facts) intervals.assume(fact, true);
    for (const Expr e : integers)
      values.push_back(std::max<std::int64_t>(intervals.of(e).low.constant().value_or(0), 0));
  });
  return values;
}

Kernel plain_copy(Context& context, Kernel kernel) {
  Copier copier(context);
  copier.copy(kernel.body.stmts);
  for (KernelParameter& parameter : kernel.parameters) {
    if (parameter.shape) copier.copy(*parameter.shape);
  }
  Program program = as_program(kernel);
  NamePool names(program, {});
  make_plain(context, program, {}, names);
  kernel.body = std::move(program.stmts.front().as<FunctionDef>()->body);
  return kernel;
}

Program as_program(const Kernel& kernel) {
  FunctionDef function{.name = kernel.name, .body = kernel.body};
  for (const KernelParameter& parameter : kernel.parameters) {
    function.parameters.push_back({parameter.name, parameter.type, parameter.shape});
  }
  Program program;
  program.stmts.push_back({.node = std::move(function), .location = kernel.location});
  return program;
}

}  // namespace tc
