#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include <tc/egraph/report/text.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/synthesis/mine.h>
#include <tc/rules/synthesis/suggest.h>
#include <tc/tools/common/findings.h>
#include <tc/tools/tc-rewrite/batch_case.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/progress.h>
#include <tc/tools/tc-rewrite/session.h>

namespace tc::cli {
namespace {

/// Runs `search` on the request's budget, with its progress shown.
template <class Search>
auto with_work(const Request& request, const Search& search) {
  ProgressLine progress;
  synthesis::Work work(synthesis::budget_for(request.options.effort), [&](std::string_view step, int percent) {
    progress.show(fmt::format("[{:3}%] {}", percent, step));
  });
  return search(work);
}

std::string shown(Expr e) { return report::elided(abridged(e)); }

std::string comment(const std::string& text) { return "// " + report::printable(text) + '\n'; }

ExitStatus found_nothing(const std::string& cause) {
  std::cerr << "tc-rewrite: found no rule: " << report::printable(cause) << '\n';
  return ExitStatus::Undecided;
}

constexpr std::string_view kOverflowAdvice = "bound its variables with --assume, or give --overflow=ignore";

Expr untyped_part(Expr expr) {
  const std::vector<Expr> parts = parts_of(expr);
  const auto found = std::ranges::find_if_not(parts, is_known, &Expr::type);
  return found == parts.end() ? Expr() : *found;
}

ExitStatus print_suggestion(const synthesis::Suggestion& found, Expr expr, bool has_target) {
  if (found.rules.empty()) {
    if (found.may_overflow)
      return found_nothing(
          fmt::format("the rules know {}, but that may overflow; {}", shown(found.after), kOverflowAdvice));
    if (!found.obstacle.empty()) return found_nothing(found.obstacle);
    if (const Expr untyped = untyped_part(expr))
      return found_nothing(fmt::format("{} has no known type; give it one with --type", shown(untyped)));
    if (has_target)
      return found_nothing("the target has a variable that the input lacks, or the input is no operation");
    return found_nothing(found.before == expr ? "the search met no cheaper form"
                                              : "it already simplifies to " + shown(found.before) +
                                                    ", and the search met no cheaper form");
  }
  std::string text;
  for (const std::string& rule : found.rules) text += (text.empty() ? "" : "\n") + rule;
  print(text);
  if (found.may_overflow) {
    std::cerr << fmt::format("tc-rewrite: warning: {} may overflow, so the input stays as it is; {}\n",
                             shown(found.after), kOverflowAdvice);
  } else if (found.after == found.before) {
    std::cerr << "tc-rewrite: warning: the rule fires, but under these costs its result is no cheaper\n";
  }
  return ExitStatus::Done;
}

ExitStatus suggest_for_expression(const Request& request) {
  Request with_target = request;
  if (request.target) with_target.inputs.push_back(*request.target);
  Context context;
  const Expressions input = read_expressions(context, with_target);
  const Expr expr = input.exprs.front();
  if (!request.target) {
    return print_suggestion(with_work(request,
                                      [&](synthesis::Work& work) {
                                        return synthesis::suggest(context, request.rules, expr, input.options, work);
                                      }),
                            expr, false);
  }

  const Expr target = input.exprs.back();
  Givens givens = givens_of(input.options);
  givens.ignores_overflow = true;
  if (const std::optional<Counterexample> wrong = verify(expr, target, givens).counterexample) {
    std::cerr << "tc-rewrite: the two are not equal under the assumptions; " << describe(*wrong) << '\n';
    return ExitStatus::Rejected;
  }
  const synthesis::Suggestion found = with_work(request, [&](synthesis::Work& work) {
    return synthesis::suggest_to(context, request.rules, expr, target, input.options, work);
  });
  if (found.is_reached_already) {
    print(comment("No rule is needed: it already simplifies to " + shown(found.before)));
    return ExitStatus::Done;
  }
  if (found.is_known_but_no_cheaper)
    return found_nothing("the rules know that the two are equal, but under these costs the target is no cheaper");
  return print_suggestion(found, expr, true);
}

std::vector<synthesis::Case> cases_in_batch(Context& context, const Request& request) {
  const std::string name = *request.batch == "-" ? "<stdin>" : *request.batch;
  std::vector<synthesis::Case> cases;
  OptionUse use = option_use(request);
  int line_number = 0;
  read_lines(*request.batch, [&](std::string_view line) {
    const std::string origin = name + ':' + std::to_string(++line_number);
    if (is_blank_batch_line(line)) return;
    try {
      std::string id;
      BatchCase read = read_batch_case(context, line, request, id);
      use.add(read.expr, read.declarations, read.options.assumptions);
      cases.push_back({read.expr, std::move(read.options.assumptions), origin});
    } catch (const Error& error) {
      throw Error(report::printable(origin + ": " + error.cause()));
    }
  });
  if (!cases.empty()) report_unused_options(use);
  return cases;
}

std::vector<synthesis::Case> cases_in_files(Context& context, const Request& request) {
  std::vector<synthesis::Case> cases;
  for (const OptimizedFile& file : read_files(context, request))
    std::ranges::move(synthesis::cases_in(context, file.before, file.options, file.source.name),
                      std::back_inserter(cases));
  return cases;
}

ExitStatus suggest_for_workload(const Request& request) {
  Context context;
  const std::vector<synthesis::Case> cases =
      request.batch ? cases_in_batch(context, request) : cases_in_files(context, request);
  const synthesis::Mining mining = with_work(request, [&](synthesis::Work& work) {
    return synthesis::mine(context, request.rules, cases, request.options, work);
  });
  const std::string extent = fmt::format("searched {} of {} in {}", mining.shapes_searched,
                                         report::counted(static_cast<std::int64_t>(mining.shapes), "shape"),
                                         report::counted(std::ssize(cases), "expression"));
  if (mining.rules.empty()) return found_nothing(extent);
  std::string text = comment(
      fmt::format("These rules take the cost from {} to {}; {}.", mining.cost_before, mining.cost_after, extent));
  for (const synthesis::MinedRule& rule : mining.rules) {
    text += '\n' + comment(fmt::format("Saves {} in {}, first at {}.", rule.cost_saved,
                                       report::counted(std::ssize(rule.cases), "expression"),
                                       cases[rule.cases.front()].origin));
    text += rule.text;
  }
  print(text);
  return ExitStatus::Done;
}

bool names_file(const std::string& input) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(input, ignored);
  return input == "-" || input.ends_with(".ir") ||
         (std::filesystem::exists(status) && !std::filesystem::is_directory(status));
}

}  // namespace

ExitStatus suggest(const Request& request) {
  if (request.target) return suggest_for_expression(request);
  if (request.batch || request.from_log || std::ranges::any_of(request.inputs, names_file))
    return suggest_for_workload(request);
  if (request.inputs.size() > 1) throw UsageError("suggest takes one expression, in quotes, or files of IR");
  return suggest_for_expression(request);
}

}  // namespace tc::cli
