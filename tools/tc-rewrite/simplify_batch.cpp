#include <atomic>
#include <chrono>
#include <exception>
#include <optional>

#include <fmt/core.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <tc/ir/text/printer.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/ordered_pool.h>

namespace tc::cli {
namespace {

namespace json = boost::json;

std::string json_string(std::string_view text) { return json::serialize(json::string_view(text)); }

json::object parse_query(std::string_view line) {
  json::error_code problem;
  json::value query = json::parse(line, problem);
  if (problem) throw Error("the line is not JSON: " + problem.message());
  if (!query.is_object()) throw Error("the line is not a JSON object");
  return std::move(query.get_object());
}

/// Null stands for a field that is left out, too.
const json::value* field(const json::object& query, std::string_view name) {
  const json::value* value = query.if_contains(name);
  return value == nullptr || value->is_null() ? nullptr : value;
}

std::string text_of(const json::value* value, std::string_view what) {
  if (value == nullptr || !value->is_string()) throw Error(fmt::format("{} must be a string", what));
  return std::string(value->get_string());
}

void add_types(Context& context, const json::object& query, Declarations& names) {
  const json::value* types = field(query, "types");
  if (types == nullptr) return;
  if (!types->is_object()) throw Error("'types' must be an object that maps names to types");
  for (const auto& [key, type] : types->get_object()) {
    const std::string name(key);
    names.erase(name);  // The line's own type wins over --type.
    parse_declaration(context, {"<types>", name + '=' + text_of(&type, "each value in 'types'")}, names);
  }
}

void add_assumptions(Context& context, const json::object& query, const Declarations& names, Options& options) {
  const json::value* assumptions = field(query, "assume");
  if (assumptions == nullptr) return;
  if (!assumptions->is_array()) throw Error("'assume' must be an array of predicates");
  for (const json::value& text : assumptions->get_array()) {
    options.assumptions.push_back(read_assumption(context, {"<assume>", text_of(&text, "each 'assume'")}, names));
  }
}

/// What one thread keeps from line to line.
struct Worker {
  explicit Worker(const RuleSet& rules) : optimizer(rules) {}

  Optimizer optimizer;
  /// For `--stats`, it repeats each line with a trace, so that timing the rules adds nothing to `micros`.
  std::optional<Optimizer> tracer;
  Trace trace{.wanted = {.work = true}};
};

/// The fields of the reply that follow its id.
std::string answer(const json::object& query, Worker& worker, const Request& request) {
  Context context;
  Declarations names = read_declarations(context, request);
  add_types(context, query, names);
  Options options = read_options(context, request, names);
  add_assumptions(context, query, names, options);
  const Expr expr = parse_expr(context, {"<expr>", text_of(field(query, "expr"), "'expr'")}, names);

  const auto start = std::chrono::steady_clock::now();
  const Expr result = worker.optimizer.simplify(context, expr, options);
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  if (worker.tracer) {
    options.trace = &worker.trace;
    worker.tracer->simplify(context, expr, options);
  }
  return fmt::format(R"("result": {}, "micros": {:.3f})", json_string(to_string(result)), elapsed.count());
}

struct Reply {
  std::string line;
  bool is_error = false;
};

Reply reply_to(std::string_view line, std::size_t line_number, Worker& worker, const Request& request) {
  std::string id = "null";
  const auto with_id = [&id](const std::string& fields) { return fmt::format("{{\"id\": {}, {}}}\n", id, fields); };
  try {
    const json::object query = parse_query(line);
    if (const json::value* given = field(query, "id")) id = json::serialize(*given);
    return {with_id(answer(query, worker, request))};
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    const std::string cause = fmt::format("line {}: {}", line_number, message.substr(0, message.find('\n')));
    return {with_id(R"("error": )" + json_string(cause)), true};
  }
}

/// A fault in `--type` belongs to the whole run, and not to each line.
void check_declarations(const Request& request) {
  Context context;
  read_declarations(context, request);
}

}  // namespace

ExitStatus simplify_batch(const Request& given, const std::string& path) {
  const RuleSet rules = read_rules(given);
  const Request request = with_definitions(given, rules);
  check_declarations(request);
  std::vector<std::optional<Worker>> workers(static_cast<std::size_t>(request.options.jobs));
  std::atomic<bool> has_errors = false;
  OrderedPool pool(workers.size(), print);
  std::size_t lines_read = 0;
  read_lines(path, [&](std::string_view text) {
    ++lines_read;
    if (text.find_first_not_of(" \t\r") == std::string_view::npos) return;
    pool.submit([&, line = std::string(text), line_number = lines_read](std::size_t number) {
      std::optional<Worker>& worker = workers[number];
      if (!worker) worker.emplace(rules);
      if (!worker->tracer && request.stats != StatsFormat::None) worker->tracer.emplace(rules);
      Reply reply = reply_to(line, line_number, *worker, request);
      if (reply.is_error) has_errors = true;
      return std::move(reply.line);
    });
  });
  pool.finish();

  Statistics total;
  std::vector<report::NamedTrace> traces;
  for (const std::optional<Worker>& worker : workers) {
    if (!worker) continue;
    total += worker->optimizer.statistics();
    traces.push_back({path, worker->trace});
  }
  report_statistics(total, traces, request.stats);
  return has_errors ? ExitStatus::Rejected : ExitStatus::Done;
}

}  // namespace tc::cli
