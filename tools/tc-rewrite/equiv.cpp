#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tc/codegen/run/trials.h>
#include <tc/egraph/report/text.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/smt/verify/units.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/edit.h>
#include <tc/tools/common/in_source.h>
#include <tc/tools/tc-rewrite/arguments.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/own_output.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

struct Files {
  std::array<Source, 2> sources;
  std::vector<UnitPair> units;
  Declarations declarations;
  Options options;
  /// From `--arg`.
  std::vector<std::string> assignments;
};

/// A pair that is neither proved nor refuted.
struct OpenPair {
  const UnitPair& units;
  std::string reason;
  /// If it has been run already.
  std::optional<Trials> trials = {};
};

Program joined(std::vector<Program>& dumps) {
  Program all;
  for (Program& dump : dumps) std::ranges::move(dump.stmts, std::back_inserter(all.stmts));
  return all;
}

/// `program` as it reads with `declarations`. Its statements keep their locations.
Program read_again(Context& context, const Program& program, const Declarations& declarations) {
  std::vector<Location> locations;
  walk(program.stmts, [&](const Stmt& stmt) { locations.push_back(stmt.location); });
  Program again = parse_program(context, {"", to_string(program)}, declarations);
  std::size_t next = 0;
  edit_all(again.stmts, [&](Stmt& stmt) { stmt.location = locations[std::min(next++, locations.size() - 1)]; });
  return again;
}

/// The uses in `before` settle the types of undeclared names, or leave them open. Those in `after`, which is under
/// test, have no say.
void impose_types(Context& context, const ProgramUnit& before, ProgramUnit& after, const Files& files) {
  Declarations types = files.declarations;
  const Declarations settled = free_names(before.program);
  bool differs = false;
  for (const auto& [name, own] : free_names(after.program)) {
    const auto found = settled.find(name);
    if (found == settled.end() || found->second.type == Type::Opaque) continue;
    differs |= types.try_emplace(name, Declaration{found->second.type}).second && found->second.type != own.type;
  }
  try {
    if (differs) after.program = read_again(context, after.program, types);
  } catch (const Error& error) {
    throw Error("with the types that its names have in the first file, this is no valid IR: " + error.cause(),
                after.location, files.sources[1]);
  }
}

Files read_both_files(Context& context, const Request& request) {
  Files files{.sources = {read_ir_source(request, request.inputs[0]), read_ir_source(request, request.inputs[1])}};
  Dumps dumps = read_dumps(context, request, files.sources);
  const std::array programs = {joined(dumps.programs[0]), joined(dumps.programs[1])};
  files.declarations = std::move(dumps.declarations);
  files.assignments = request.arguments;
  files.options =
      with_assumptions(context, request.options, request.assumption_texts(), programs[0], files.declarations);
  OptionUse use = option_use(request);
  for (const Program& program : programs) use.add(program, files.declarations, files.options.assumptions);
  report_unused_options(use);

  files.units = pair_units(programs[0], programs[1]);
  for (auto& [before, after] : files.units) {
    if (!before || !after) continue;
    impose_types(context, *before, *after, files);
    if (before->name == after->name || before->name.empty() || after->name.empty()) continue;
    report_notes(files.sources[1], {fmt::format("'{}' is taken as a new name for '{}'", after->name, before->name)});
  }
  return files;
}

/// Gives `second` the parameters of `first`, which must include its own.
void match_parameters(const Kernel& first, Kernel& second) {
  for (const KernelParameter& parameter : second.parameters) {
    const auto is_same = [&](const KernelParameter& other) {
      return other.name == parameter.name && other.type == parameter.type && other.shape == parameter.shape;
    };
    if (std::ranges::none_of(first.parameters, is_same)) {
      throw Error("the first file has no parameter like '" + parameter.name + "'", second.location);
    }
  }
  second.parameters = first.parameters;
}

KernelOptions kernel_options(const Files& files) {
  return {.declarations = files.declarations, .grid = files.options.grid, .block = files.options.block};
}

/// A mistake in `--arg` is reported even if a proof leaves no use for it.
void check_assignments(Context& context, const Files& files) {
  if (files.assignments.empty()) return;
  std::vector<Kernel> kernels;
  std::string refusal = "it is empty";
  for (const UnitPair& units : files.units) {
    if (!units.before) continue;
    try {
      Kernels made = make_kernels(context, units.before->program, kernel_options(files));
      std::ranges::move(made.kernels, std::back_inserter(kernels));
    } catch (const Error& error) {
      refusal = error.cause();
    }
  }
  if (kernels.empty()) throw Error("--arg has no use, since the first file cannot be run: " + refusal);
  in_source(files.sources[0], [&] { cli::check_assignments(kernels, files.assignments, files.options); });
}

/// Throws Error if the two cannot be run.
Trials run_both(Context& context, const UnitPair& units, const Files& files, std::optional<Valuation> suspect = {}) {
  const KernelOptions options = kernel_options(files);
  const Kernels first = make_kernels(context, units.before->program, options);
  if (first.kernels.empty()) throw Error("only the second file has statements outside its functions");
  report_notes(files.sources[0], first.notes);
  const Kernel& model = first.kernels.front();
  KernelOptions alike = with_parameters_of(model, options);
  alike.function.clear();
  const Program& program = units.after->program;
  Kernel other = program.stmts.empty() ? make_kernel_like(context, program, model, options)
                                       : std::move(make_kernels(context, program, alike).kernels.front());
  match_parameters(model, other);
  Trials trials = try_refinement(model, other,
                                 {files.options.assumptions, assignments_for(model, files.assignments),
                                  files.options.fast_math, files.options.effort == Effort::Max, std::move(suspect)});
  if (trials.runs.empty() && trials.too_large > 0) throw Error("a run would take too long, except with --effort=max");
  if (trials.runs.empty())
    throw Error(fmt::format("no arguments that were tried suit '{}': {}", model.name, trials.last_refusal));
  return trials;
}

