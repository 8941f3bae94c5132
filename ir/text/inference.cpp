#include <tc/ir/text/inference.h>

#include <algorithm>
#include <bit>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include <tc/ir/conventions.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/text/lexer.h>
#include <tc/ir/text/operators.h>
#include <tc/ir/transform/vectors.h>

// Guesses the types of a dump's undeclared names. CINN casts between kinds of type explicitly, so the leaves of one run
// of arithmetic, a group, are of one kind. The survey gathers the groups and the evidence in each: an index, a loop
// bound or a `%` needs integers, and a float literal's spelling names a width. Evidence then floods from group to group
// through the names that they share.
//
// A type is guessed only where one use suggests it and no use suggests another. Every other name stays Unknown, and is
// rewritten only in ways that hold for every type.
//
// For example, in `B[i + n] = A[i] * 2.0f + x` the index makes `i` and `n` int32, and the literal beside the load makes
// `A` float32. Nothing names the type of `x`. With `n * 0.5f` somewhere, `n` is still an integer, since it must be one.
namespace tc::text {
namespace {

/// One bit for each type.
using TypeSet = std::uint32_t;

constexpr TypeSet only(Type type) { return 1U << static_cast<unsigned>(type); }

constexpr TypeSet kFloats = only(Type::Float16) | only(Type::BFloat16) | only(Type::Float32) | only(Type::Float64);
constexpr TypeSet kWrapping = only(Type::Int8) | only(Type::Int16) | only(Type::UInt8) | only(Type::UInt16) |
                              only(Type::UInt32) | only(Type::UInt64);
/// Beside one of these, a variable need not be an integer.
constexpr TypeSet kNoIntegers = kFloats | only(Type::Bool) | only(Type::Unknown) | only(Type::Opaque);

constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

/// A name that is used as a variable, or as a buffer.
struct Name {
  /// It stands where only an integer can.
  bool must_be_integer = false;
  /// It stands in arithmetic with an integer variable, or with a variable that seems one.
  bool seems_integer = false;
  /// Some use suggests an integer type other than int32.
  bool has_other_width = false;
  /// It meets an int64, itself or through other names whose width is guessed.
  bool meets_int64 = false;
  /// Some of that arithmetic could overflow once it is regrouped, if the name were an int32 after all.
  bool needs_width = false;
  /// For a declared variable: it has the width of an undeclared one, as a loop's has that of its bounds.
  bool follows_guess = false;
  /// For a buffer: the types of the float literals right beside its loads.
  TypeSet spelled = 0;
  /// The types that its values are cast to, which they would not be if they had them.
  TypeSet cast_to = 0;
  /// The types that it meets. A name that is tied to others has them at the root of their set.
  TypeSet meets = 0;
  /// The groups that a variable is in. For a declared one, those that its value comes from.
  std::vector<std::size_t> groups;
  /// The groups that a declared variable is in.
  std::vector<std::size_t> uses;
};

/// The leaves of a run of arithmetic, which CINN gives one kind of type. Names are positions in the survey.
struct Group {
  std::vector<std::size_t> variables;
  std::vector<std::size_t> buffers;
  std::vector<std::size_t> declared_integers;
  /// The groups whose integer values flow into this one, as the operands of `%` do.
  std::vector<std::size_t> inner;
  /// The groups whose integers convert to one width with its own.
  std::vector<std::size_t> peers;
  /// How many of its leaves, literals aside, may have fewer than 64 bits.
  std::size_t narrow_leaves = 0;
  bool has_guess = false;
  /// The declared variable that takes its value, if any.
  std::size_t derived = kNone;
  /// Those of the other leaves. Unknown stands for a load or a call that may be a float.
  TypeSet types = 0;
  /// That of the place where the value goes, if it is known.
  TypeSet destination = 0;
  TypeSet cast_to = 0;
  bool must_be_integer = false;
  bool has_integer = false;
  bool has_other_width = false;
};

/// The float type that a literal's spelling names. float64 literals, `inf` and `nan` look alike in several widths.
std::optional<Type> spelled_float_type(Expr e) {
  if (!is_float(e.type())) return std::nullopt;
  if (e.op() == Op::Cast && e[0].op() == Op::Literal) return e.type();
  if (e.op() != Op::Literal || e.type() == Type::Float64) return std::nullopt;
  if (e.type() == Type::Float32 && !std::isfinite(e.value().as_double())) return std::nullopt;
  return e.type();
}

bool is_integer_literal(Expr e) { return e.op() == Op::Literal && is_integer(e.type()); }

bool reaches(Expr e, std::int64_t magnitude) {
  return is_integer_literal(e) && (e.value().as_int() >= magnitude || e.value().as_int() < -magnitude);
}

/// The other bit operations also apply to bools, unless a number takes part.
bool takes_only_integers(Expr e) {
  const Op op = e.op();
  if (op == Op::Call) return function_info(e.function()).domain == Domain::Integer;
  const bool may_take_bools = is_bitwise(op);
  return needs_integers(op) && (!may_take_bools || std::ranges::any_of(e.operands(), is_integer, &Expr::type));
}

/// Then it may well give a float too.
bool may_take_float(Expr call) {
  const auto may_be_float = [](Expr e) { return is_float(e.type()) || (!is_known(e.type()) && e.has_load()); };
  return is_float(conventions_of(call).elements_of(call.text())) || std::ranges::any_of(call.operands(), may_be_float);
}

class Survey {
 public:
  /// `is_guess` picks the undeclared variables in code that has been given its types.
  explicit Survey(std::function<bool(Expr)> is_guess = nullptr) : is_guess_(std::move(is_guess)) {}

