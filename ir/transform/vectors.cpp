#include <tc/ir/transform/vectors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/conventions.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/lines.h>
#include <tc/ir/support/numerals.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

/// A kernel has a statement for each lane, so longer vectors are only carried through.
constexpr int kMostLanes = 4096;

constexpr std::string_view kRamp = "Ramp(\x01,\x01,\x01)";
constexpr std::string_view kBroadcast = "Broadcast(\x01,\x01)";
static_assert(kHole == '\x01');

bool is_form(Expr e, std::string_view form) { return e.op() == Op::Verbatim && e.text() == form; }

/// The last operand of a ramp or a broadcast, if it is a number.
std::optional<std::int64_t> repeats_of(Expr e) { return constant_in(e[e.operands().size() - 1]); }

/// The operands that have lanes.
Operands lane_operands(Expr e) {
  return {e.operands().begin(), e.operands().size() - (is_ramp_or_broadcast(e) ? 1 : 0)};
}

std::optional<VectorType> cast_type(Expr e) {
  if (e.op() != Op::Verbatim || !e.text().ends_with("(\x01)")) return std::nullopt;
  return vector_type_spelled(e.text().substr(0, e.text().size() - 3));
}

bool is_number(Expr e, std::uint64_t number) {
  return e.op() == Op::Literal && is_integer(e.type()) && e.value().bits == number;
}

Type common_type_in(Operands operands) {
  Type type = operands[0].type();
  for (const Expr operand : operands) type = common_type(type, operand.type());
  return type;
}

/// Like `converted`, but a small number stays a literal, and an unknown type takes anything.
Expr in_type(Context& context, Expr e, Type type) {
  const std::optional<std::int64_t> number = constant_in(e);
  const bool is_small = number && *number >= 0 && *number <= 127;
  if (is_small && is_integer(type)) return context.integer(type, *number);
  return is_known(type) ? converted(context, e, type) : e;
}

/// `+`, `-` or `*`, without an integer operand that changes nothing.
Expr combined(Context& context, Op op, Expr a, Expr b) {
  if (a.type() == b.type() && is_number(b, op == Op::Mul ? 1 : 0)) return a;
  if (a.type() == b.type() && op != Op::Sub && is_number(a, op == Op::Mul ? 1 : 0)) return b;
  return context.binary(op, a, b);
}

/// The operator or known function of `model`, on scalars.
Expr scalar_operation(Context& context, Expr model, std::vector<Expr>& operands) {
  const Op op = model.op();
  const auto is_real = [](Expr e) { return is_float(e.type()); };
  if (is_logical(op) ? std::ranges::any_of(operands, is_real) : op == Op::Select && is_real(operands[0])) return {};
  const bool is_named = op == Op::Call || is_unary(op) || is_binary(op);
  if (!is_named || model.type() != Type::Opaque) return context.with_operands(model, operands);

  // A suffix such as `_fp32` names the type that the operands convert to.
  const std::optional<Callee> callee = conventions_of(context).callee_named(model.text());
  const Type common = common_type_in(operands);
  const Type type = callee ? callee->type.value_or(common) : common;
  if (is_known(common) && common != type) {
    for (Expr& operand : operands) operand = converted(context, operand, type);
  }
  if (op != Op::Call) return context.with_operands(model, operands);
  return context.call(model.function(), function_info(model.function()).returns_bool ? Type::Bool : type, operands,
                      model.text());
}

}  // namespace

std::optional<VectorType> vector_type_spelled(std::string_view spelling) {
  take_prefix(spelling, "const ");
  const std::size_t opening = spelling.find('<');
  const std::optional<Type> element = type_named(spelling.substr(0, opening));
  if (!element || opening == std::string_view::npos || !spelling.ends_with('>')) return std::nullopt;
  spelling.remove_suffix(1);
  const int lanes = parse_number<int>(spelling.substr(opening + 1)).value_or(0);
  if (lanes < 1 || lanes > kMostLanes) return std::nullopt;
  return VectorType{*element, lanes};
}

Expr ramp(Context& context, Expr base, Expr stride, int lanes) {
  return context.verbatim(kRamp, Type::Opaque, std::vector{base, stride, context.integer(Type::Int32, lanes)});
}

Expr broadcast(Context& context, Expr value, int lanes) {
  return context.verbatim(kBroadcast, Type::Opaque, std::vector{value, context.integer(Type::Int32, lanes)});
}

bool is_broadcast(Expr e) { return is_form(e, kBroadcast); }
bool is_ramp_or_broadcast(Expr e) { return is_form(e, kRamp) || is_form(e, kBroadcast); }