/// Walked in step, loops that changed places or direction look like a wrong index. Gives the runs, if they include one
/// at the sizes of `wrong` and show no difference.
std::optional<Trials> runs_that_clear(Context& context, const UnitPair& units, const Files& files,
                                      const Counterexample& wrong) {
  if (!wrong.is_about_cell) return std::nullopt;
  try {
    Trials trials = run_both(context, units, files, Valuation(wrong.assignments.begin(), wrong.assignments.end()));
    return trials.ran_suspect && !trials.failure ? std::optional(std::move(trials)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string place_in(const Source& source, Location location) {
  return fmt::format("{}:{}:{}", source.name, std::max(location.line, 1), std::max(location.column, 1));
}

std::string why_open(const Verification& verification, const Source& source) {
  if (!verification.obstacle.empty()) return verification.obstacle;
  if (verification.divergence) return "the files differ in structure at " + place_in(source, *verification.divergence);
  return fmt::format("Z3 settled {} of {} changes, and not the one at {}", verification.proved,
                     verification.proved + verification.undecided.size(), place_in(source, verification.undecided[0]));
}

/// As in `tried f at (m, n) = (1, 1), (2, 3)`, on a line of its own.
std::string list_runs(const std::string& function, const Trials& trials) {
  const auto tuple = [](const auto& parts) {
    return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ", "));
  };
  std::vector<std::string> names;
  for (const auto& [name, value] : trials.runs.front()) names.push_back(name);
  std::set<std::vector<std::int64_t>> sizes;
  for (const Valuation& run : trials.runs) {
    std::vector<std::int64_t> numbers;
    for (const auto& [name, value] : run) numbers.push_back(value.as_int());
    sizes.insert(std::move(numbers));
  }
  std::vector<std::string> choices;
  choices.reserve(sizes.size());
  for (const std::vector<std::int64_t>& numbers : sizes)
    choices.push_back(numbers.size() == 1 ? std::to_string(numbers[0]) : fmt::format("({})", fmt::join(numbers, ", ")));
  return fmt::format(
      "  tried {}{}{}\n", function.empty() ? "" : function + ' ',
      names.empty() ? "at its fixed sizes" : fmt::format("at {} = {}", tuple(names), fmt::join(choices, ", ")),
      trials.too_large == 0 ? "" : fmt::format("; {} more would take too long, but --arg runs any", trials.too_large));
}

ExitStatus test_instead(Context& context, const Files& files, const std::vector<OpenPair>& open) {
  std::int64_t runs = 0;
  std::string tried;
  std::vector<std::string> untested;
  for (const auto& [units, reason, earlier] : open) {
    if (!units.before || !units.after) {
      untested.push_back(reason);
      continue;
    }
    Trials trials;
    try {
      trials = earlier ? *earlier : run_both(context, units, files);
    } catch (const Error& error) {
      untested.push_back(fmt::format("{}, and they cannot be run: {}", reason, error.cause()));
    }
    if (trials.failure) {
      print(fmt::format("counterexample: {}: {}\n", trials.failure->values, trials.failure->outcome));
      return ExitStatus::Rejected;
    }
    runs += std::ssize(trials.runs);
    if (!trials.runs.empty()) tried += list_runs(units.before->name, trials);
  }
  print(untested.empty() ? fmt::format("undecided: only tested, as {}; {} gave the same results\n", open.front().reason,
                                       report::counted(runs, "run"))
                         : fmt::format("undecided: {}\n", untested.front()));
  print(tried);
  return ExitStatus::Undecided;
}

}  // namespace

ExitStatus equiv(const Request& request) {
  Context context;
  const Files files = read_both_files(context, request);
  check_assignments(context, files);
  const Givens givens = givens_of(files.options);
  std::vector<OpenPair> open;
  for (const UnitPair& units : files.units) {
    if (!units.before || !units.after) {
      open.push_back(
          {units, fmt::format("the function '{}' has no counterpart in the {} file",
                              (units.before ? units.before : units.after)->name, units.before ? "second" : "first")});
      continue;
    }
    const Verification found = verify(units.before->program, units.after->program, givens);
    if (found.verdict() == Verdict::Proved ||
        is_proved_by_optimizing(context, request.rules, units.before->program, units.after->program, files.options))
      continue;
    if (const std::optional<Counterexample>& wrong = found.counterexample) {
      if (std::optional<Trials> trials = runs_that_clear(context, units, files, *wrong)) {
        open.push_back({units, "the files store in another order at " + place_in(files.sources[0], wrong->location),
                        std::move(trials)});
        continue;
      }
      print(fmt::format("{}\n  at {}\n{}\n", describe(*wrong), place_in(files.sources[0], wrong->location),
                        list_sides(*wrong)));
      return ExitStatus::Rejected;
    }
    open.push_back({units, why_open(found, files.sources[0])});
  }
  return open.empty() ? print_verdict({}) : test_instead(context, files, open);
}

}  // namespace tc::cli