  /// Calls are guessed as variables are. That takes a survey of its own, since for a variable a call stays a doubt.
  template <class Read>
  static InferredTypes infer(const Read& read) {
    Survey survey;
    read(survey);
    const bool has_calls = survey.has_calls_;
    InferredTypes inferred = std::move(survey).finish();
    if (!has_calls) return inferred;
    Survey of_calls;
    of_calls.guesses_calls_ = true;
    read(of_calls);
    inferred.calls = std::move(of_calls).finish().calls;
    return inferred;
  }

  void read_value(Expr e) {
    with_stack_for(e.depth(), [&] { read_group({&e, 1}); });
  }

  void read(const std::vector<Stmt>& stmts) {
    for (const Stmt& stmt : stmts) {
      if (stmt.as<FunctionDef>() != nullptr) continue;
      std::size_t depth = 0;
      for_each_expr(stmt, [&](Expr e) { depth = std::max<std::size_t>(depth, e.depth()); });
      with_stack_for(depth, [&] { std::visit([&](const auto& node) { this->read_own(node); }, stmt.node); });
      for_each_block(stmt, [&](const Block& block) { read(block.stmts); });
    }
  }

  /// A variable that stands beside a float, and that `also` has but does not need to be an integer.
  std::optional<std::string_view> variable_beside_float(const Survey& also) const {
    for (const auto& [text, position] : std::map<std::string_view, std::size_t>(variables_.begin(), variables_.end())) {
      const auto has_float = [&](std::size_t group) { return (groups_[group].types & kFloats) != 0; };
      if (std::ranges::any_of(names_[position].groups, has_float) && also.may_be_float(text)) return text;
    }
    return std::nullopt;
  }

  InferredTypes finish() && {
    spread_integers();
    spread_widths();
    spread_int64();
    boost::disjoint_sets_with_storage<> ties(names_.size());
    for (const Group& group : groups_) tie(group, ties);
    const auto meets = [&](std::size_t name) -> TypeSet& { return names_[ties.find_set(name)].meets; };
    for (const Group& group : groups_) {
      const TypeSet types = types_for_buffers(group);
      for (const std::size_t buffer : group.buffers) meets(buffer) |= types;
    }
    for (const Group& group : groups_) {
      TypeSet types = group.types | group.destination;
      for (const std::size_t buffer : group.buffers) types |= meets(buffer);
      for (const std::size_t variable : group.variables) meets(variable) |= types;
    }

    InferredTypes inferred;
    const auto guess_integers = [&](const NameMap<std::size_t>& positions, NameMap<Type>& types) {
      for (const auto& [text, position] : positions) {
        const Name& name = names_[position];
        if (!name.seems_integer) continue;
        const bool may_be_float = (meets(position) & kNoIntegers) != 0 || (name.cast_to & ~kFloats) != 0;
        const bool is_doubted = name.has_other_width || name.needs_width || (!name.must_be_integer && may_be_float);
        const Type width = name.meets_int64 ? Type::Int64 : Type::Int32;
        types.emplace(text, is_doubted ? Type::Unknown : width);
      }
    };
    guess_integers(variables_, inferred.variables);
    guess_integers(calls_, inferred.calls);
    for (const auto& [text, position] : buffers_) {
      const Name& name = names_[position];
      if (name.spelled == 0) continue;
      const bool is_doubted = !std::has_single_bit(meets(position)) || (name.cast_to & name.spelled) != 0;
      inferred.buffers.emplace(text, is_doubted ? Type::Unknown : static_cast<Type>(std::countr_zero(name.spelled)));
    }
    return inferred;
  }

