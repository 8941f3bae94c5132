#include <tc/tools/tc-rewrite/inputs.h>

#include <algorithm>
#include <iostream>

#include <tc/egraph/costs.h>
#include <tc/egraph/functions.h>
#include <tc/ir/support/limits.h>
#include <tc/ir/text/log.h>
#include <tc/rules/admission.h>
#include <tc/tools/common/given_types.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

OptionTexts type_texts(std::span<const std::string> texts) { return {"--type", texts}; }
OptionTexts assumption_texts(const Request& request) { return {"--assume", request.assumptions}; }

}  // namespace

std::vector<Source> read_sources(const std::vector<std::string>& paths) {
  std::vector<Source> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back(read_source(path));
  return sources;
}

RuleSet read_rules(const Request& request) { return read_rules(request, read_sources(request.rule_files)); }

RuleSet read_rules(const Request& request, std::vector<Source> files) {
  const bool without_builtin =
      request.no_default_rules || (request.options.level == 0 && request.disabled_rules.empty());
  const RuleChoice choice{std::move(files), without_builtin ? BuiltinRules::Exclude : BuiltinRules::Include,
                          request.disabled_rules};
  return load_proved_rules(choice, ProofCache::of_user());
}

Request with_definitions(Request request, const RuleSet& rules) {
  declare_functions(rules, request.functions);
  if (request.cost_file) request.options.costs = parse_costs(read_source(*request.cost_file), rules);
  return request;
}

Request with_definitions_only(Request request) {
  if (request.rule_files.empty()) return request;
  const RuleSet rules = read_rules(request);
  return with_definitions(std::move(request), rules);
}

Source read_ir_source(const Request& request, const std::string& path) {
  return read_source(path, request.from_log ? kMaxLogBytes : kMaxSourceBytes);
}

Source read_expression(const std::string& input) { return input == "-" ? read_source(input) : Source{"<expr>", input}; }

Declarations read_declarations(Context& context, const Request& request) {
  return read_types(context, type_texts(request.types), request.functions);
}

Options read_options(Context& context, const Request& request, const Declarations& names) {
  return with_assumptions(context, request.options, assumption_texts(request), names);
}

Options read_options(Context& context, const Request& request, const Program& program,
                     const Declarations& declarations) {
  return with_assumptions(context, request.options, assumption_texts(request), program, declarations);
}

OptionUse option_use(const Request& request) { return {type_texts(request.types), assumption_texts(request)}; }

void report_unused_options(const OptionUse& use) {
  use.require_types_applied();
  for (const std::string& warning : use.idle_assumptions()) std::cerr << "tc-rewrite: warning: " << warning << '\n';
}

namespace {

std::vector<Program> parse_dumps(Context& context, const Request& request, const Source& source,
                                 const Declarations& declarations) {
  if (request.from_log) {
    std::vector<std::string> notes;
    std::vector<Program> dumps = parse_log(context, source, declarations, &notes);
    report_notes(source, notes);
    return dumps;
  }
  std::vector<Program> whole;
  try {
    whole.push_back(parse_program(context, source, declarations));
  } catch (const Error& error) {
    // The start is enough to tell, and a refusal should not wait for the rest.
    if (error.location().line == 0 || !looks_like_log({source.name, source.text.substr(0, kMebibyte / 4)})) throw;
    throw Error(error.cause() + "; this looks like a log, which --from-log reads", error.location(), source);
  }
  return whole;
}

Options options_for(Context& context, const Request& request, const OptimizedFile& file) {
  Options options = read_options(context, request, file.before, file.declarations);
  options.flattens_accesses = request.command == Command::Run || !(request.emit == Emit::Ir || request.emits_graphs());
  if (request.is_for_cuda() && !options.target) options.target = Target::Cuda;
  return options;
}

/// Leaves each `after` empty.
std::vector<OptimizedFile> read_files(Context& context, const Request& request) {
  std::vector<OptimizedFile> files;
  OptionUse use = option_use(request);
  for (const std::string& path : request.inputs) {
    const auto source = std::make_shared<const Source>(read_ir_source(request, path));
    auto [programs, declarations] = read_dumps(context, request, {source.get(), 1});
    for (Program& dump : programs.front()) {
      files.push_back({.owner = source, .source = *source, .declarations = declarations, .before = std::move(dump)});
      files.back().options = options_for(context, request, files.back());
      use.add(files.back().before, declarations, files.back().options.assumptions);
    }
  }
  report_unused_options(use);
  return files;
}

void verify_files(const std::vector<OptimizedFile>& files, const std::vector<std::vector<Revision>>& revisions) {
  Verification all;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Verification found = verify(revisions[i], givens_of(files[i].options));
    require_unrefuted(found, files[i].source);
    all += found;
  }
  report_counts(all);
}

}  // namespace

Dumps read_dumps(Context& context, const Request& request, std::span<const Source> sources) {
  const auto read_with = [&](std::span<const std::string> types) {
    Dumps dumps{.declarations = read_types(context, type_texts(types), request.functions)};
    for (const Source& source : sources) {
      for (const Program& dump : dumps.programs.emplace_back(parse_dumps(context, request, source, dumps.declarations)))
        require_agreement(dump, source, type_texts(types), dumps.declarations);
    }
    return dumps;
  };
  Dumps dumps = read_with(request.types);
  const std::vector<std::string> types = without_handles(request.types, dumps.programs.front());
  if (types != request.types) dumps = read_with(types);
  return dumps;
}

std::vector<OptimizedFile> optimize_files(Context& context, Optimizer& optimizer, Inspector& inspector,
                                          const Request& request) {
  std::vector<OptimizedFile> files = read_files(context, request);
  std::vector<ProgramWithOptions> inputs;
  inspector.expect_inputs(files.size());
  for (const OptimizedFile& file : files) {
    const std::size_t number = inputs.size();
    inputs.push_back({file.before, file.options});
    inputs.back().options.trace = inspector.trace_for(number, file.source.name);
    inspector.after_parse(number, file.before);
  }
  if (inspector.wants_own_pass()) {
    Optimizer(inspector.rules()).optimize_all(context, inputs);
    for (ProgramWithOptions& input : inputs) input.options.trace = nullptr;
  }
  std::vector<std::vector<Revision>> revisions(request.verify ? files.size() : 0);
  for (std::size_t i = 0; i < revisions.size(); ++i) inputs[i].options.revisions = &revisions[i];
  std::vector<Program> results;
  try {
    results = optimizer.optimize_all(context, std::move(inputs));
  } catch (const Error& error) {
    if (error.location().line == 0) throw;
    // A location does not say which file it is in; the file that fails on its own does.
    for (const OptimizedFile& file : files)
      in_source(file.source, [&] { return optimizer.optimize(context, file.before, file.options); });
    throw;
  }
  for (std::size_t i = 0; i < files.size(); ++i) files[i].after = std::move(results[i]);
  if (request.verify) verify_files(files, revisions);
  for (std::size_t i = 0; i < files.size(); ++i) inspector.after_optimize(i, files[i].before, files[i].after);
  return files;
}

void report_notes(const Source& source, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << source.name << ": note: " << note << '\n';
}

}  // namespace tc::cli
