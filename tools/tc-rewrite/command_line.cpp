#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <string_view>
#include <utility>

#include <CLI/CLI.hpp>

#include <tc/egraph/passes/pass_list.h>
#include <tc/ir/support/numerals.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/request.h>

namespace tc::cli {
namespace {

struct CommandHelp {
  Command command;
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::string_view footer;
};

constexpr std::array<CommandHelp, 7> kCommands = {{
    {Command::Optimize, "", "FILE...", "Optimize loop IR, and print it or compile it. A FILE of - is standard input.",
     R"(Other commands, each with its own --help:
  simplify EXPR               Simplify one expression, or many with --batch
  prove PREDICATE             Prove a predicate, or find a counterexample
  equiv A B                   Check that B does what A does: two files, or with -e two expressions
  run FILE                    Optimize a kernel and execute it
  check-rules [FILE...]       Prove rewrite rules
  suggest EXPR                Write the rule that an expression, a batch or a file is missing

Examples:
  tc-rewrite kernel.ir
  tc-rewrite kernel.ir --assume 'n >= 1' --rules my.rules -o optimized.ir
  tc-rewrite kernel.ir --diff --explain --verify
  tc-rewrite --from-log test.log
  tc-rewrite kernel.ir --emit=obj -o kernel.o
  tc-rewrite simplify '(i * 8 + j) / 8' --assume 'i >= 0 and 0 <= j and j < 8'
  tc-rewrite run kernel.ir --compare --time

Exit status: 0 done or proved, 1 input rejected or claim refuted, 2 wrong usage, 3 undecided.)"},
    {Command::Simplify, "simplify", "EXPR | --batch FILE", "Simplify an expression. Undeclared variables are int32.",
     R"(Examples:
  tc-rewrite simplify '-x + (x + y)'
  tc-rewrite simplify 'select(a > b, a, b)' --explain
  tc-rewrite simplify 'select(a > b, a, b)' --type a=float32 --type b=float32
  echo '{"id": 1, "assume": ["x >= 0"], "expr": "max(x, 0) - x"}' | tc-rewrite simplify --batch -)"},
    {Command::Prove, "prove", "PREDICATE",
     "Prove a predicate, with arithmetic that never overflows. Variables are int32.",
     R"(Examples:
  tc-rewrite prove '(i * 8 + j) / 8 == i' --assume 'i >= 0 and 0 <= j and j < 8'
  tc-rewrite prove 'x + 0.0f == x' --type x=float32)"},
    {Command::Equiv, "equiv", "A B", "Check that B refines A: wherever A is defined, B is, and gives the same bits.",
     R"(Examples:
  tc-rewrite equiv before.ir after.ir
  tc-rewrite equiv -e '(a * 5 + b) / 5' 'a + b / 5')"},
    {Command::Run, "run", "FILE", "Optimize a kernel and execute it. Buffers that are not given get seeded values.",
     R"(Examples:
  tc-rewrite run kernel.ir --arg S0=7 --compare --time
  tc-rewrite run kernel.ir --device=cuda --arg x=x.npy --out results)"},
    {Command::CheckRules, "check-rules", "[FILE...]", "Prove and test rewrite rules: with no FILE, the built-in ones.",
     R"(Examples:
  tc-rewrite check-rules
  tc-rewrite check-rules my.rules)"},
    {Command::Suggest, "suggest", "EXPR [--to EXPR] | --batch FILE | FILE...",
     "Write proved rules for what stays clumsy, as a rule file. The status is 3 if none is found.",
     R"(Examples:
  tc-rewrite suggest '(i ^ j) < 16' --assume '0 <= j and j < 8' > my.rules
  tc-rewrite suggest '(x * 8 + y) / 8' --to x --assume 'x >= 0 and 0 <= y and y < 8' --no-default-rules
  tc-rewrite suggest --batch queries.jsonl
  tc-rewrite suggest kernel.ir)"},
}};

/// Shows the two things that CLI11 does not know of: the inputs, and an optional value.
class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string usage) : usage_(std::move(usage)) {}
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override { return usage_; }

  std::string make_option_name(const CLI::Option* option, bool positional) const override {
    return option->check_lname("stats") ? "--stats[=json]" : Formatter::make_option_name(option, positional);
  }

 private:
  std::string usage_;
};

using Reader = std::function<void(const std::string&)>;

/// An option with one value. If it is repeated, `read` sees each value in turn.
void add_value(CLI::App& app, const std::string& name, const std::string& value, const std::string& help, Reader read) {
  const auto read_all = [read = std::move(read)](const CLI::results_t& words) {
    std::ranges::for_each(words, read);
    return true;
  };
  app.add_option(name, read_all, help)->type_name(value)->take_all();
}

