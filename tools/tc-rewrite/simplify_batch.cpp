#include <chrono>
#include <exception>
#include <optional>

#include <fmt/core.h>
#include <boost/json/serialize.hpp>

#include <tc/egraph/report/text.h>
#include <tc/ir/text/printer.h>
#include <tc/tools/tc-rewrite/batch_case.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/ordered_pool.h>
#include <tc/tools/tc-rewrite/session.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

namespace json = boost::json;

std::string json_string(std::string_view text) { return json::serialize(json::string_view(text)); }

/// What one thread keeps from line to line.
struct Worker {
  const Request& request;
  Optimizer optimizer{request.rules};
  OptionUse use = option_use(request);
  /// For `--stats`, it repeats each line with a trace, so that timing the rules adds nothing to `micros`.
  std::optional<Optimizer> tracer = {};
  Trace trace{.wanted = {.work = true}};
  /// With `--verify`, the counts of its lines.
  Verification verified = {};
  bool has_errors = false;
};

/// The fields of the reply that follow its id.
std::string answer(Context& context, BatchCase query, Worker& worker) {
  auto& [options, expr, declarations] = query;
  worker.use.add(expr, declarations, options.assumptions);
  const auto start = std::chrono::steady_clock::now();
  const Expr result = worker.optimizer.simplify(context, expr, options);
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  if (worker.request.stats != StatsFormat::None) {
    if (!worker.tracer) worker.tracer.emplace(worker.request.rules);
    options.trace = &worker.trace;
    worker.tracer->simplify(context, expr, options);
  }
  std::string fields =
      fmt::format(R"("result": {}, "micros": {:.3f})", json_string(to_string(result)), elapsed.count());
  if (!worker.request.verify) return fields;
  const Verification found = verify(expr, result, givens_of(options));
  if (const std::optional<Counterexample>& wrong = found.counterexample) {
    throw Error("--verify refutes the result " + wrong->after + "; " + describe(*wrong));
  }
  worker.verified += found;
  return fields + fmt::format(R"(, "verify": "{}")", found.verdict() == Verdict::Proved ? "proved" : "undecided");
}

std::string reply_to(std::string_view line, std::size_t line_number, Worker& worker) {
  std::string id = "null";
  const auto with_id = [&id](const std::string& fields) { return fmt::format("{{\"id\": {}, {}}}\n", id, fields); };
  try {
    Context context;
    return with_id(answer(context, read_batch_case(context, line, worker.request, id), worker));
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    const std::string cause = fmt::format("line {}: {}", line_number, message.substr(0, message.find('\n')));
    worker.has_errors = true;
    return with_id(R"("error": )" + json_string(report::printable(cause)));
  }
}

}  // namespace

ExitStatus simplify_batch(const Request& request) {
  const std::string& path = request.batch.value();
  Context context;
  read_types(context, request.type_texts(), request.functions);  // A fault here belongs to the run, not to each line.
  std::vector<std::unique_ptr<Worker>> workers(static_cast<std::size_t>(request.options.jobs));
  OrderedPool pool(workers.size(), print);
  std::size_t lines_read = 0;
  read_lines(path, [&](std::string_view text) {
    ++lines_read;
    if (is_blank_batch_line(text)) return;
    pool.submit([&, line = std::string(text), line_number = lines_read](std::size_t number) {
      if (!workers[number]) workers[number] = std::make_unique<Worker>(request);
      return reply_to(line, line_number, *workers[number]);
    });
  });
  pool.finish();

  bool has_errors = false;
  Statistics total;
  Verification verified;
  OptionUse use = option_use(request);
  std::vector<report::NamedTrace> traces;
  for (const std::unique_ptr<Worker>& worker : workers) {
    if (!worker) continue;
    use += worker->use;
    total += worker->optimizer.statistics();
    verified += worker->verified;
    has_errors |= worker->has_errors;
    traces.push_back({path, worker->trace});
  }
  if (request.verify) report_counts(verified);
  report_statistics(total, traces, request.stats);
  // A line that could not be read may be the one that had a use for an option.
  if (!has_errors && !traces.empty()) report_unused_options(use);
  return has_errors ? ExitStatus::Rejected : ExitStatus::Done;
}

}  // namespace tc::cli
