#include <tc/egraph/match/probe.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <tc/egraph/match/matcher.h>

// For example, the programs of `(x * 8 + y) / 8` and `(x * 9 + y) / 9` both load the root's operands and then compare
// the divisor with a literal. Their probe loads the operands and reports the divisor, which selects at most one of
// them.
namespace tc::egraph {
namespace {

using Demand = Probes::Demand;

/// For fewer programs than this, the masks of operators are as fast as a probe.
constexpr std::size_t kFewestProbed = 48;

/// A step of a program that fails unless the register `in` has what `key` stands for.
struct Test {
  Demand demand;
  Register in;
  std::uint64_t key;
};

std::uint64_t key_of(const Shape& shape) {
  return (shape.payload << 16U) | (static_cast<std::uint64_t>(shape.domain) << 8U) |
         static_cast<std::uint64_t>(shape.op);
}

std::optional<Test> test_in(const MatchProgram& program, const Instruction& step) {
  const auto literal_test = [&](Demand demand, Register in, TemplateId id) -> std::optional<Test> {
    const Expr e = program.templates[id].expr;
    if (e.op() != Op::Literal || !is_index(e.type())) return std::nullopt;
    const std::int64_t value = e.value().as_int();
    const bool divides = demand == Demand::Divisor;
    if (divides ? magnitude(value) <= 1 : step.step == Step::Subtract && value == 0) return std::nullopt;
    return Test{demand, in, static_cast<std::uint64_t>(divides ? magnitude(value) : value)};
  };
  switch (step.step) {
    case Step::EachNode:
    case Step::EachList:
      return Test{Demand::Node, step.in, key_of(step.shape)};
    case Step::Equals:
      return literal_test(Demand::Constant, step.in, step.value);
    case Step::Subtract: {
      const bool leaves_nothing =
          &step != &program.instructions.back() && (&step)[1].step == Step::IsZero && (&step)[1].in == step.rest;
      return step.flag || leaves_nothing ? literal_test(Demand::Constant, step.in, step.value) : std::nullopt;
    }
    case Step::TakeMultiples:
      return literal_test(Demand::Divisor, step.in, step.value);
    case Step::Guard: {
      const Template& guard = program.templates[step.value];
      if (guard.expr.op() != Op::Eq || guard.expr[0].op() != Op::Var || !is_index(guard.expr[0].type())) break;
      return literal_test(Demand::Constant, program.templates[guard.operands[0]].source, guard.operands[1]);
    }
    default:
      break;
  }
  return std::nullopt;
}

/// Equal for steps that do the same.
using Signature = std::vector<std::uint64_t>;

void sign(Signature& signature, auto... fields) { (signature.push_back(static_cast<std::uint64_t>(fields)), ...); }

void sign_shape(Signature& signature, const Shape& shape) {
  sign(signature, shape.op, shape.sort, shape.domain, shape.exact, shape.payload);
}

void sign_template(Signature& signature, const MatchProgram& program, TemplateId id) {
  const Template& part = program.templates[id];
  sign(signature, part.expr.op(), part.expr.type(), part.expr.value().bits, part.source, part.is_constant);
  sign_shape(signature, part.shape);
  for (std::size_t i = 0; i < part.arity; ++i) sign_template(signature, program, part.operands[i]);
}

void sign_step(Signature& signature, const MatchProgram& program, const Instruction& step) {
  sign(signature, step.step, step.in, step.out, step.other, step.rest, step.flag, step.ops, step.scale);
  sign_shape(signature, step.shape);
  constexpr std::array kWithValue = {Step::Equals,        Step::Guard,      Step::Subtract,
                                     Step::TakeMultiples, Step::CommonPart, Step::Solve};
  if (std::ranges::count(kWithValue, step.step) != 0) sign_template(signature, program, step.value);
}

/// The programs that take the same steps up to a test of one kind.
struct Group {
  std::size_t shared_steps = 0;
  Test test{};
  std::size_t size = 0;
  std::set<std::uint64_t> keys;
  /// The keys and places of those that no other group tells apart better.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> members;
};

}  // namespace

Probes::Probes(std::span<const MatchProgram* const> programs) {
  if (programs.size() < kFewestProbed) return;
  // A tree of the programs' steps. A step is known by its signature and the number of the step before it.
  std::map<Signature, std::size_t> steps;
  std::map<std::tuple<std::size_t, Demand, Register>, Group> groups;
  std::vector<std::vector<std::pair<Group*, std::uint64_t>>> choices(programs.size());
  for (std::size_t place = 0; place < programs.size(); ++place) {
    const MatchProgram& program = *programs[place];
    std::size_t before = program.sees_replaced_nodes ? 1 : 0;
    for (std::size_t i = 0; i < program.instructions.size(); ++i) {
      if (const std::optional<Test> test = test_in(program, program.instructions[i])) {
        Group& group = groups[{before, test->demand, test->in}];
        group.shared_steps = i;
        group.test = *test;
        ++group.size;
        group.keys.insert(test->key);
        choices[place].emplace_back(&group, test->key);
      }
      Signature signature = {before};
      sign_shape(signature, program.root);
      sign_step(signature, program, program.instructions[i]);
      before = steps.try_emplace(std::move(signature), steps.size() + 2).first->second;
    }
  }

  const auto selectivity = [](const auto& choice) {
    return choice.first->size >= kFewestProbed ? choice.first->keys.size() : 0;
  };
  for (std::uint32_t place = 0; place < programs.size(); ++place) {
    const auto best = std::ranges::max_element(choices[place], {}, selectivity);
    if (best != choices[place].end() && selectivity(*best) > 1) {
      best->first->members.emplace_back(best->second, place);
    } else {
      unprobed_.push_back(place);
    }
  }
  for (auto& [where, group] : groups) {
    if (group.members.empty()) continue;
    std::ranges::sort(group.members);
    Probe probe{*programs[group.members.front().second], group.test.demand, std::move(group.members)};
    probe.program.instructions.resize(group.shared_steps);
    probe.program.instructions.push_back({.step = Step::Report, .in = group.test.in});
    probes_.push_back(std::move(probe));
  }
}

void Probes::Probe::look_up(std::uint64_t key, std::vector<std::uint32_t>& found) const {
  for (auto it = std::ranges::lower_bound(places, std::pair{key, std::uint32_t{0}});
       it != places.end() && it->first == key; ++it) {
    found.push_back(it->second);
  }
}

void Probes::Probe::look_up(const EGraph& graph, const Form& form, std::vector<std::uint32_t>& found) const {
  const auto look_up_divisors = [&](std::int64_t multiple) {
    const auto size = static_cast<std::uint64_t>(magnitude(multiple));
    // It tries the pairs of factors if they are fewer than the keys.
    if (size / places.size() < places.size()) {
      for (std::uint64_t factor = 1; factor * factor <= size; ++factor) {
        if (size % factor != 0) continue;
        look_up(factor, found);
        look_up(size / factor, found);
      }
      return;
    }
    for (const auto& [key, place] : places) {
      if (size % key == 0) found.push_back(place);
    }
  };
  if (demand == Demand::Constant) {
    look_up(static_cast<std::uint64_t>(form.constant), found);
  } else if (demand == Demand::Divisor) {
    for (const Term& term : form) look_up_divisors(term.coefficient);
    look_up_divisors(form.constant);
    if (!form.is_zero()) return;
    for (const auto& [key, place] : places) found.push_back(place);
  } else if (form.id != kNone || form.is_atom()) {
    for (NodeId at = graph[form.id != kNone ? form.id : form[0].id].first; at != kNone; at = graph.node(at).next)
      look_up(key_of(graph.node(at).shape), found);
  }
}

std::vector<std::uint32_t> Probes::candidates(const EGraph& graph, Matcher& matcher, NodeId id) const {
  std::vector<std::uint32_t> found;
  for (const Probe& probe : probes_) {
    if (probe.demand == Demand::Node && probe.program.instructions.back().in == kRootRegister) {
      probe.look_up(key_of(graph.node(id).shape), found);
    } else {
      matcher.probe(probe.program, id, [&](const Form& form) { probe.look_up(graph, form, found); });
    }
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  std::vector<std::uint32_t> all(found.size() + unprobed_.size());
  std::ranges::merge(found, unprobed_, all.begin());
  return all;
}

}  // namespace tc::egraph