 private:
  bool is_undeclared(Expr var) const { return is_guess_ ? is_guess_(var) : var.type() == Type::Unknown; }

  bool may_be_float(std::string_view variable) const {
    const auto found = variables_.find(variable);
    const auto needs_integer = [&](std::size_t group) { return groups_[group].must_be_integer; };
    return found != variables_.end() && std::ranges::none_of(names_[found->second].groups, needs_integer);
  }

  // Statements

  template <class Kind>
  void read_own(const Kind& /*node*/) {}

  void read_own(const For& loop) { read_range(loop.var, loop.begin, loop.end); }

  void read_own(const PolyFor& loop) {
    read_range(loop.var, loop.begin, loop.step);
    read_condition(loop.condition);
  }

  void read_range(Expr var, Expr first, Expr second) {
    const std::size_t one = read_integer(first);
    const std::size_t other = read_integer(second);
    derive(var, one);
    derive(var, other);
    groups_[one].peers.push_back(other);
    groups_[other].peers.push_back(one);
  }

  void read_own(const ScheduleBlock& block) {
    for (const Binding& binding : block.bindings) derive(binding.var, read_integer(binding.value));
  }

  void read_own(const Allocate& local) {
    for (const Expr extent : local.buffer.shape) read_integer(extent);
  }

  void read_own(const If& branch) { read_condition(branch.condition); }
  void read_own(const Assume& fact) { read_condition(fact.condition); }
  void read_own(const Evaluate& evaluate) { read_group({&evaluate.value, 1}); }

  void read_own(const Let& let) {
    if (!let.value) return;
    const std::size_t group = read_group({&let.value, 1}, let.var.type());
    if (let.var.type() == Type::Int64) derive(let.var, group);
  }

  void read_own(const Store& store) {
    read_group({&store.target, 1});
    const std::size_t group = read_group({&store.value, 1}, store.target.type());
    if (store.target.op() == Op::Load && store.target.type() == Type::Unknown)
      groups_[group].buffers.push_back(buffer(store.target));
  }

  void derive(Expr declared, std::size_t group) {
    Name& name = names_[variable(declared)];
    name.groups.push_back(group);
    name.follows_guess |= groups_[group].has_guess && declared.type() == Type::Int32;
    groups_[group].derived = variable(declared);
  }

  // Expressions

  std::size_t read_integer(Expr e) {
    const std::size_t group = read_group({&e, 1}, Type::Int32);
    groups_[group].must_be_integer = true;
    return group;
  }

  void read_condition(Expr e) { read_group({&e, 1}, Type::Bool); }

  std::size_t read_group(Operands members, Type destination = Type::Unknown) {
    Group group;
    if (destination != Type::Unknown) group.destination = only(destination);
    collect_combined(members, group);
    for (const std::size_t name : group.variables) names_[name].groups.push_back(groups_.size());
    for (const std::size_t name : group.declared_integers) names_[name].uses.push_back(groups_.size());
    for (const std::size_t peer : group.peers) groups_[peer].peers.push_back(groups_.size());
    groups_.push_back(std::move(group));
    return groups_.size() - 1;
  }

  void collect_combined(Operands operands, Group& group) {
    for (const Expr operand : operands) collect(operand, group);
  }

