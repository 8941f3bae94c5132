#include <tc/tools/python/native/session.h>

#include <optional>
#include <utility>

#include <tc/egraph/functions.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/copier.h>
#include <tc/rules/admission.h>
#include <tc/rules/synthesis/repair.h>
#include <tc/tools/common/given_types.h>
#include <tc/tools/common/in_source.h>
#include <tc/tools/common/kernel_pairs.h>
#include <tc/tools/common/option_use.h>
#include <tc/tools/common/predicates.h>

namespace tc::python {
namespace {

OptionTexts type_texts(std::span<const std::string> types) { return {"types", types}; }
OptionTexts assumptions_of(const Settings& settings) { return {"assume", settings.assumptions}; }

Declarations read_types(Context& context, const std::vector<std::string>& types, const Settings& settings) {
  return tc::read_types(context, type_texts(types), settings.rules->functions());
}

void note_idle_assumptions(const OptionUse& use, const Settings& settings, Notes& notes) {
  const Notes idle = use.idle_assumptions(settings.inherited_assumptions);
  notes.insert(notes.end(), idle.begin(), idle.end());
}

void accept(const Verification& verification, const Source& source, Notes& notes) {
  const Notes places = accept_verification(verification, source, "verify");
  notes.insert(notes.end(), places.begin(), places.end());
  if (places.empty() && verification.verdict() != Verdict::Proved) {
    notes.push_back(source.name + ": note: a rewrite is undecided");
  }
}

/// Lets the texts of a question name what its built expressions do.
void declare_names(const std::vector<Expr>& built, Declarations& names) {
  for (const Expr e : parts_of(built)) {
    if (e.op() == Op::Extern) names.try_emplace(callee_key(e.text()), declaration_of(e));
    if ((e.op() != Op::Var && e.op() != Op::Load) || e.type() == Type::Opaque) continue;
    const Type type = names.try_emplace(std::string(e.text()), Declaration{e.type(), {}}).first->second.type;
    if (type == e.type()) continue;
    throw Error("'" + std::string(e.text()) + "' has two types, " + std::string(type_name(type)) + " and " +
                std::string(type_name(e.type())));
  }
}

/// One expression, as `simplify` and `prove` read it.
struct Question {
  Question(const Subject& subject, const Settings& settings, Notes& notes)
      : tree(std::make_shared<Tree>(settings.dialect)) {
    Context& context = tree->context;
    Declarations names = read_types(context, settings.types, settings);
    std::vector<Expr> facts;
    for (const Node& fact : settings.facts) {
      require_assumption(facts.emplace_back(copy_into(context, fact.expr)), {"assume", to_string(fact.expr)});
    }
    declare_names(facts, names);
    expr = subject.built ? copy_into(context, subject.built->expr) : parse_expr(context, subject.source, names);
    if (subject.built) declare_names({expr}, names);
    options = with_assumptions(context, settings.options, assumptions_of(settings), names);
    options.assumptions.insert(options.assumptions.end(), facts.begin(), facts.end());
    OptionUse use(type_texts(settings.types), assumptions_of(settings));
    use.add(expr, names, options.assumptions);
    use.reject_misspelled_types();
    note_idle_assumptions(use, settings, notes);
  }

  std::shared_ptr<Tree> tree;
  Expr expr;
  Options options;
};

/// A copy of a unit in a new context, and what it becomes.
struct Optimization {
  Optimization(const Unit& unit, const Settings& settings, Notes& notes)
      : tree(std::make_shared<Tree>(unit.tree->context.dialect())), before(unit.program) {
    Context& context = tree->context;
    Copier(context).copy(before.stmts);
    declarations = read_types(context, unit.types, settings);
    options = with_assumptions(context, settings.options, assumptions_of(settings), before, declarations);
    OptionUse use(type_texts({}), assumptions_of(settings));
    use.add(before, declarations, options.assumptions);
    note_idle_assumptions(use, settings, notes);
    std::vector<Revision> revisions;
    Options recording = options;
    if (settings.verify) recording.revisions = &revisions;
    settings.rules->with_optimizer([&](Optimizer& optimizer) {
      after = in_source(*unit.source, [&] { return optimizer.optimize(context, before, recording); });
    });
    if (settings.verify) accept(verify(revisions, givens_of(options)), *unit.source, notes);
  }