Expr vector_load(Context& context, std::string_view buffer, Type element, Operands indices) {
  const std::string form = fmt::format("{}[{}]", buffer, fmt::join(std::string(indices.size(), kHole), ", "));
  // Other forms hold no bits.
  const detail::ExprNode model{.op = Op::Verbatim,
                               .type = Type::Opaque,
                               .bits = static_cast<std::uint64_t>(element) + 1,
                               .text = form,
                               .operands = indices};
  return context.with_operands(Expr(&model), indices);
}

std::string lane_mismatch(int a, int b) {
  return a > 0 && b > 0 && a != b ? fmt::format("a vector of {} lanes meets one of {}", a, b) : "";
}

int Vectors::count(Expr e) {
  if (!e.has_opaque()) return 0;
  if (const auto found = counts_.find(e); found != counts_.end()) return found->second;
  const int lanes = count_anew(e);
  return counts_[e] = lanes;
}

int Vectors::count_anew(Expr e) {
  const std::optional<VectorType> cast = cast_type(e);
  const bool is_vector_form = cast || is_ramp_or_broadcast(e) || is_vector_load(e);
  if ((is_foreign(e.op()) && !is_vector_form) || e.operands().empty() || is_defined_call(e)) return kNoMeaning;
  if ((e.op() == Op::Load || e.op() == Op::Cast) && e.type() == Type::Opaque) return kNoMeaning;
  int lanes = cast ? cast->lanes : 0;
  for (const Expr operand : lane_operands(e)) {
    const int own = count(operand);
    if (own == kNoMeaning || !lane_mismatch(lanes, own).empty()) return kNoMeaning;
    lanes = std::max(lanes, own);
  }
  if (!is_ramp_or_broadcast(e)) return lanes;
  const std::int64_t repeats = repeats_of(e).value_or(0);
  lanes = std::max(lanes, 1);
  return repeats > 0 && repeats <= kMostLanes / lanes ? static_cast<int>(repeats) * lanes : kNoMeaning;
}

std::string Vectors::fault_of(Expr e) {
  if (count(e) != kNoMeaning) return {};
  if (is_ramp_or_broadcast(e) && repeats_of(e).value_or(1) < 1) return "a vector needs at least one lane";
  const std::optional<VectorType> cast = cast_type(e);
  if (is_foreign(e.op()) && !cast && !is_ramp_or_broadcast(e) && !is_vector_load(e)) return {};
  int lanes = cast ? cast->lanes : 0;
  for (const Expr operand : lane_operands(e)) {
    if (std::string fault = lane_mismatch(lanes, count(operand)); !fault.empty()) return fault;
    lanes = std::max(lanes, count(operand));
  }
  return {};
}

Expr Vectors::at(Expr e, Expr lane) {
  if (count(e) == kNoMeaning) return {};
  if (!e.has_opaque()) return e;
  const std::pair key{e.id(), lane.id()};
  if (const auto found = scalars_.find(key); found != scalars_.end()) return found->second;
  Expr scalar = at_anew(e, lane);
  if (scalar && scalar.has_fault()) scalar = {};
  if (scalar && e.type() == Type::Opaque) sources_[lane.id()].emplace(scalar, e);
  return scalars_[key] = scalar;
}

Expr Vectors::at_anew(Expr e, Expr lane) {
  if (is_ramp_or_broadcast(e)) return in_ramp_or_broadcast(e, lane);
  std::vector<Expr> operands;
  for (const Expr operand : e.operands()) {
    if (!operands.emplace_back(at(operand, lane))) return {};
  }
  if (is_vector_load(e)) return context_.load(buffer_of_vector_load(e), element_of_vector_load(e), operands);
  if (const std::optional<VectorType> cast = cast_type(e)) return converted(context_, operands[0], cast->element);
  return scalar_operation(context_, e, operands);
}

/// As in Halide, the lanes of a vector operand vary fastest.
Expr Vectors::in_ramp_or_broadcast(Expr e, Expr lane) {
  const int width = count(e) / static_cast<int>(repeats_of(e).value_or(1));
  const auto digit = [&](Op op) {
    if (width == 1 || width == count(e))
      return (width == 1) == (op == Op::Div) ? lane : context_.integer(lane.type(), 0);
    const std::optional<std::int64_t> number = constant_in(lane);
    return number ? context_.integer(lane.type(), op == Op::Div ? *number / width : *number % width)
                  : context_.binary(op, lane, context_.integer(lane.type(), width));
  };
  const Expr base = at(e[0], digit(Op::Mod));
  if (is_broadcast(e)) return base;
  const Expr stride = at(e[1], digit(Op::Mod));
  if (!base || !stride) return {};
  const Type type = common_type(base.type(), stride.type());
  if (type == Type::Bool) return {};
  const Expr step = combined(context_, Op::Mul, in_type(context_, digit(Op::Div), type), stride);
  return combined(context_, Op::Add, base, step);
}