  void collect(Expr e, Group& group) {
    const Op op = e.op();
    if (op == Op::Var && is_undeclared(e)) {
      group.variables.push_back(variable(e));
      group.has_guess = true;
      ++group.narrow_leaves;
    } else if (op == Op::Select) {
      read_condition(e[0]);
      collect_pair(value_operands(e), group);
    } else if (takes_only_integers(e)) {
      collect_integer_operation(e, group);
    } else if (is_numeric(op) || is_ramp_or_broadcast(e)) {
      if (op == Op::Div) doubt_calls(group);
      collect_pair(e.operands(), group);
    } else if (op == Op::Call && e.type() == Type::Unknown) {
      if (function_info(e.function()).domain == Domain::Float) group.types |= only(Type::Unknown);
      collect_combined(e.operands(), group);
    } else {
      collect_leaf(e, group);
    }
  }

  /// C compares and divides a float result with an integer as a matter of course, as in `drand48() * 8 < i`.
  void doubt_calls(Group& group) const { group.types |= guesses_calls_ ? only(Type::Unknown) : 0; }

  void collect_pair(Operands operands, Group& group) {
    if (operands.size() == 2) note_pair(operands[0], operands[1]);
    collect_combined(operands, group);
  }

  void collect_integer_operation(Expr e, Group& group) {
    const std::size_t inner = read_group(e.operands(), Type::Int32);
    groups_[inner].must_be_integer = true;
    groups_[inner].has_other_width |= is_shifting(e) && reaches(e[1], bit_width(Type::Int32));
    group.inner.push_back(inner);
    group.peers.push_back(inner);
    group.narrow_leaves += groups_[inner].narrow_leaves;
    group.has_guess |= groups_[inner].has_guess;
    group.types |= only(Type::Int32);
    group.has_integer = true;
  }

  /// For an expression whose operands' types are not tied to its own.
  void collect_leaf(Expr e, Group& group) {
    const Op op = e.op();
    const bool is_open_call = op == Op::Extern && e.type() == Type::Unknown;
    has_calls_ |= is_open_call;
    if (is_open_call && guesses_calls_) group.variables.push_back(position_of(e.text(), calls_));
    group.has_guess |= is_open_call && guesses_calls_;
    if (!is_open_call || !guesses_calls_ || may_take_float(e)) group.types |= only(e.type());
    group.has_other_width |= reaches(e, std::numeric_limits<std::int32_t>::max());
    if (op != Op::Literal && e.type() != Type::Int64) ++group.narrow_leaves;
    if (op == Op::Var && is_integer(e.type())) {
      group.declared_integers.push_back(variable(e));
      group.has_guess |= names_[group.declared_integers.back()].follows_guess;
      group.has_integer = true;
    } else if (op == Op::Load) {
      if (e.type() == Type::Unknown) group.buffers.push_back(buffer(e));
      for (const Expr index : e.operands()) read_integer(index);
    } else if (op == Op::Cast) {
      const std::size_t inner = read_group(e.operands());
      groups_[inner].cast_to = only(e.type());
      if (is_integer(e.type()) && (groups_[inner].types & kFloats) == 0) {
        groups_[inner].has_other_width |= e.type() == Type::Int32;
        if (is_index(e.type())) group.inner.push_back(inner);
      }
    } else if (is_comparison(op)) {
      note_pair(e[0], e[1]);
      doubt_calls(groups_[read_group(e.operands())]);
    } else if (op == Op::Call) {
      // `isnan` and its kin ask about a float of any width.
      const std::size_t inner = read_group(e.operands(), operand_type(e));
      if (e.type() == Type::Bool) groups_[inner].types |= only(Type::Unknown);
    } else if (op == Op::Verbatim) {
      read_form(e);
    } else {
      // A suffix such as `_fp16` is also the type of the arguments, or else of the floats inside them.
      const bool has_effects = op == Op::Extern && !e.is_pure_call();
      const Type taken = has_effects && is_float(e.type()) ? e.type() : Type::Unknown;
      const bool takes_floats = has_effects && is_float(conventions_of(e).elements_of(e.text()));
      for (const Expr& operand : e.operands()) {
        const std::size_t inner = read_group({&operand, 1}, is_logical(op) ? Type::Bool : taken);
        if (takes_floats && taken == Type::Unknown) groups_[inner].types |= only(Type::Unknown);
      }
    }
  }