  std::shared_ptr<Tree> tree;
  Program before;
  Program after;
  Declarations declarations;
  Options options;
};

}  // namespace

Rules::Rules(const RuleChoice& choice) : rules_(load_proved_rules(choice, ProofCache::of_user())) {
  declare_functions(rules_, functions_);
}

void Rules::with_optimizer(const std::function<void(Optimizer&)>& work) {
  std::optional<Optimizer> optimizer;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    optimizer = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!optimizer) optimizer.emplace(rules_);
  work(*optimizer);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(*optimizer));
}

Node simplify(const Subject& subject, const Settings& settings, Notes& notes) {
  const Source& source = subject.source;
  const Question question(subject, settings, notes);
  Expr result;
  settings.rules->with_optimizer([&](Optimizer& optimizer) {
    result =
        in_source(source, [&] { return optimizer.simplify(question.tree->context, question.expr, question.options); });
  });
  if (settings.verify) accept(verify(question.expr, result, givens_of(question.options)), source, notes);
  return {question.tree, result};
}

Verification prove(const Subject& subject, const Settings& settings, Notes& notes) {
  const Question question(subject, settings, notes);
  require_claim(question.expr, subject.source);
  Givens givens = givens_of(question.options);
  givens.ignores_overflow = true;  // A claim is about the mathematical integers.
  Verification found = tc::prove(question.expr, givens);
  if (found.verdict() == Verdict::Proved && is_never_defined(question.expr, givens)) notes.emplace_back(kNeverDefined);
  return found;
}

Unit parse(Source source, const Settings& settings) {
  const auto tree = std::make_shared<Tree>(settings.dialect);
  Context& context = tree->context;
  Declarations declarations = read_types(context, settings.types, settings);
  Program program = parse_program(context, source, declarations);
  std::vector<std::string> types = without_handles(settings.types, {&program, 1});
  if (types != settings.types) {
    declarations = read_types(context, types, settings);
    program = parse_program(context, source, declarations);
  }
  require_agreement(program, source, type_texts(types), declarations);
  if (!types.empty()) {
    OptionUse use(type_texts(settings.types), assumptions_of(settings));
    const Options options = with_assumptions(context, {}, assumptions_of(settings), program, declarations);
    use.add(program, declarations, options.assumptions);
    use.reject_misspelled_types();
  }
  return {tree, std::move(program), std::make_shared<const Source>(std::move(source)), std::move(types)};
}

Unit optimize(const Unit& unit, const Settings& settings, Notes& notes) {
  Optimization done(unit, settings, notes);
  return {done.tree, std::move(done.after), unit.source, unit.types};
}

Compiled compile(const Unit& unit, Settings settings, const std::string& function, bool checked, Notes& notes) {
  settings.options.flattens_accesses = true;
  if (!checked) settings.options.schedule = cpu_model("");
  const Optimization done(unit, settings, notes);
  const Options& options = done.options;
  const auto report = [&](const Notes& inferred) {
    for (const std::string& note : inferred) notes.push_back(unit.source->name + ": note: " + note);
  };
  return in_source(*unit.source, [&] {
    const std::vector<KernelPair> kernels =
        make_kernel_pairs(done.tree->context, done.before, done.after,
                          {done.declarations, options.grid, options.block, function}, report);
    const KernelPair& kernel = only_kernel(kernels, "function=");
    // Checks go on the input: optimizing takes for granted just what they are to find out.
    const CpuKernel code(checked ? kernel.before : kernel.after, {options.fast_math, options.no_alias},
                         checked ? CpuKernel::Checks::Undefined : CpuKernel::Checks::None);
    return Compiled{done.tree, unit.source, kernel.before, {options.assumptions, options.no_alias}, code};
  });
}

void Compiled::call(std::span<const BorrowedArgument> arguments) const {
  try {
    code(BorrowedCall(kernel, facts, arguments).addresses());
  } catch (const Error& error) {
    if (error.location().line == 0) throw;
    throw Error(error.cause(), error.location(), *source);
  }
}

CheckedRules check_rules(const RuleChoice& choice) {
  const ChosenRules chosen = choose_rules(choice);
  CheckedRules checked{.rules = choice.files.empty() ? chosen.all : chosen.own};
  checked.proofs = prove_rules(checked.rules);
  for (std::size_t i = 0; i < checked.rules.size(); ++i) {
    const bool is_refuted = checked.proofs[i].verdict == RuleVerdict::Refuted;
    checked.repairs.push_back(is_refuted ? synthesis::find_repair(checked.rules[i]) : "");
  }
  checked.findings = lint_unrefuted(checked.rules, checked.proofs, chosen.all);
  return checked;
}

}  // namespace tc::python