void add_list(CLI::App& app, const std::string& name, const std::string& value, const std::string& help,
              std::vector<std::string>& list) {
  add_value(app, name, value, help, [&list](const std::string& word) { list.push_back(word); });
}

/// If it is repeated, the last value stands.
void add_text(CLI::App& app, const std::string& name, const std::string& value, const std::string& help, auto& field) {
  add_value(app, name, value, help, [&field](const std::string& word) { field = word; });
}

/// `names` are those of the values 0, 1, ... of the enumeration.
template <class Enum, class Field>
void add_choice(CLI::App& app, const std::string& name, const std::vector<std::string>& names, const std::string& help,
                Field& field) {
  const std::string all = CLI::detail::join(names, "|");
  add_value(app, name, all, help, [=, &field](const std::string& word) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) throw UsageError(name + " takes " + all + ", not '" + word + "'");
    field = static_cast<Enum>(found - names.begin());
  });
}

void add_switch(CLI::App& app, const std::string& name, const std::string& help, bool& field) {
  app.add_flag_callback(name, [&field] { field = true; }, help)->disable_flag_override();
}

std::array<std::int64_t, 3> parse_launch_size(const std::string& option, const std::string& word) {
  std::array<std::int64_t, 3> sizes = {1, 1, 1};
  const char* at = word.data();
  const char* const end = at + word.size();
  for (std::int64_t& size : sizes) {
    const auto [next, error] = std::from_chars(at, end, size);
    if (error != std::errc() || size < 1 || size > INT32_MAX) break;
    if (next == end) return sizes;
    if (*next != ',') break;
    at = next + 1;
  }
  throw UsageError(option + " takes one to three sizes from 1 to 2147483647, as in 32,8,1, not '" + word + "'");
}

int parse_jobs(const std::string& word) {
  constexpr int kMostJobs = 1024;
  const int jobs = parse_number<int>(word).value_or(0);
  if (jobs >= 1 && jobs <= kMostJobs) return jobs;
  throw UsageError("-j takes a number of threads from 1 to " + std::to_string(kMostJobs) + ", not '" + word + "'");
}

void add_stats(CLI::App& app, StatsFormat& format) {
  const auto read = [&format](const std::string& word) {
    if (word != "text" && word != "json") throw UsageError("--stats takes text|json, not '" + word + "'");
    format = word == "json" ? StatsFormat::Json : StatsFormat::Text;
  };
  app.add_flag("--stats{text}")->description("Count the work done, in all and for each rule")->each(read);
}

void add_shared_options(CLI::App& app, Request& request) {
  Options& options = request.options;
  app.option_defaults()->group("Shared options");
  add_list(app, "--rules", "FILE", "Prove the rules in FILE, and add them", request.rule_files);
  add_switch(app, "--no-default-rules", "Leave out the built-in rules", request.no_default_rules);
  add_list(app, "--disable-rule", "GLOB", "Leave out the rules whose names match GLOB", request.disabled_rules);
  add_list(app, "--assume", "PREDICATE", "Take a fact about the free variables as given", request.assumptions);
  add_list(app, "--type", "NAME=TYPE", "Declare a name: n=int64, or table=float32[10,20]", request.types);
  add_switch(app, "--no-alias", "Undeclared buffers with different names do not overlap", options.no_alias);
  add_choice<Overflow>(app, "--overflow", {"safe", "ignore"}, "Whether results must avoid new overflow (default: safe)",
                       options.overflow);
  add_switch(app, "--fast-math", "Allow float rules that may change the result's bits", options.fast_math);
  add_choice<Effort>(app, "--effort", {"fast", "default", "max"}, "How hard to search", options.effort);
  add_value(app, "--grid", "X,Y,Z", "The launch's grid size, which bounds blockIdx.*",
            [&options](const std::string& word) { options.grid = parse_launch_size("--grid", word); });
  add_value(app, "--block", "X,Y,Z", "The launch's block size, which bounds threadIdx.*",
            [&options](const std::string& word) { options.block = parse_launch_size("--block", word); });
}

std::string list_of_passes() {
  std::string text = "\nThe passes are:";
  for (const egraph::Pass& pass : egraph::all_passes()) text += fmt::format("\n  {:<24}{}", pass.name, pass.summary);
  return text;
}