/// What lacks the lane becomes a broadcast, what is linear in it a ramp, and the rest works lane by lane.
class Vectors::Writer {
 public:
  Writer(Vectors& owner, Expr lane, int lanes, const MakeRamp& make_ramp)
      : context_(owner.context_),
        sources_(owner.sources_[lane.id()]),
        lane_(lane),
        lanes_(lanes),
        make_ramp_(make_ramp) {}

  Expr write(Expr e) {
    if (const auto found = written_.find(e); found != written_.end()) return found->second;
    const Expr vector = write_anew(e);
    return written_[e] = vector;
  }

 private:
  /// `base` is null for what is not linear in the lane, and `stride` for what lacks it.
  struct Line {
    Expr base;
    Expr stride;
    bool is_uniform() const { return base && !stride; }
  };

  Expr write_anew(Expr e) {
    const Line line = line_of(e);
    if (line.is_uniform()) return broadcast(context_, e, lanes_);
    if (line.base) {
      const Expr step = combined(context_, Op::Mul, in_type(context_, lane_, e.type()), line.stride);
      const bool is_as_written =
          e == combined(context_, Op::Add, line.base, step) || e == context_.binary(Op::Add, step, line.base);
      if (is_as_written) return ramp(context_, line.base, line.stride, lanes_);
      if (const Expr regrouped = make_ramp_(e, line.base, line.stride)) return regrouped;
    }
    if (const auto found = sources_.find(e); found != sources_.end()) return found->second;
    return lane_by_lane(e);
  }

  Expr lane_by_lane(Expr e) {
    if (e.op() == Op::Extern || is_defined_call(e) || (e.op() == Op::Cast && !is_known(e.type()))) return {};
    if (is_call_of(e, Function::BitCast)) return {};
    // A call of vectors takes its type from them.
    const bool converts = e.op() == Op::Call && common_type_in(e.operands()) != operand_type(e);
    std::vector<Expr> operands;
    for (const Expr operand : e.operands()) {
      if (!operands.emplace_back(write(converts ? in_type(context_, operand, operand_type(e)) : operand))) return {};
    }
    if (e.op() == Op::Load) return vector_load(context_, e.text(), e.type(), operands);
    if (e.op() == Op::Call) return context_.call(e.function(), Type::Opaque, operands, e.text());
    if (e.op() != Op::Cast) return context_.with_operands(e, operands);
    return context_.verbatim(fmt::format("{}<{}>({})", type_name(e.type()), lanes_, kHole), Type::Opaque, operands);
  }

  Line line_of(Expr e) {
    if (e == lane_) return {context_.integer(e.type(), 0), context_.integer(e.type(), 1)};
    if (const auto found = lines_.find(e); found != lines_.end()) return found->second;
    const bool is_uniform = std::ranges::all_of(e.operands(), [&](Expr part) { return line_of(part).is_uniform(); });
    const Line line = is_uniform ? Line{e, {}} : line_of_operation(e);
    return lines_[e] = line;
  }

  Line line_of_operation(Expr e) {
    const Op op = e.op();
    const Type type = e.type();
    if (!is_integer(type) || (!is_ring_operation(op) && op != Op::Cast)) return {};
    std::array<Line, 2> lines;
    for (std::size_t i = 0; i < e.operands().size(); ++i) {
      const Line line = line_of(e[i]);
      // A line that may wrap is none in a wider type, and nor is one that is cut down to an int32.
      const Type own = e[i].type();
      const bool stays_straight =
          holds_all_of(type, own) ? own == type || is_index(own) : is_index(own) && !is_index(type);
      if (!line.base || (line.stride && !stays_straight)) return {};
      lines.at(i) = {in_type(context_, line.base, type), line.stride ? in_type(context_, line.stride, type) : Expr()};
    }
    const auto& [a, b] = lines;
    if (op == Op::Cast) return a;
    if (op == Op::Neg) return {context_.unary(op, a.base), context_.unary(op, a.stride)};
    const Expr base = combined(context_, op, a.base, b.base);
    if (op == Op::Mul) {
      if (a.stride && b.stride) return {};
      const auto& [line, factor] = a.stride ? std::pair(a, b.base) : std::pair(b, a.base);
      return {is_number(line.base, 0) ? line.base : base, combined(context_, op, line.stride, factor)};
    }
    const Expr zero = context_.integer(type, 0);
    return {base, combined(context_, op, a.stride ? a.stride : zero, b.stride ? b.stride : zero)};
  }

  Context& context_;
  const std::unordered_map<Expr, Expr>& sources_;
  Expr lane_;
  int lanes_;
  const MakeRamp& make_ramp_;
  std::unordered_map<Expr, Line> lines_;
  std::unordered_map<Expr, Expr> written_;
};

Expr Vectors::vector_of(Expr scalar, Expr lane, int lanes, const MakeRamp& make_ramp) {
  return Writer(*this, lane, lanes, make_ramp).write(scalar);
}

}  // namespace tc
