#include <tc/ir/smt/verify/witness.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <random>
#include <set>
#include <utility>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

using Cell = std::pair<std::string, std::vector<std::int64_t>>;

/// The values of the variables, and of the cells that have been given one.
struct Assignment {
  Valuation variables;
  std::map<Cell, Value> cells;
};

Value whole(Type type, std::int64_t number) {
  return convert(Value::integer(Type::Int64, number), type).value_or(Value{type, 0});
}

Value draw(Type type, std::mt19937_64& random) {
  using Limits = std::numeric_limits<double>;
  constexpr std::array kOddFloats = {
      -0.0, 0.1, -2.5, 1e30, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
  const std::uint64_t choice = random() % 8;
  const std::uint64_t bits = random();
  if (type == Type::Bool) return Value::boolean(bits % 2 == 0);
  if (choice < 5) return whole(type, static_cast<std::int64_t>(bits % (choice < 3 ? 8 : 64)) - (choice == 0 ? 7 : 0));
  if (is_float(type)) {
    const double number = choice == 5 ? (static_cast<double>(bits >> 11) * 0x1p-50) - 4 : kOddFloats[bits % 7];
    return convert(Value::real(Type::Float64, number), type).value_or(Value{type, 0});
  }
  const std::uint64_t edge = (std::uint64_t{1} << (bit_width(type) - 1)) + (bits % 4) - 2;
  return whole(type,
               choice == 5 ? static_cast<std::int64_t>(edge) : static_cast<std::int64_t>(bits) >> (random() % 64));
}

std::string text_of(Value value) { return is_signed(value.type) ? std::to_string(value.as_int()) : to_string(value); }
std::string text_of(const Outcome& outcome) { return outcome.value ? text_of(*outcome.value) : outcome.large_number; }
bool is_defined(const Outcome& outcome) { return outcome.value || !outcome.large_number.empty(); }

std::string text_of(const Cell& cell) {
  if (cell.second.empty()) return unmarked(cell.first);
  return fmt::format("{}[{}]", unmarked(cell.first), fmt::join(cell.second, ", "));
}

Cell cell_of(Expr load, std::span<const Value> indices) {
  Cell cell{std::string(load.text()), {}};
  for (const Value index : indices) cell.second.push_back(index.as_int());
  return cell;
}

/// An `--assume` has one type for a name that two functions may declare differently, and a Assignment has one value for
/// it.
bool has_name_of_two_types(const std::vector<Expr>& terms) {
  std::set<std::string_view> names;
  return std::ranges::any_of(terms, [&](Expr e) { return e.op() == Op::Var && !names.insert(e.text()).second; });
}

/// One run of a claim. It fills in the cells that `assignment` lacks.
class Run {
 public:
  Run(const WitnessRules& rules, Assignment& assignment, std::uint64_t seed)
      : rules_(rules), assignment_(assignment), random_(seed) {}

  /// What goes wrong, if the facts hold and the claim does not.
  std::optional<std::string> failure(const Claim& claim) {
    if (!std::ranges::all_of(claim.facts, [&](const Fact& fact) { return establish(fact); })) return {};
    const Outcome before = claim.before ? result_of(claim.before, rules_.is_unbounded) : Outcome();
    if (claim.before && !is_defined(before)) return {};
    is_past_input_ = true;
    const Outcome after = result_of(claim.after, rules_.ignores_overflow || claim.ignores_overflow);
    if (is_in_doubt_) return {};
    if (!is_defined(after)) return "the second is undefined: " + unmarked(after.reason);
    if (!claim.before || !differ(before, after)) return {};
    return fmt::format("the first gives {} and the second {}", text_of(before), text_of(after));
  }

  void assign(Expr leaf, Value value) {
    if (leaf.op() == Op::Var) {
      assignment_.variables[std::string(leaf.text())] = value;
      return;
    }
    std::vector<Value> indices;
    for (const Expr index : leaf.operands()) {
      const std::optional<Value> found = value_of(index, Meaning::Total).value;
      if (!found) return;
      indices.push_back(*found);
    }
    assignment_.cells[cell_of(leaf, indices)] = value;
  }

  const std::set<Cell>& cells_read() const { return read_; }

 private:
  Outcome value_of(Expr e, Meaning meaning = Meaning::Machine) {
    return evaluate(e, assignment_.variables, meaning, [&](Expr load, auto indices) { return read(load, indices); });
  }

  /// The machine's meaning goes first, since it alone gives calls such as `exp` a value.
  Outcome result_of(Expr e, bool may_overflow) {
    Outcome outcome = value_of(e);
    if (outcome.value || !may_overflow) return outcome;
    const bool lacks_width =
        outcome.reason.find(" overflow in ") != std::string::npos ||
        (rules_.is_unbounded && outcome.reason.starts_with("a shift count outside the width of int"));
    if (!lacks_width) return outcome;
    outcome = value_of(e, Meaning::Unbounded);
    is_in_doubt_ |= !is_defined(outcome) && !outcome.reason.starts_with("division by zero");
    return outcome;
  }

  bool establish(const Fact& fact) {
    if (fact.kind == Fact::Kind::Names) {
      const std::optional<Value> value = value_of(fact.value).value;
      if (value) assign(fact.term, *value);
      return value && value_of(fact.term).value;
    }
    const Outcome outcome = fact.kind == Fact::Kind::Given ? value_of(fact.term, Meaning::Total)
                                                           : result_of(fact.term, rules_.is_unbounded);
    return fact.kind == Fact::Kind::Evaluated ? is_defined(outcome) : outcome.value && is_true(*outcome.value);
  }

  bool differ(const Outcome& first, const Outcome& second) const {
    if (!first.value || !second.value) return first.large_number != second.large_number;
    const Value a = *first.value;
    const Value b = *second.value;
    if (!is_float(a.type) || !rules_.fast_math) return a.bits != b.bits;
    const double size = std::max({1.0, std::abs(a.as_double()), std::abs(b.as_double())});
    return std::isfinite(size) && std::abs(a.as_double() - b.as_double()) > size / 16;
  }

  bool is_inside(const std::vector<std::int64_t>& indices, const std::vector<Expr>& shape) {
    std::vector<std::int64_t> extents;
    extents.reserve(shape.size());
    for (const Expr extent : shape) extents.push_back(value_of(extent).value.value_or(Value()).as_int());
    std::int64_t cells = 1;
    for (const std::int64_t extent : extents) {
      if (extent <= 0 || __builtin_mul_overflow(cells, extent, &cells)) return false;
    }
    if (indices.size() == 1) extents = {cells};
    return std::ranges::equal(indices, extents, [](std::int64_t at, std::int64_t end) { return at >= 0 && at < end; });
  }

  Outcome read(Expr load, std::span<const Value> indices) {
    const Cell cell = cell_of(load, indices);
    // With another number of indices, it may be a cell that has been read under another name.
    is_in_doubt_ |= ranks_.try_emplace(cell.first, indices.size()).first->second != indices.size();
    const auto buffer = rules_.buffers.find(without_version(load.text()));
    const bool is_declared = buffer != rules_.buffers.end();
    if (is_declared && !is_inside(cell.second, buffer->second.shape)) return {{}, text_of(cell) + " is out of bounds"};
    if (is_past_input_ && (!is_declared || buffer->second.is_local) && !read_.contains(cell)) {
      return {{}, "it reads " + text_of(cell) + ", which the first does not, and which need not hold a value"};
    }
    read_.insert(cell);
    const auto [place, is_new] = assignment_.cells.try_emplace(cell);
    if (is_new) place->second = draw(load.type(), random_);
    is_in_doubt_ |= place->second.type != load.type();
    return {convert(place->second, load.type())};
  }

  const WitnessRules& rules_;
  Assignment& assignment_;
  std::mt19937_64 random_;
  std::set<Cell> read_;
  std::map<std::string, std::size_t> ranks_;
  bool is_past_input_ = false;
  bool is_in_doubt_ = false;
};

std::vector<Value> plainer_than(Value value) {
  if (value.bits == 0) return {};
  const Value one = whole(value.type, 1);
  if (value == one) return {whole(value.type, 0)};
  std::vector<Value> values = {whole(value.type, 0), one};
  if (is_signed(value.type)) {
    for (const std::int64_t divisor : {1 << 16, 16, 2}) values.push_back(whole(value.type, value.as_int() / divisor));
  }
  return values;
}

void shrink(const Claim& claim, const WitnessRules& rules, Assignment& assignment) {
  constexpr int kMostRuns = 300;
  int runs = 0;
  const auto shrink_one = [&](const auto& place_in) {
    for (const Value value : plainer_than(place_in(assignment))) {
      Assignment tried = assignment;
      place_in(tried) = value;
      if (++runs > kMostRuns || !Run(rules, tried, 0).failure(claim) || place_in(tried) != value) continue;
      assignment = std::move(tried);
      return true;
    }
    return false;
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): shrinking replaces `assignment`.
    const Assignment names = assignment;
    for (const auto& entry : names.variables) {
      has_changed |= shrink_one([&](Assignment& in) -> Value& { return in.variables.at(entry.first); });
    }
    for (const auto& entry : names.cells) {
      has_changed |= shrink_one([&](Assignment& in) -> Value& { return in.cells.at(entry.first); });
    }
  }
}