void add_cost_options(CLI::App& app, Request& request) {
  add_choice<Target>(app, "--target", {"generic", "cpu", "cuda"}, "The cost model (default: to suit input and output)",
                     request.options.target);
  add_text(app, "--cost", "FILE", "Change the cost model as FILE says", request.cost_file);
}

void add_optimizer_options(CLI::App& app, Request& request) {
  add_switch(app, "--verify", "Have Z3 check each change, and write nothing if it refutes one", request.verify);
  add_switch(app, "--portable", "Write only what means the same to CINN's back ends", request.options.portable);
  add_value(app, "--operators", "LIST", "Let a result gain only these operators, as in add,mul,floordiv or affine",
            [&request](const std::string& word) {
              try {
                request.options.operators = operators_named(word);
              } catch (const Error& error) {
                throw UsageError("--operators: " + error.cause());
              }
            });
  add_choice<int>(app, "-O", {"0", "1", "2"},
                  "0 reads and prints; 1 rewrites in place; 2 (default) also splits loops and hoists",
                  request.options.level);
  add_value(app, "--disable-pass", "PASS", "Leave out a pass; --stats names those that ran",
            [&request](const std::string& word) {
              const std::string reason = egraph::why_not_disabled(word);
              if (!reason.empty()) throw UsageError(reason + list_of_passes());
              request.options.disabled_passes.push_back(word);
            });
  add_cost_options(app, request);
  add_value(app, "-j,--jobs", "N", "Optimize functions and batch lines on N threads; the output is the same",
            [&request](const std::string& word) { request.options.jobs = parse_jobs(word); });
}

void add_dump(const std::string& word, Request& request) {
  const std::vector<std::string> stages = {"parse", "saturate", "optimize", "kernel", "all"};
  if (const auto found = std::ranges::find(stages, word); found != stages.end()) {
    request.dumps.insert(static_cast<Stage>(found - stages.begin()));
  } else if (egraph::pass_named(word) != nullptr) {
    request.dumped_passes.insert(word);
  } else {
    throw UsageError("--dump-after takes " + CLI::detail::join(stages, "|") + " or a pass, not '" + word + "'" +
                     list_of_passes());
  }
}

void add_inspection_options(CLI::App& app, Request& request) {
  app.option_defaults()->group("Seeing what happened");
  add_switch(app, "--diff", "Print a unified diff of input and output, in place of the IR", request.diff);
  add_switch(app, "--explain", "Show each change's steps, with their rules and facts", request.explain);
  add_text(app, "--why-not", "RULE", "Show where RULE matched, and what became of each match", request.why_not);
  add_value(app, "--at", "LINE", "Explain, draw or dump only the statement on this line of the input",
            [&request](const std::string& word) {
              request.at_line = parse_number<int>(word);
              if (request.at_line.value_or(0) < 1) throw UsageError("--at takes a line number, not '" + word + "'");
            });
  add_value(app, "--dump-after", "STAGE|PASS", "Show the IR after parse|saturate|optimize|kernel|all, or after a pass",
            [&request](const std::string& word) { add_dump(word, request); });
  add_stats(app, request.stats);
}

void add_run_options(CLI::App& app, Request& request) {
  add_choice<Device>(app, "--device", {"cpu", "cuda", "interpreter"}, "Where to run (default: cpu)", request.device);
  add_list(app, "--arg", "NAME=VALUE", "A scalar's value, or a buffer's .npy file", request.arguments);
  add_text(app, "--out", "DIR", "Write each buffer that the kernel stores to as DIR/NAME.npy", request.output_folder);
  add_text(app, "--function", "NAME", "The function to run, if the file has several", request.function);
  add_switch(app, "--compare", "Run the unoptimized input too, and compare the results", request.compare);
  add_switch(app, "--time", "Print the kernel's running time", request.time);
}

