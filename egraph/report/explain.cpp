#include <algorithm>

#include <fmt/core.h>

#include <tc/egraph/report/report.h>
#include <tc/egraph/report/text.h>

namespace tc::report {
namespace {

/// A longer rewrite takes two lines.
constexpr std::size_t kLineWidth = 100;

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

std::string describe(const Trace::Explanation& change, std::string_view name) {
  std::string text = fmt::format("{}: {}\n", place(name, change.location), elided(change.input));
  std::vector<std::string> other_facts = change.facts;
  for (std::size_t i = 0; i < change.steps.size(); ++i) {
    text += describe(change.steps[i], i + 1);
    for (const std::string& fact : change.steps[i].facts) std::erase(other_facts, fact);
  }
  if (change.steps.empty()) text += "  by normal form, constant folding and bounds, with no rule\n";
  if (!other_facts.empty()) text += fmt::format("  given {}\n", listed(other_facts));
  return text + fmt::format("  result: {}\n", elided(change.output));
}

/// The hunks of a diff, without the names of its two sides.
std::string describe(const Trace::PassRun& run, std::string_view name) {
  const std::string diff = unified_diff(name, run.before, run.after);
  return diff.empty() ? "" : fmt::format("{}: pass {}{}", name, run.pass, diff.substr(diff.find("\n@@")));
}

}  // namespace

std::string explain(const NamedTrace& input) {
  std::string text;
  const auto add = [&](const std::string& entry) { text += text.empty() || entry.empty() ? entry : '\n' + entry; };
  std::size_t shown = 0;
  const auto add_explanations = [&](std::size_t end) {
    for (; shown < end; ++shown) add(describe(input.trace.explanations[shown], input.name));
  };
  for (const Trace::PassRun& run : input.trace.passes) {
    add_explanations(run.explanations_so_far);
    if (run.is_explained) add(describe(run, input.name));
  }
  add_explanations(input.trace.explanations.size());
  std::string remarks;
  for (const Trace::Remark& remark : input.trace.remarks)
    remarks += fmt::format("{}: {}\n", place(input.name, remark.location), remark.text);
  add(remarks);
  return text.empty() ? input.name + ": no expression was rewritten\n" : text;
}

}  // namespace tc::report
