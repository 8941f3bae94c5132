#include <tc/ir/smt/verify/witness.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/eval/sampler.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/smt/verify/names.h>

namespace tc::smt {
namespace {

constexpr std::size_t kMostRuns = 2000;
constexpr std::size_t kMostSteps = 500'000;

using Cell = std::pair<std::string, std::vector<std::int64_t>>;

/// The values of the variables, and of the cells that have been given one.
struct Assignment {
  Valuation variables;
  std::map<Cell, Value> cells;
};

std::string text_of(const Outcome& outcome) {
  return outcome.value ? number_text(*outcome.value) : outcome.large_number;
}
bool is_defined(const Outcome& outcome) { return outcome.value || !outcome.large_number.empty(); }

std::string text_of(const Cell& cell) {
  if (cell.second.empty()) return unmarked(cell.first);
  return fmt::format("{}[{}]", unmarked(cell.first), fmt::join(cell.second, ", "));
}

Cell cell_of(Expr load, std::span<const Value> indices) {
  if (const std::string_view name = load.text(); is_callee_key(name)) {
    std::vector<std::string> arguments;
    for (const Value argument : indices) arguments.push_back(number_text(argument));
    return {fmt::format("{}({})", name.substr(0, name.find('(')), fmt::join(arguments, ", ")), {}};
  }
  Cell cell{std::string(load.text()), {}};
  for (const Value index : indices) cell.second.push_back(index.as_int());
  return cell;
}

/// An `--assume` has one type for a name that two functions may declare differently. An Assignment has one value.
bool has_name_of_two_types(const std::vector<Expr>& terms) {
  std::set<std::string_view> names;
  return std::ranges::any_of(terms, [&](Expr e) { return e.op() == Op::Var && !names.insert(e.text()).second; });
}

/// One run of a claim. It fills in the cells that `assignment` lacks.
class ClaimRun {
 public:
  ClaimRun(const WitnessRules& rules, Assignment& assignment, Sampler& sampler)
      : rules_(rules), assignment_(assignment), sampler_(sampler) {}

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
    const bool lacks_width = outcome.fault == Fault::Overflow ||
                             (rules_.is_unbounded && outcome.fault == Fault::LongShift && is_index(outcome.fault_type));
    if (!may_overflow || !lacks_width) return outcome;
    outcome = value_of(e, Meaning::Unbounded);
    is_in_doubt_ |= !is_defined(outcome) && outcome.fault != Fault::DivisionByZero;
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
    std::int64_t cells = 1;
    for (const Expr extent : shape) {
      extents.push_back(value_of(extent).value.value_or(Value()).as_int());
      if (extents.back() <= 0 || __builtin_mul_overflow(cells, extents.back(), &cells)) return false;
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
    if (is_new) place->second = sampler_.draw(load.type());
    is_in_doubt_ |= place->second.type != load.type();
    return {convert(place->second, load.type())};
  }

  const WitnessRules& rules_;
  Assignment& assignment_;
  Sampler& sampler_;
  std::set<Cell> read_;
  std::map<std::string, std::size_t> ranks_;
  bool is_past_input_ = false;
  bool is_in_doubt_ = false;
};

/// The runs that sampling may make, and shrinking as well.
std::size_t affordable_runs(const std::vector<Expr>& terms) { return std::min(kMostRuns, kMostSteps / terms.size()); }

std::optional<Counterexample> witness_in(const Claim& claim, const WitnessRules& rules, Assignment assignment,
                                         Sampler& sampler) {
  if (!ClaimRun(rules, assignment, sampler).failure(claim)) return std::nullopt;
  const std::vector<Expr> terms = terms_of(claim, rules.buffers);
  if (has_name_of_two_types(terms)) return std::nullopt;

  std::size_t runs_left = affordable_runs(terms);
  const auto shrink = [&](auto places) {
    bool has_changed = false;
    for (const auto& [place, value] : std::map(assignment.*places)) {
      for (const Value plainer : sampler.plainer_than(value)) {
        if (runs_left == 0) return false;
        --runs_left;
        Assignment tried = assignment;
        (tried.*places).at(place) = plainer;
        if (!ClaimRun(rules, tried, sampler).failure(claim) || (tried.*places).at(place) != plainer) continue;
        assignment = std::move(tried);
        has_changed = true;
        break;
      }
    }
    return has_changed;
  };
  while (shrink(&Assignment::variables) || shrink(&Assignment::cells)) {
  }

  ClaimRun run(rules, assignment, sampler);
  const std::optional<std::string> outcome = run.failure(claim);
  if (!outcome) return std::nullopt;
  Counterexample witness{.outcome = *outcome};
  for (const auto& [name, value] : assignment.variables) witness.assignments.emplace_back(unmarked(name), value);
  for (const Cell& cell : run.cells_read()) witness.assignments.emplace_back(text_of(cell), assignment.cells.at(cell));
  for (const auto& [name, value] : witness.assignments) {
    witness.values += (witness.values.empty() ? "" : ", ") + name + " = " + number_text(value);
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

std::optional<Counterexample> try_values(const Claim& claim, const WitnessRules& rules, std::span<const Value> values) {
  const std::vector<Expr> leaves = leaves_of(claim, rules.buffers);
  if (leaves.size() != values.size()) return std::nullopt;
  Assignment assignment;
  Sampler sampler(std::mt19937_64(leaves.size()));
  ClaimRun setup(rules, assignment, sampler);
  for (std::size_t i = 0; i < leaves.size(); ++i) setup.assign(leaves[i], values[i]);
  return witness_in(claim, rules, std::move(assignment), sampler);
}

std::optional<Counterexample> try_samples(const Claim& claim, const WitnessRules& rules) {
  const std::vector<Expr> terms = terms_of(claim, rules.buffers);
  Sampler sampler(std::mt19937_64(terms.size()), terms);
  for (std::size_t sample = 0; sample < affordable_runs(terms); ++sample) {
    Assignment assignment;
    for (const Expr term : terms) {
      if (term.op() != Op::Var) continue;
      assignment.variables.emplace(
          term.text(), sampler.one_in(4) ? sampler.draw_near_literal(term.type()) : sampler.draw(term.type()));
    }
    if (auto witness = witness_in(claim, rules, std::move(assignment), sampler)) return witness;
  }
  return std::nullopt;
}

}  // namespace tc::smt