void add_own_options(CLI::App& app, Command command, Request& request) {
  using enum Command;
  if (command == Optimize) {
    add_text(app, "-o,--output", "OUT", "Write to OUT, which an error leaves as it was", request.output);
    add_choice<Emit>(app, "--emit", {"ir", "dot", "egraph-json", "llvm", "asm", "obj", "header", "cuda", "ptx"},
                     "What to write (default: ir)", request.emit);
  } else if (command == Simplify) {
    add_text(app, "--batch", "FILE", "Answer each JSON line of FILE; - is standard input", request.batch);
    add_choice<Emit>(app, "--emit", {"ir", "dot", "egraph-json"}, "What to write (default: ir)", request.emit);
  } else if (command == Equiv) {
    add_switch(app, "-e,--expressions", "A and B are expressions, not files", request.compares_expressions);
    add_list(app, "--arg", "NAME=VALUE", "Where it can only test, a scalar's value or a buffer's .npy file",
             request.arguments);
  } else if (command == Run) {
    add_run_options(app, request);
  } else if (command == CheckRules) {
    add_switch(app, "--list", "Print each rule's file, line and name, and check nothing", request.list_rules);
  } else if (command == Suggest) {
    add_text(app, "--to", "EXPR", "The form to reach, in place of a search for a cheaper one", request.target);
    add_text(app, "--batch", "FILE", "Mine the JSON lines of FILE, as simplify reads them", request.batch);
    add_cost_options(app, request);
  }
  const bool compiles = command == Optimize || command == Run;
  if (compiles) {
    add_text(app, "--mcpu", "NAME", "Generate code for this CPU, such as x86-64-v3 (default: native)", request.cpu);
    add_switch(app, "--schedule", "Tile and vectorize for that CPU in printed IR too", request.prints_schedule);
    add_switch(app, "--threads", "Run the outermost loops without dependences on OpenMP", request.options.threads);
  }
  if (compiles || command == Equiv || command == Suggest)
    add_switch(app, "--from-log", "Read the dumps in a log, without its prefixes and prose", request.from_log);
  if (!compiles && command != Simplify) return;
  add_optimizer_options(app, request);
  add_inspection_options(app, request);
}

std::unique_ptr<CLI::App> make_parser(const CommandHelp& help, Request& request) {
  auto app = std::make_unique<CLI::App>(std::string(help.summary));
  const std::string name = help.name.empty() ? "" : std::string(help.name) + ' ';
  app->formatter(
      std::make_shared<HelpFormatter>("Usage: tc-rewrite " + name + "[OPTIONS] " + std::string(help.operands) + '\n'));
  app->footer(std::string(help.footer));
  app->set_version_flag("--version", "tc-rewrite " TC_VERSION, "Print the version and exit");
  add_own_options(*app, help.command, request);
  add_shared_options(*app, request);
  return app;
}

bool takes_next_word(const CLI::App& app, const std::string& word) {
  const CLI::Option* option = word.starts_with('-') ? app.get_option_no_throw(word) : nullptr;
  return option != nullptr && option->get_items_expected_min() > 0;
}

/// `-x + 1` is an expression, and `--fastmath` a misspelled option.
bool is_option(const std::string& word, Command command) {
  if (word.size() < 2 || word[0] != '-') return false;
  if (command == Command::Equiv && word == "-e") return true;
  if (command == Command::Optimize || command == Command::Run || command == Command::CheckRules) return true;
  if (word[1] == 'j') return word.find_first_not_of("0123456789", 2) == std::string::npos;
  if (word[1] != '-') return word == "-h" || word == "-O" || word == "-O0" || word == "-O1" || word == "-O2";
  const std::size_t name_end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-");
  return name_end == std::string::npos || word[name_end] == '=';
}

/// The command is named by the first word that is neither an option nor an option's value. Removes that word.
const CommandHelp& take_command(std::vector<std::string>& words) {
  Request unused;
  const auto parser = make_parser(kCommands[0], unused);
  for (const char* name : {"--batch", "--to"}) add_value(*parser, name, "", "", {});
  add_run_options(*parser, unused);
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (takes_next_word(*parser, words[i])) {
      ++i;
    } else if (!is_option(words[i], Command::Optimize)) {
      const auto* const named = std::find_if(kCommands.begin() + 1, kCommands.end(),
                                             [&](const CommandHelp& help) { return help.name == words[i]; });
      if (named == kCommands.end()) break;
      words.erase(words.begin() + static_cast<std::ptrdiff_t>(i));
      return *named;
    }
  }
  return kCommands[0];
}

/// Moves the inputs to `request` and returns the rest. CLI11 alone would take an expression like `-x` for an option.
std::vector<std::string> take_inputs(const CLI::App& app, const std::vector<std::string>& words, Request& request) {
  std::vector<std::string> options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      request.inputs.insert(request.inputs.end(), word + 1, words.end());
      break;
    }
    if (!is_option(*word, request.command)) {
      request.inputs.push_back(*word);
      continue;
    }
    if (word->ends_with('=') && word->find('=') == word->size() - 1) throw UsageError(*word + " lacks its value");
    options.push_back(*word);
    if (!takes_next_word(app, *word)) continue;
    if (++word == words.end()) throw UsageError(options.back() + " lacks its value");
    options.push_back(*word);
  }
  return options;
}

