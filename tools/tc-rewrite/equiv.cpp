#include <algorithm>
#include <array>
#include <iostream>
#include <map>

#include <fmt/core.h>

#include <tc/codegen/run/trials.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/kernels.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

struct Files {
  std::array<Source, 2> sources;
  std::array<Program, 2> programs;
  Declarations declarations;
  Options options;
};

/// One dump may show the type of a name where the other does not, as `A[i] * 1.0f` and `A[i]` do. Both get it.
Declarations shared_types(const Files& files) {
  Declarations types = files.declarations;
  const Declarations first = free_names(files.programs[0]);
  for (const auto& [name, second] : free_names(files.programs[1])) {
    const auto found = first.find(name);
    if (found == first.end() || found->second.type == second.type) continue;
    const Type type = is_known(found->second.type) ? found->second.type : second.type;
    if (is_known(type)) types.try_emplace(name, Declaration{type});
  }
  return types;
}

/// Functions are paired in order, so those of `second` that have a namesake in `first` take the order that they have
/// there.
void align_functions(const Program& first, Program& second) {
  std::map<std::string_view, std::size_t> ranks;
  for (const Stmt& stmt : first.stmts) {
    const auto* function = stmt.as<FunctionDef>();
    // The dumps of a log may define one name twice, and then only their order can pair them.
    if (function != nullptr && !ranks.emplace(function->name, ranks.size()).second) return;
  }
  std::vector<Stmt*> places;
  std::vector<Stmt> namesakes;
  for (Stmt& stmt : second.stmts) {
    const auto* function = stmt.as<FunctionDef>();
    if (function == nullptr || !ranks.contains(function->name)) continue;
    places.push_back(&stmt);
    namesakes.push_back(std::move(stmt));
  }
  std::ranges::sort(namesakes, {}, [&](const Stmt& stmt) { return ranks.at(stmt.as<FunctionDef>()->name); });
  for (std::size_t i = 0; i < places.size(); ++i) *places[i] = std::move(namesakes[i]);
}

Files read_files(Context& context, const Request& request) {
  Files files{.sources = {read_ir_source(request, request.inputs[0]), read_ir_source(request, request.inputs[1])},
              .declarations = read_declarations(context, request)};
  const auto parse = [&](const Declarations& declarations) {
    for (const std::size_t i : {0, 1})
      files.programs[i] = read_program(context, request, files.sources[i], declarations);
  };
  parse(files.declarations);
  if (const Declarations types = shared_types(files); types.size() != files.declarations.size()) parse(types);
  align_functions(files.programs[0], files.programs[1]);
  files.options = read_options(context, request, files.programs[0], files.declarations);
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

/// Functions are paired in order. Throws Error if the files cannot be run.
Trials run_both(Context& context, const Files& files, const Request& request) {
  const KernelOptions options{
      .declarations = files.declarations, .grid = files.options.grid, .block = files.options.block};
  const auto kernels = [&](std::size_t i, const KernelOptions& how) {
    return in_source(files.sources[i], [&] { return make_kernels(context, files.programs[i], how); });
  };
  const Kernels first = kernels(0, options);
  const Kernels second = kernels(1, options);
  if (first.kernels.size() != second.kernels.size()) throw Error("the files differ in their number of functions");
  report_notes(files.sources[0], first.notes);
  Trials all;
  for (std::size_t i = 0; i < first.kernels.size() && !all.failure; ++i) {
    KernelOptions alike = with_parameters_of(first.kernels[i], options);
    alike.function = second.kernels[i].name;
    Kernel other = std::move(kernels(1, alike).kernels.front());
    in_source(files.sources[1], [&] { match_parameters(first.kernels[i], other); });
    Trials trials = try_refinement(first.kernels[i], other, files.options.assumptions, request.options.fast_math);
    if (trials.runs == 0) throw Error("'" + first.kernels[i].name + "' is undefined on all the arguments tried");
    all = {all.runs + trials.runs, std::move(trials.failure)};
  }
  return all;
}

std::string place_in(const Source& source, Location location) {
  return fmt::format("{}:{}:{}", source.name, std::max(location.line, 1), std::max(location.column, 1));
}

std::string why_open(const Verification& verification, const Source& source) {
  if (verification.divergence) return "the files differ in structure at " + place_in(source, *verification.divergence);
  return fmt::format("Z3 settled {} of {} changes, and not the one at {}", verification.proved,
                     verification.proved + verification.undecided.size(), place_in(source, verification.undecided[0]));
}

ExitStatus test_instead(Context& context, const Files& files, const Request& request, const std::string& reason) {
  Trials trials;
  try {
    trials = run_both(context, files, request);
  } catch (const Error& error) {
    print(fmt::format("undecided: {}, and they cannot be run: {}\n", reason, error.cause()));
    return ExitStatus::Undecided;
  }
  if (trials.failure) {
    print(fmt::format("counterexample: {}: {}\n", trials.failure->values, trials.failure->outcome));
    return ExitStatus::Rejected;
  }
  print(fmt::format("undecided: only tested, as {}; {} runs gave the same results\n", reason, trials.runs));
  return ExitStatus::Undecided;
}

}  // namespace

ExitStatus equiv(const Request& given) {
  const Request request = with_definitions_only(given);
  Context context;
  const Files files = read_files(context, request);
  const Verification found = verify(files.programs[0], files.programs[1], givens_of(files.options));
  if (const std::optional<Counterexample>& wrong = found.counterexample) {
    print(fmt::format("{}\n  at {}\n{}\n", describe(*wrong), place_in(files.sources[0], wrong->location),
                      list_sides(*wrong)));
    return ExitStatus::Rejected;
  }
  if (found.verdict() == Verdict::Proved) return print_verdict(found);
  return test_instead(context, files, request, why_open(found, files.sources[0]));
}

}  // namespace tc::cli
