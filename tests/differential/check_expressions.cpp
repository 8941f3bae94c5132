#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <tc/ir/text/printer.h>
#include <tc/tests/differential/check.h>
#include <tc/tests/differential/inputs.h>

namespace tc::differential {
namespace {

constexpr int kPointsPerExpression = 32;

/// Expressions that were checked by the interpreter, and wait for the executors. Each has its own inputs, so that its
/// verdict is the same in any company.
class Batch {
 public:
  /// Throws at the first failure, with `verdict.stage` saying where.
  void add(Optimizer& optimizer, const Trial& trial, Verdict& verdict) {
    verdict.stage = "reading the input";
    verdict.input = trial.subject.text;
    const Declarations declarations = declarations_of(context_, trial.subject.declared);
    const Expr input = parse_expr(context_, {"input", verdict.input}, declarations);
    verdict.input = to_string(input);
    const Options options = options_for(context_, trial, declarations);
    verdict.stage = "optimizing";
    verdict.output = to_string(optimizer.simplify(context_, input, options));
    verdict.is_changed = verdict.output != verdict.input;
    verdict.stage = "reading the output";
    const Expr output = parse_expr(context_, {"output", verdict.output}, declarations);
    if (output.type() != input.type())
      throw std::runtime_error(fmt::format("its type is {}", type_name(output.type())));

    verdict.stage = "the interpreter on the output";
    std::vector<Run> runs = compare(trial, options, input, output);
    verdict.runs = static_cast<int>(runs.size());
    verdict.stage.clear();
    if (runs.empty()) return;
    if (verdict.is_changed) entries_.push_back({output, " on the output", runs, &verdict});
    entries_.push_back({input, " on the input", std::move(runs), &verdict});
  }

  void execute(const Executor& executor) {
    if (entries_.empty()) return;
    const Kernel kernel = as_kernel();
    const Runner runner = executor.compile(kernel);
    Point arguments;
    for (const KernelParameter& parameter : kernel.parameters) {
      arguments.values.emplace(parameter.name,
                               parameter.shape ? Argument(Array(parameter.type, {1})) : Value{parameter.type, 0});
    }
    const std::vector<Argument*> places = arguments.arguments_for(kernel);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const Entry& entry = entries_[i];
      arguments.values.at("which") = Value::integer(Type::Int32, static_cast<std::int64_t>(i));
      const Array& result = std::get<Array>(arguments.values.at(result_name(entry.expr.type())));
      for (const Run& run : entry.runs) {
        for (const auto& [name, value] : run.point.values) arguments.values.at(name) = value;
        runner(places);
        if (result.get(0) == run.wanted) continue;
        entry.verdict->stage = executor.name + entry.side;
        entry.verdict->failure = mismatch(to_string(result.get(0)), run);
        break;
      }
    }
  }

 private:
  struct Run {
    Point point;
    Value wanted;
  };

  struct Entry {
    Expr expr;
    const char* side;
    std::vector<Run> runs;
    Verdict* verdict;
  };

  static std::string result_name(Type type) { return fmt::format("result_{}", type_name(type)); }

  static std::string mismatch(const std::string& got, const Run& run) {
    return fmt::format("{}, and not {}\ninputs:\n{}", got, to_string(run.wanted), describe(run.point));
  }

  static std::vector<Run> compare(const Trial& trial, const Options& options, Expr input, Expr output) {
    std::vector<Run> runs;
    for (int number = 0; number < kPointsPerExpression; ++number) {
      Point point = draw_point(trial.subject, trial.seed, number);
      const Valuation scalars = point.scalars();
      if (!satisfies(scalars, options)) continue;
      const Outcome wanted = evaluate(input, scalars);
      if (!wanted.value) continue;
      runs.push_back({std::move(point), *wanted.value});
      const Outcome got = output == input ? wanted : evaluate(output, scalars);
      if (got.value == wanted.value) continue;
      throw std::runtime_error(mismatch(got.value ? to_string(*got.value) : got.reason, runs.back()));
    }
    return runs;
  }

  /// Stores the value of entry number `which` in the result buffer of its type.
  Kernel as_kernel() {
    Kernel kernel{.name = "expressions", .parameters = {{"which", Type::Int32}}};
    for (const Name& scalar : scalar_inputs()) kernel.parameters.push_back({scalar.name, scalar.type});
    for (int type = 0; is_known(static_cast<Type>(type)); ++type) {
      kernel.parameters.push_back({.name = result_name(static_cast<Type>(type)),
                                   .type = static_cast<Type>(type),
                                   .shape = std::vector{context_.integer(Type::Int32, 1)},
                                   .written = true,
                                   .declared = true});
    }
    kernel.body = choose_among(0, entries_.size());
    return kernel;
  }

  Block choose_among(std::size_t first, std::size_t end) {
    if (end - first == 1) {
      const Expr expr = entries_[first].expr;
      const std::vector zero = {context_.integer(Type::Int32, 0)};
      return {{{Store{context_.load(result_name(expr.type()), expr.type(), zero), expr}}}};
    }
    const std::size_t middle = (first + end) / 2;
    const Expr is_low = context_.binary(Op::Lt, context_.var("which", Type::Int32),
                                        context_.integer(Type::Int32, static_cast<std::int64_t>(middle)));
    Block block;
    block.stmts.push_back({If{is_low, choose_among(first, middle), choose_among(middle, end)}});
    return block;
  }

  Context context_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Verdict> check_expressions(Optimizer& optimizer, std::span<const Executor> executors,
                                       std::span<const Trial> trials) {
  std::vector<Verdict> verdicts(trials.size());
  Batch batch;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    try {
      batch.add(optimizer, trials[i], verdicts[i]);
    } catch (const std::exception& error) {
      verdicts[i].failure = error.what();
    }
  }
  for (const Executor& executor : executors) {
    // A case on its own is being shrunk, or blamed for its batch.
    if (trials.size() > 1 && trials[0].seed % executor.every_batch != 0) continue;
    try {
      batch.execute(executor);
    } catch (const Error& error) {
      // One at a time, to see which of them it refuses. If it refuses only the whole, the first takes the blame.
      for (std::size_t i = 0; trials.size() > 1 && i < trials.size(); ++i) {
        verdicts[i] = check_expressions(optimizer, executors, trials.subspan(i, 1)).front();
      }
      if (std::ranges::all_of(verdicts, &std::string::empty, &Verdict::stage)) {
        verdicts[0].stage = executor.name;
        verdicts[0].failure = fmt::format("{}\nin a kernel of {} cases from this one on", error.what(), trials.size());
      }
    }
  }
  return verdicts;
}

}  // namespace tc::differential
