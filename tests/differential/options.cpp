// The options under which a trial is optimized.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tc/ir/eval/step.h>
#include <tc/ir/text/lexer.h>
#include <tc/tests/differential/check.h>

namespace tc::differential {

namespace {

/// A portable result is refused where it would repeat an unknown call.
bool is_portable(const Trial& trial) {
  return trial.seed % 7 == 6 && trial.subject.text.find("unknown") == std::string::npos;
}

/// The tool refuses a `--type` for a name that does not occur.
bool has_token(const Case& subject, std::string_view name) {
  const Source source{"", subject.text + '\n' + subject.assumption};
  for (text::TokenCursor tokens(source); !tokens.at_end();) {
    if (tokens.next().text == name) return true;
  }
  return false;
}

}  // namespace

Options options_for(std::uint64_t seed) {
  constexpr std::array kLevels = {2, 1, 2, 2, 1, 2, 2, 0};
  return {.level = kLevels.at(seed / 9 % kLevels.size()),
          .effort = static_cast<Effort>(seed % 3),
          .target = static_cast<Target>(seed / 3 % 3)};
}

Options options_for(Context& context, const Trial& trial, const Declarations& declarations) {
  const Case& subject = trial.subject;
  Options options = options_for(trial.seed);
  options.no_alias = subject.no_alias;
  options.portable = is_portable(trial);
  for (const Name& name : subject.declared) options.declared.push_back(name.name);
  if (!subject.assumption.empty()) {
    options.assumptions = {parse_expr(context, {"--assume", subject.assumption}, declarations)};
  }
  if (subject.has_free_threads) {
    options.grid = kGrid;
    options.block = kBlock;
  }
  return options;
}

std::string command_line(const Trial& trial) {
  constexpr std::array kEfforts = {"fast", "default", "max"};
  constexpr std::array kTargets = {"generic", "cpu", "cuda"};
  const Case& subject = trial.subject;
  const Options options = options_for(trial.seed);
  std::string line =
      fmt::format("-O{} --effort={} --target={}", options.level, kEfforts.at(static_cast<std::size_t>(options.effort)),
                  kTargets.at(static_cast<std::size_t>(options.target.value_or(Target::Generic))));
  if (subject.no_alias) line += " --no-alias";
  if (is_portable(trial)) line += " --portable";
  if (subject.has_free_threads)
    line += fmt::format(" --grid {} --block {}", fmt::join(kGrid, ","), fmt::join(kBlock, ","));
  if (!subject.assumption.empty()) line += fmt::format(" --assume '{}'", subject.assumption);
  for (const Name& name : subject.declared) {
    if (has_token(subject, name.name)) line += " --type " + name.name + "=" + spell_type(name);
  }
  return line;
}

Declarations declarations_of(Context& context, const std::vector<Name>& names) {
  Declarations declarations;
  for (const Name& name : names) {
    if (name.shape.empty()) {
      declarations[name.name] = {name.type};
    } else {
      parse_declaration(context, {"--type", name.name + "=" + spell_type(name)}, declarations);
    }
  }
  return declarations;
}

bool satisfies(const Valuation& scalars, const Options& options) {
  return std::ranges::all_of(options.assumptions, [&](Expr assumption) {
    const Outcome outcome = evaluate(assumption, scalars);
    return outcome.value && is_true(*outcome.value);
  });
}

}  // namespace tc::differential