  /// What goes into a form may be a float, unless it is an index.
  void read_form(Expr form) {
    const std::string_view text = form.text();
    if (form.operands().empty()) read_unparsed(text, conventions_of(form));
    const bool takes_indices = text.ends_with(']') || text.ends_with("])");
    for (const Expr& operand : form.operands()) {
      const std::size_t inner = read_group({&operand, 1}, takes_indices ? Type::Int32 : Type::Unknown);
      if (!takes_indices) groups_[inner].types |= only(Type::Unknown);
      groups_[inner].must_be_integer = is_vector_load(form);
    }
  }

  /// A form that is kept as text may use its names in any way.
  void read_unparsed(std::string_view text, const Conventions& conventions) {
    const Source source{"", std::string(text)};
    for (TokenCursor tokens(source); !tokens.at_end();) {
      const Token& token = tokens.next();
      if (token.kind != TokenKind::Name) continue;
      const std::string_view name = text.substr(token.text.data() - source.text.data(), token.text.size());
      Group& group = groups_.emplace_back(Group{.types = only(Type::Opaque)});
      if (tokens.at("[")) {
        group.buffers.push_back(position_of(conventions.memory_named(name), buffers_));
      } else {
        group.variables.push_back(position_of(name, variables_));
      }
    }
  }

  void note_pair(Expr a, Expr b) {
    if (b.op() == Op::Load) std::swap(a, b);
    const std::optional<Type> type = spelled_float_type(b);
    if (a.op() == Op::Load && a.type() == Type::Unknown && type) names_[buffer(a)].spelled |= only(*type);
  }

  std::size_t position_of(std::string_view text, NameMap<std::size_t>& positions) {
    const auto [entry, is_new] = positions.try_emplace(text, names_.size());
    if (is_new) names_.emplace_back();
    return entry->second;
  }

  std::size_t variable(Expr e) { return position_of(e.text(), is_undeclared(e) ? variables_ : declared_); }
  std::size_t buffer(Expr load) { return position_of(memory_of(load), buffers_); }

  // Conclusions

  /// Visits each group in `pending`, and each that `visit` adds to it, once.
  template <class Visit>
  void flood(std::vector<std::size_t> pending, Visit visit) {
    std::vector<bool> is_seen(groups_.size());
    while (!pending.empty()) {
      const std::size_t next = pending.back();
      pending.pop_back();
      if (is_seen[next]) continue;
      is_seen[next] = true;
      visit(groups_[next], pending);
    }
  }

  template <class Predicate>
  std::vector<std::size_t> groups_where(Predicate holds) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      if (holds(groups_[i])) found.push_back(i);
    }
    return found;
  }

  void spread_integers() {
    const auto has_evidence = [](const Group& group) { return group.must_be_integer || group.has_integer; };
    flood(groups_where(has_evidence), [&](const Group& group, std::vector<std::size_t>& pending) {
      if (!group.must_be_integer && (group.types & kNoIntegers) != 0) return;
      for (const std::size_t position : group.variables) {
        Name& name = names_[position];
        name.must_be_integer |= group.must_be_integer;
        if (!std::exchange(name.seems_integer, true))
          pending.insert(pending.end(), name.groups.begin(), name.groups.end());
      }
    });
  }

  /// A doubt about the width of a value is one about all that it is computed from.
  void spread_widths() {
    const auto has_doubt = [](const Group& group) { return group.has_other_width || (group.types & kWrapping) != 0; };
    flood(groups_where(has_doubt), [&](const Group& group, std::vector<std::size_t>& pending) {
      pending.insert(pending.end(), group.inner.begin(), group.inner.end());
      for (const std::size_t position : group.variables) names_[position].has_other_width = true;
      for (const std::size_t position : group.declared_integers) {
        Name& name = names_[position];
        if (!std::exchange(name.has_other_width, true))
          pending.insert(pending.end(), name.groups.begin(), name.groups.end());
      }
    });
  }

