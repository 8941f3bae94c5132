#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <tc/egraph/report/report.h>
#include <tc/egraph/report/text.h>

namespace tc::report {
namespace {

/// A longer rewrite takes two lines.
constexpr std::size_t kLineWidth = 100;

/// The input, or the line of it that was asked for.
std::string subject(const NamedTrace& input) {
  return input.trace.wanted.line == 0 ? input.name : fmt::format("{}:{}", input.name, input.trace.wanted.line);
}

std::string describe(const Trace::Step& step, std::size_t number) {
  const std::string label = fmt::format("  {}. ", number);
  const std::string indent(label.size(), ' ');
  std::string text = label;
  text += step.rule.empty() ? "shown to be constant\n" : fmt::format("{} ({}:{})\n", step.rule, step.file, step.line);

  const std::string before = elided(step.before);
  const std::string after = elided(step.after);
  const bool fits = before.size() + after.size() < kLineWidth;
  text += fmt::format("{}{}{}=> {}\n", indent, before, fits ? " " : '\n' + indent, after);

  if (!step.condition.empty()) text += fmt::format("{}if {}\n", indent, elided(step.condition));
  if (!step.settled_by.empty()) {
    text += fmt::format("{}proved by {}{}{}{}\n", indent, step.settled_by == "Z3" ? "" : "the ", step.settled_by,
                        step.facts.empty() ? "" : " from ", listed(step.facts));
  } else if (!step.facts.empty()) {
    text += fmt::format("{}given {}\n", indent, listed(step.facts));
  }
  return text;
}

std::string reasons_for(const Trace::Explanation& change) {
  std::string text;
  std::vector<std::string> other_facts = change.facts;
  for (std::size_t i = 0; i < change.steps.size(); ++i) {
    text += describe(change.steps[i], i + 1);
    for (const std::string& fact : change.steps[i].facts) std::erase(other_facts, fact);
  }
  if (change.steps.empty()) text += "  by normal form, constant folding and bounds, with no rule\n";
  if (!other_facts.empty()) text += fmt::format("  given {}\n", listed(other_facts));
  return text;
}

/// Unrolled and tiled code repeats its indices. `told` has the place where each list of steps was first given.
std::string describe(const Trace::Explanation& change, std::string_view name, std::map<std::string, Location>& told) {
  std::string reasons = reasons_for(change);
  if (!change.steps.empty()) {
    const auto [first, is_new] = told.try_emplace(change.input + '\n' + reasons, change.location);
    if (!is_new) reasons = fmt::format("  by the same steps as at {}\n", place(name, first->second));
  }
  return fmt::format("{}: {}\n{}  result: {}\n", place(name, change.location), elided(change.input), reasons,
                     elided(change.output));
}

/// The hunks of a diff, without the names of its two sides.
std::string describe(const Trace::PassRun& run, const NamedTrace& input) {
  std::string diff = unified_diff(input.name, run.before, run.after);
  if (diff.empty()) return "";
  diff.erase(0, diff.find("\n@@"));
  // The line numbers of an excerpt say nothing.
  for (std::size_t at = 0; input.trace.wanted.line != 0 && (at = diff.find("\n@@", at)) != std::string::npos;)
    diff.erase(at, diff.find('\n', at + 1) - at);
  return fmt::format("{}: pass {}{}", subject(input), run.pass, diff);
}

}  // namespace

std::string explain(const NamedTrace& input) {
  std::string text;
  const auto add = [&](const std::string& entry) { text += text.empty() || entry.empty() ? entry : '\n' + entry; };
  std::size_t shown = 0;
  std::map<std::string, Location> told;
  const auto add_explanations = [&](std::size_t end) {
    for (; shown < end; ++shown) add(describe(input.trace.explanations[shown], input.name, told));
  };
  for (const Trace::PassRun& run : input.trace.passes) {
    add_explanations(run.explanations_so_far);
    if (run.is_explained) add(describe(run, input));
  }
  add_explanations(input.trace.explanations.size());
  std::string remarks;
  for (const Trace::Remark& remark : input.trace.remarks)
    remarks += fmt::format("{}: {}\n", place(input.name, remark.location), remark.text);
  add(remarks);
  return text.empty() ? subject(input) + ": no expression was rewritten\n" : text;
}

}  // namespace tc::report