std::optional<Witness> witness_in(const Claim& claim, const WitnessRules& rules, Assignment assignment,
                                  std::uint64_t seed) {
  if (!Run(rules, assignment, seed).failure(claim)) return std::nullopt;
  if (has_name_of_two_types(terms_of(claim, rules.buffers))) return std::nullopt;
  shrink(claim, rules, assignment);
  Run run(rules, assignment, 0);
  const std::optional<std::string> outcome = run.failure(claim);
  if (!outcome) return std::nullopt;
  Witness witness{"", *outcome};
  for (const auto& [name, value] : assignment.variables) witness.assignments.emplace_back(unmarked(name), value);
  for (const Cell& cell : run.cells_read()) witness.assignments.emplace_back(text_of(cell), assignment.cells.at(cell));
  for (const auto& [name, value] : witness.assignments) {
    witness.values += (witness.values.empty() ? "" : ", ") + name + " = " + text_of(value);
  }
  if (witness.values.empty()) witness.values = "any values";
  return witness;
}

}  // namespace

std::vector<Expr> terms_of(const Claim& claim, const Buffers& buffers) {
  std::vector<Expr> roots = {claim.after};
  if (claim.before) roots.push_back(claim.before);
  for (const Fact& fact : claim.facts) {
    roots.push_back(fact.term);
    if (fact.value) roots.push_back(fact.value);
  }
  for (const Expr part : parts_of(roots)) {
    const auto buffer = part.op() == Op::Load ? buffers.find(without_version(part.text())) : buffers.end();
    if (buffer != buffers.end()) roots.insert(roots.end(), buffer->second.shape.begin(), buffer->second.shape.end());
  }
  return parts_of(roots);
}