  /// An int64 holds each value of a name that meets one, so no result takes the name for narrower than it is.
  void spread_int64() {
    const auto has_int64 = [](const Group& group) {
      return ((group.types | group.destination) & only(Type::Int64)) != 0;
    };
    const auto shows_width = [](const Group& group) {
      return group.narrow_leaves > 1 || group.cast_to == only(Type::Int64);
    };
    mark_same_width(groups_where(has_int64), &Name::meets_int64);
    mark_same_width(groups_where(shows_width), &Name::needs_width);
    for (Name& name : names_) name.needs_width &= name.meets_int64;
  }

  /// Marks the names of guessed width in the groups `first`, and all such names that they meet in turn.
  void mark_same_width(std::vector<std::size_t> first, bool Name::* mark) {
    flood(std::move(first), [&](const Group& group, std::vector<std::size_t>& pending) {
      const auto reach = [&](Name& name) {
        if (std::exchange(name.*mark, true)) return;
        pending.insert(pending.end(), name.groups.begin(), name.groups.end());
        pending.insert(pending.end(), name.uses.begin(), name.uses.end());
      };
      pending.insert(pending.end(), group.peers.begin(), group.peers.end());
      if (group.derived != kNone && names_[group.derived].follows_guess) reach(names_[group.derived]);
      for (const std::size_t position : group.variables) reach(names_[position]);
      for (const std::size_t position : group.declared_integers) {
        if (names_[position].follows_guess) reach(names_[position]);
      }
    });
  }

  /// Makes the names of a group share their doubts. A variable that must be an integer has none about that.
  void tie(const Group& group, boost::disjoint_sets_with_storage<>& ties) {
    std::size_t first = kNone;
    for (const std::size_t variable : group.variables) {
      names_[variable].cast_to |= group.cast_to;
      if (names_[variable].must_be_integer) continue;
      if (first == kNone) first = variable;
      ties.union_set(first, variable);
    }
    for (const std::size_t buffer : group.buffers) {
      names_[buffer].cast_to |= group.cast_to;
      ties.union_set(group.buffers.front(), buffer);
    }
  }

  TypeSet types_for_buffers(const Group& group) const {
    const auto seems_integer = [&](std::size_t variable) { return names_[variable].seems_integer; };
    const TypeSet integer = std::ranges::any_of(group.variables, seems_integer) ? only(Type::Int32) : 0;
    return (group.types | group.destination | integer) & ~only(Type::Unknown);
  }

  std::function<bool(Expr)> is_guess_;
  std::vector<Name> names_;
  std::vector<Group> groups_;
  NameMap<std::size_t> variables_;
  NameMap<std::size_t> declared_;
  NameMap<std::size_t> buffers_;
  NameMap<std::size_t> calls_;
  bool has_calls_ = false;
  bool guesses_calls_ = false;
};

}  // namespace

InferredTypes infer_types(Expr expr) {
  return Survey::infer([&](Survey& survey) { survey.read_value(expr); });
}

InferredTypes infer_types(const std::vector<Stmt>& stmts) {
  return Survey::infer([&](Survey& survey) { survey.read(stmts); });
}

std::optional<std::string_view> guess_doubted_by(Expr assumption, const Program& program,
                                                 const Declarations& declared) {
  std::set<std::string_view> typed;
  std::vector<const FunctionDef*> functions;
  walk(program.stmts, [&](const Stmt& stmt) {
    const auto* function = stmt.as<FunctionDef>();
    if (function == nullptr) return;
    functions.push_back(function);
    for (const Parameter& parameter : function->parameters) {
      if (is_known(parameter.type)) typed.insert(parameter.name);
    }
  });
  const auto is_guess = [&](Expr var) {
    const std::string_view name = var.text();
    return is_index(var.type()) && !typed.contains(name) && !declared.contains(name) &&
           !conventions_of(var).type_of(name);
  };
  Survey uses(is_guess);
  uses.read(program.stmts);
  for (const FunctionDef* function : functions) uses.read(function->body.stmts);
  Survey claim(is_guess);
  claim.read_value(assumption);
  return claim.variable_beside_float(uses);
}

}  // namespace tc::text