void check_inputs(const Request& request) {
  const std::size_t count = request.inputs.size();
  const auto refuse = [&](Command command, bool is_wrong, const char* cause) {
    if (request.command == command && is_wrong) throw UsageError(cause);
  };
  using enum Command;
  refuse(Optimize, count == 0, "no input file; - reads standard input");
  refuse(Optimize, request.emit == Emit::Object && request.output == "-" && ::isatty(STDOUT_FILENO) != 0,
         "an object file is not for a terminal; name a file with -o");
  // Alone, `-o` is an expression.
  refuse(Simplify, (request.batch || count > 1) && std::ranges::count(request.inputs, "-o") != 0,
         "simplify does not accept -o; redirect its standard output");
  refuse(Simplify, request.batch && count > 0, "simplify takes an expression or --batch, not both");
  refuse(Simplify, !request.batch && count != 1, "simplify takes one expression, in quotes, or --batch FILE");
  refuse(Prove, count != 1, "prove takes one predicate, in quotes");
  refuse(Equiv, count != 2, "equiv takes two files, or -e and two expressions in quotes");
  refuse(Equiv, request.compares_expressions && !request.arguments.empty(),
         "--arg is for files; with -e, give a value by --assume");
  refuse(Suggest, count > 1 && std::ranges::count(request.inputs, "-o") != 0,
         "suggest does not accept -o; redirect its standard output");
  refuse(Suggest, request.batch.has_value() == (count > 0), "suggest takes an expression, files of IR or --batch FILE");
  refuse(Suggest, request.target && (count != 1 || request.from_log), "--to goes with one expression, in quotes");
  const auto is_json_lines = [](const std::string& input) { return input.ends_with(".jsonl"); };
  refuse(Suggest, std::ranges::any_of(request.inputs, is_json_lines), "give a file of JSON lines with --batch");
  refuse(Suggest, request.target && (request.inputs[0] == "-" || request.inputs[0].ends_with(".ir")),
         "--to goes with one expression, not a file");
  refuse(Run, count != 1, "run takes one file");
  const auto readers = std::ranges::count(request.inputs, "-") + std::ranges::count(request.rule_files, "-");
  if (readers + (request.batch == "-" ? 1 : 0) > 1) throw UsageError("standard input can be read only once");
}

void check_inspection(const Request& request) {
  const auto refuse_in_batch = [&request](bool is_given, const std::string& option) {
    if (request.batch && is_given)
      throw UsageError(option + " does not work with --batch; give simplify one expression");
  };
  refuse_in_batch(request.diff, "--diff");
  refuse_in_batch(request.explain, "--explain");
  refuse_in_batch(request.why_not.has_value(), "--why-not");
  refuse_in_batch(!request.dumps.empty(), "--dump-after");
  refuse_in_batch(request.emits_graphs(), "--emit");
  if (request.at_line) {
    if (request.command == Command::Simplify) throw UsageError("--at chooses a line of a file, not of an expression");
    if (request.inputs.size() > 1) throw UsageError("--at chooses a line of one file, and there are several");
    const bool dumps_graphs = request.dumps.contains(Stage::Saturate) || request.dumps.contains(Stage::All);
    if (!request.explain && !request.why_not && !request.emits_graphs() && !dumps_graphs)
      throw UsageError("--at needs --explain, --why-not, --emit=dot, --emit=egraph-json or --dump-after=saturate");
  }
  if (request.command == Command::Simplify &&
      (!request.dumped_passes.empty() || !request.options.disabled_passes.empty())) {
    throw UsageError("passes work on files, and an expression goes through none");
  }
  if (request.command == Command::Simplify && request.dumps.contains(Stage::Kernel)) {
    throw UsageError("an expression has no kernel stage; --dump-after takes parse|saturate|optimize|all here");
  }
  if (request.emits_graphs() && request.options.level == 0) throw UsageError("-O0 builds no e-graph to emit");
}

}  // namespace

std::optional<Request> parse_command_line(const std::vector<std::string>& words) {
  std::vector<std::string> rest = words;
  const CommandHelp& help = take_command(rest);
  Request request{.command = help.command};
  const auto parser = make_parser(help, request);
  std::vector<std::string> options = take_inputs(*parser, rest, request);
  std::ranges::reverse(options);  // CLI11 reads from the back.
  try {
    parser->parse(options);
  } catch (const CLI::CallForHelp&) {
    print(parser->help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + '\n');
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  check_inputs(request);
  check_inspection(request);
  return request;
}

}  // namespace tc::cli
