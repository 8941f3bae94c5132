#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/core.h>

#include <tc/codegen/run/trials.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/smt/verify/units.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/edit.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

struct Files {
  std::array<Source, 2> sources;
  std::vector<UnitPair> units;
  Declarations declarations;
  Options options;
};

/// A pair that is neither proved nor refuted.
struct OpenPair {
  const UnitPair& units;
  std::string reason;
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

Files read_files(Context& context, const Request& request) {
  Files files{.sources = {read_ir_source(request, request.inputs[0]), read_ir_source(request, request.inputs[1])}};
  Dumps dumps = read_dumps(context, request, files.sources);
  const std::array programs = {joined(dumps.programs[0]), joined(dumps.programs[1])};
  files.declarations = std::move(dumps.declarations);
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

/// Throws Error if the two cannot be run.
Trials run_both(Context& context, const UnitPair& units, const Files& files) {
  const KernelOptions options{
      .declarations = files.declarations, .grid = files.options.grid, .block = files.options.block};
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
  Trials trials = try_refinement(model, other, files.options.assumptions, files.options.fast_math);
  if (trials.runs == 0) throw Error("'" + model.name + "' is undefined on all the arguments tried");
  return trials;
}

std::string place_in(const Source& source, Location location) {
  return fmt::format("{}:{}:{}", source.name, std::max(location.line, 1), std::max(location.column, 1));
}

std::string why_open(const Verification& verification, const Source& source) {
  if (verification.divergence) return "the files differ in structure at " + place_in(source, *verification.divergence);
  return fmt::format("Z3 settled {} of {} changes, and not the one at {}", verification.proved,
                     verification.proved + verification.undecided.size(), place_in(source, verification.undecided[0]));
}

ExitStatus test_instead(Context& context, const Files& files, const std::vector<OpenPair>& open) {
  int runs = 0;
  std::vector<std::string> untested;
  for (const auto& [units, reason] : open) {
    if (!units.before || !units.after) {
      untested.push_back(reason);
      continue;
    }
    Trials trials;
    try {
      trials = run_both(context, units, files);
    } catch (const Error& error) {
      untested.push_back(fmt::format("{}, and they cannot be run: {}", reason, error.cause()));
    }
    if (trials.failure) {
      print(fmt::format("counterexample: {}: {}\n", trials.failure->values, trials.failure->outcome));
      return ExitStatus::Rejected;
    }
    runs += trials.runs;
  }
  print(untested.empty()
            ? fmt::format("undecided: only tested, as {}; {} runs gave the same results\n", open.front().reason, runs)
            : fmt::format("undecided: {}\n", untested.front()));
  return ExitStatus::Undecided;
}

}  // namespace

ExitStatus equiv(const Request& request) {
  Context context;
  const Files files = read_files(context, request);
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
    if (const std::optional<Counterexample>& wrong = found.counterexample) {
      print(fmt::format("{}\n  at {}\n{}\n", describe(*wrong), place_in(files.sources[0], wrong->location),
                        list_sides(*wrong)));
      return ExitStatus::Rejected;
    }
    if (found.verdict() != Verdict::Proved) open.push_back({units, why_open(found, files.sources[0])});
  }
  return open.empty() ? print_verdict({}) : test_instead(context, files, open);
}

}  // namespace tc::cli