std::vector<Expr> leaves_of(const Claim& claim, const Buffers& buffers) {
  const std::vector<Expr> terms = terms_of(claim, buffers);
  std::vector<Expr> leaves;
  for (const Op op : {Op::Var, Op::Load}) {
    std::ranges::copy_if(terms, std::back_inserter(leaves), [op](Expr e) { return e.op() == op; });
  }
  return leaves;
}

std::optional<Witness> try_values(const Claim& claim, const WitnessRules& rules, std::span<const Value> values) {
  const std::vector<Expr> leaves = leaves_of(claim, rules.buffers);
  if (leaves.size() != values.size()) return std::nullopt;
  Assignment assignment;
  Run setup(rules, assignment, 0);
  for (std::size_t i = 0; i < leaves.size(); ++i) setup.assign(leaves[i], values[i]);
  return witness_in(claim, rules, std::move(assignment), 0);
}

std::optional<Witness> try_samples(const Claim& claim, const WitnessRules& rules) {
  constexpr std::size_t kMostSamples = 2000;
  constexpr std::size_t kMostSteps = 500'000;
  const std::vector<Expr> terms = terms_of(claim, rules.buffers);
  std::mt19937_64 random(terms.size());
  // Facts often leave a variable only values next to their literals.
  std::vector<Value> literals;
  for (const Expr term : terms) {
    if (term.op() == Op::Literal && is_signed(term.type())) literals.push_back(term.value());
  }
  const auto draw_variable = [&](Type type) {
    if (literals.empty() || random() % 4 != 0) return draw(type, random);
    const std::uint64_t bits = literals[random() % literals.size()].bits;
    return whole(type, static_cast<std::int64_t>(bits + (random() % 3) - 1));
  };
  for (std::size_t sample = 0; sample < std::min(kMostSamples, kMostSteps / terms.size()); ++sample) {
    Assignment assignment;
    for (const Expr term : terms) {
      if (term.op() == Op::Var) assignment.variables.emplace(term.text(), draw_variable(term.type()));
    }
    if (std::optional<Witness> witness = witness_in(claim, rules, std::move(assignment), random())) return witness;
  }
  return std::nullopt;
}

}  // namespace tc::smt
