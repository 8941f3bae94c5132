#include <tc/tools/tc-rewrite/inspector.h>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <fmt/core.h>

#include <tc/egraph/report/text.h>
#include <tc/ir/kernel/narrow.h>
#include <tc/ir/support/suggestion.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tools/tc-rewrite/files.h>

namespace tc::cli {
namespace {

std::string ending_a_line(std::string text) {
  if (!text.empty() && text.back() != '\n') text += '\n';
  return text;
}

template <class Ir>
std::string printed(const Ir& ir) {
  return ending_a_line(to_string(ir));
}

void dump(std::string_view stage, const std::string& name, const std::string& text) {
  std::cerr << "// After " << stage << ": " << name << '\n' << text;
}

report::Colour colour_for(int descriptor) {
  const auto setting = [](const char* name) -> std::string_view {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
  };
  const bool has_colour = ::isatty(descriptor) != 0 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
  return has_colour ? report::Colour::Ansi : report::Colour::None;
}

/// The diff gives way to any other result on standard output.
bool diff_is_a_result(const Request& request) {
  return request.command != Command::Run && (request.prints_diff_for_ir() || request.output != "-");
}

Trace::Wanted wanted_by(const Request& request) {
  return {
      .explanations = request.explain,
      .work = request.stats != StatsFormat::None,
      .graphs = request.emits_graphs() || request.dumps.contains(Stage::Saturate) || request.dumps.contains(Stage::All),
      .attempts_of = request.why_not.value_or(""),
      .dumps_after = request.dumped_passes};
}

bool wants_more_than_work(const Trace::Wanted& wanted) {
  return wanted.explanations || wanted.graphs || !wanted.attempts_of.empty() || !wanted.dumps_after.empty();
}

const Rewrite* find_rule(const RuleSet& rules, const std::string& name) {
  const auto found = std::ranges::find(rules.rewrites(), name, &Rewrite::name);
  return found == rules.rewrites().end() ? nullptr : &*found;
}

std::string hint_for(const std::string& name, const RuleSet& rules) {
  std::vector<std::string_view> names;
  for (const Rewrite& rule : rules.rewrites()) names.emplace_back(rule.name);
  const std::string hint = did_you_mean(name, names);
  return hint.empty() ? "; check-rules --list gives the names" : hint;
}

std::string_view why_left_out(const Rewrite& rule, const Request& request) {
  if (request.options.level == 0) return "-O0 rewrites nothing";
  const RuleSet defaults = builtin_rules();
  const Rewrite* const builtin = find_rule(defaults, rule.name);
  if (request.no_default_rules && builtin != nullptr && builtin->file == rule.file)
    return "it is built in, and --no-default-rules leaves those out";
  return "it is disabled by --disable-rule";
}

/// Says which option left out the rule of `--why-not`. Throws UsageError if there is no such rule at all.
std::string explain_missing_rule(const std::string& name, const Request& request) {
  const RuleSet all = load_rules(request.rule_sources, BuiltinRules::Include);
  const Rewrite* const rule = find_rule(all, name);
  if (rule == nullptr) throw UsageError(fmt::format("--why-not: no rule is named '{}'{}", name, hint_for(name, all)));
  return fmt::format("rule {} ({}:{}) was not tried: {}\n", name, rule->file, rule->location.line,
                     why_left_out(*rule, request));
}

}  // namespace

Inspector::Inspector(const Request& request) : request_(request), traces_(request.inputs.size()) {
  if (!request.why_not) return;
  asked_rule_ = find_rule(request.rules, *request.why_not);
  if (asked_rule_ == nullptr) absence_ = explain_missing_rule(*request.why_not, request);
}

void Inspector::choose_statement(const Source& source, std::span<const Program* const> inputs) {
  if (request_.at_line) chosen_ = statement_at(*request_.at_line, source, inputs);
}

Trace* Inspector::trace_for(std::size_t input, const std::string& name) {
  traces_[input] = {name, {.wanted = wanted_by(request_)}};
  Trace& trace = traces_[input].trace;
  if (!is_chosen(input)) trace.wanted = {.work = trace.wanted.work, .dumps_after = trace.wanted.dumps_after};
  if (chosen_) trace.wanted.line = chosen_->first_line;
  return trace.wanted.work || wants_more_than_work(trace.wanted) ? &trace : nullptr;
}

bool Inspector::wants_separate_run() const {
  const Trace::Wanted wanted = wanted_by(request_);
  return request_.options.jobs > 1 && wanted.work && !wants_more_than_work(wanted);
}

bool Inspector::dumps(Stage stage) const {
  return request_.dumps.contains(stage) || request_.dumps.contains(Stage::All);
}

template <class Ir>
void Inspector::after_parse(std::size_t input, const Ir& before) const {
  if (dumps(Stage::Parse)) dump("parse", traces_[input].name, printed(before));
}

template <class Ir>
void Inspector::after_optimize(std::size_t input, const Ir& before, const Ir& after) {
  const report::NamedTrace& traced = traces_[input];
  if (dumps(Stage::Saturate) && is_chosen(input)) dump("saturate", traced.name, report::graphs_as_text({traced}));
  for (const Trace::PassRun& run : traced.trace.passes) {
    if (request_.dumped_passes.contains(run.pass)) dump(run.pass, traced.name, ending_a_line(run.dump));
  }
  if (dumps(Stage::Optimize)) dump("optimize", traced.name, printed(after));
  if (request_.explain && is_chosen(input)) std::cerr << report::explain(traced);
  if (chosen_ && traced.trace.wanted.graphs && traced.trace.graphs.empty()) {
    std::cerr << report::printable(traced.name) << ':' << chosen_->first_line
              << ": note: the statement has no e-graph, since nothing in it was simplified\n";
  }
  if (request_.diff) {
    const report::Colour colour = colour_for(diff_is_a_result(request_) ? STDOUT_FILENO : STDERR_FILENO);
    diff_ += report::unified_diff(traced.name, printed(before), printed(after), colour);
  }
}

template void Inspector::after_parse(std::size_t, const Expr&) const;
template void Inspector::after_parse(std::size_t, const Program&) const;
template void Inspector::after_optimize(std::size_t, const Expr&, const Expr&);
template void Inspector::after_optimize(std::size_t, const Program&, const Program&);

void Inspector::after_kernel(const std::string& name, const Kernel& kernel) const {
  if (dumps(Stage::Kernel)) dump("kernel", name, printed(as_program(kernel)));
}

std::string Inspector::graphs() const {
  return request_.emit == Emit::Dot ? report::graphs_as_dot(traces_) : report::graphs_as_json(traces_);
}

void Inspector::finish(const Statistics& statistics) const {
  if (diff_is_a_result(request_)) {
    print(diff_);
  } else {
    std::cerr << diff_;
  }
  std::cerr << (asked_rule_ == nullptr ? absence_ : report::why_not(*asked_rule_, request_.options, traces_));
  report_statistics(statistics, traces_, request_.stats);
}

void report_statistics(const Statistics& statistics, const std::vector<report::NamedTrace>& traces,
                       StatsFormat format) {
  if (format == StatsFormat::Text) std::cerr << report::statistics_as_text(statistics, traces);
  if (format == StatsFormat::Json) std::cerr << report::statistics_as_json(statistics, traces);
}

}  // namespace tc::cli
