#include <tc/ir/eval/collectives.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <tc/ir/eval/operations.h>

namespace tc {
namespace {

using Thread = Machine::Thread;

std::int64_t count_of(const Triple& block) { return block[0] * block[1] * block[2]; }

/// `present` must be the `count` threads from `first` on.
void require_all(Machine& machine, ActiveThreads present, std::int64_t first, std::int64_t count,
                 std::string_view what) {
  if (std::ssize(present) == count) return;
  auto absent = static_cast<std::uint32_t>(first);
  for (const Thread* thread : present) absent += thread->number == absent ? 1 : 0;
  const Races& races = machine.races();
  machine.undefined_among_threads(fmt::format("a divergent {}: {} reaches it, but {} does not", what,
                                              races.thread_named(present.front()->number), races.thread_named(absent)));
}

/// Combines floats as float64 and rounds once, which puts the result near that of every order.
class Total {
 public:
  explicit Total(const Reduction& reduction)
      : combiner_(reduction.combiner), type_(reduction.type), total_(widened(identity_of(combiner_, type_))) {}

  void add(Value value) {
    total_ = tc::apply(operator_of(combiner_), std::array{total_, widened(value)}).value_or(total_);
  }
  Value result() const { return convert(total_, type_).value_or(total_); }

 private:
  /// In these types no operation is undefined.
  Value widened(Value value) const {
    if (is_float(type_)) return {Type::Float64, value.bits};
    const bool wraps = combiner_ == Combiner::Sum || combiner_ == Combiner::Product;
    return {is_signed(type_) && !wraps ? Type::Int64 : Type::UInt64, value.bits};
  }

  Combiner combiner_;
  Type type_;
  Value total_;
};

class Reducer {
 public:
  Reducer(Machine& machine, const Triple& block, Expr var, const Reduction& reduction)
      : machine_(&machine),
        block_(block),
        reduction_(reduction),
        value_(&machine.resolve(reduction.value)),
        count_(reduction.count ? &machine.resolve(reduction.count) : nullptr),
        result_(machine.declare_variable(var.text())) {}

  void operator()(ActiveThreads active) const {
    if (!reduction_.is_barrier()) return in_warps(active);
    require_all(*machine_, active, 0, count_of(block_), "reduction");
    combine(active);
    machine_->races().pass_barrier();
  }

 private:
  /// `group` is a whole block or a whole warp.
  void combine(ActiveThreads group) const {
    return reduction_.is_over_elements() ? over_elements(group) : along_axis(group);
  }

  void along_axis(ActiveThreads group) const {
    // A line goes by the position of its first thread in the group.
    const auto line_of = [&](const Thread* thread) {
      const Triple place = place_in(block_, thread->number);
      const std::int64_t along = reduction_.scope == ReductionScope::AlongY ? place[1] * block_[0] : place[0];
      return std::max<std::int64_t>(thread->number - along - group.front()->number, 0);
    };
    std::vector<Total> totals(group.size(), Total(reduction_));
    for (Thread* thread : group) {
      machine_->switch_to(*thread);
      totals[line_of(thread)].add(machine_->evaluate_as(reduction_.type, *value_));
    }
    for (Thread* thread : group) thread->variables[result_] = totals[line_of(thread)].result();
  }

  void in_warps(ActiveThreads rest) const {
    while (!rest.empty()) {
      const std::int64_t first = rest.front()->number / kWarpSize * kWarpSize;
      const auto end = std::ranges::find_if(rest, [&](const Thread* t) { return t->number >= first + kWarpSize; });
      const ActiveThreads warp(rest.begin(), end);
      require_all(*machine_, warp, first, std::min(kWarpSize, count_of(block_) - first), "warp reduction");
      combine(warp);
      rest = rest.subspan(warp.size());
    }
  }

  std::pair<std::int64_t, std::int64_t> offset_and_count(Thread& thread) const {
    machine_->switch_to(thread);
    return {machine_->evaluate_as(Type::Int64, *value_->operands[0]).as_int(),
            machine_->evaluate_as(Type::Int64, *count_).as_int()};
  }

  void over_elements(ActiveThreads group) const {
    const auto elements = offset_and_count(*group.front());
    for (Thread* thread : group) {
      if (offset_and_count(*thread) == elements) continue;
      machine_->undefined("the threads of a reduction disagree on its offset or count");
    }
    Total total(reduction_);
    for (std::int64_t i = 0; i < elements.second; ++i) {
      // Any of the threads may be the one that reads an element, and two stand for all.
      machine_->switch_to(*group.back());
      machine_->load_at(*value_, elements.first + i);
      machine_->switch_to(*group.front());
      total.add(machine_->converted(machine_->load_at(*value_, elements.first + i), reduction_.type));
    }
    for (Thread* thread : group) thread->variables[result_] = total.result();
  }

  Machine* machine_;
  Triple block_;
  Reduction reduction_;
  Machine::Term* value_;
  Machine::Term* count_;
  Machine::Slot result_;
};

}  // namespace

BlockAction translate_barrier(Machine& machine, const Triple& block) {
  return [&machine, count = count_of(block)](ActiveThreads active) {
    require_all(machine, active, 0, count, "barrier");
    machine.races().pass_barrier();
  };
}

BlockAction translate_reduction(Machine& machine, const Triple& block, Expr var, const Reduction& reduction) {
  return Reducer(machine, block, var, reduction);
}

}  // namespace tc
