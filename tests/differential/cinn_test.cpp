// CINN must compute the same from a portable result as from its input, and have all that the result uses.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/rules/builtin.h>
#include <tc/tests/differential/check.h>
#include <tc/tests/differential/inputs.h>

namespace tc::differential {
namespace {

bool is_bit_function(Op op) { return op == Op::BitNot || (op >= Op::BitAnd && op <= Op::Shr); }

/// What CINN computes for `root`, in this project's meaning: operators promote to int32, and `mod` truncates.
Expr as_cinn_computes(Context& context, Expr root) {
  return Rebuilder([&](Expr e, Operands given) {
    const Op op = e.op();
    std::vector<Expr> operands(given.begin(), given.end());
    for (std::size_t i = 0; i < operands.size() && op > Op::Cast; ++i) {
      Expr& operand = operands[i];
      if (op == Op::FloorDiv || op == Op::FloorMod) {
        operand = converted(context, operand, e[i].type());
      } else if (op == Op::Call || is_bit_function(op)) {
        operand = converted(context, operand, operand_type(e));
      } else if (is_integer(operand.type()) && bit_width(operand.type()) < 32) {
        operand = context.cast(Type::Int32, operand);
      }
    }
    if (op == Op::Call && e.function() == Function::Mod && is_integer(e.type()))
      return context.binary(Op::Mod, operands[0], operands[1]);
    return context.with_operands(e, operands);
  })(root);
}

/// The kinds of thing in `program` that some back end of CINN lacks or misreads.
std::set<std::string> gaps_in(const Program& program) {
  std::set<std::string> gaps;
  for (const Expr e : parts_of(exprs_in(program.stmts))) {
    const Type type = e.type();
    const bool is_lacking =
        e.op() == Op::Shl || e.op() == Op::Shr ? type != Type::Int32 : is_unsigned(type) && type != Type::UInt8;
    if (is_bit_function(e.op()) && is_lacking)
      gaps.insert(join({std::string(op_info(e.op()).call_name), " of ", std::string(type_name(type))}));
    if (e.op() == Op::Call && e.function() == Function::Mod) gaps.insert("mod");
  }
  for (const Stmt& outer : program.stmts) {
    walk(outer, [&](const Stmt& stmt) {
      if (stmt.as<For>() != nullptr && constant_in(stmt.as<For>()->begin) != 0) gaps.insert("a loop's start");
    });
  }
  return gaps;
}

/// An expression becomes a store to `result`, whose type holds what an operator on narrow integers may give.
Case as_program(Case subject) {
  Context context;
  const Type type = parse_expr(context, {"input", subject.text}, declarations_of(context, subject.declared)).type();
  const Name result{"result", is_integer(type) && bit_width(type) < 32 ? Type::Int32 : type, {"1"}};
  subject.text = "result[0] = " + subject.text;
  subject.inputs.push_back(result);
  subject.declared.push_back(result);
  return subject;
}

class CinnCheck {
 public:
  CinnCheck(Optimizer& optimizer, Trial trial, bool portable) : trial_(std::move(trial)) {
    Declarations names = declarations_of(context_, subject().declared);
    const Program input = parse_program(context_, {"input", subject().text}, names);
    names.merge(free_names(input));
    options_ = options_for(context_, trial_, names);
    options_.portable = portable;
    output_ = to_string(optimizer.optimize(context_, input, options_));
  }

  std::string new_gap() {
    const std::set<std::string> old = gaps_in(read(subject().text));
    for (const std::string& gap : gaps_in(read(output_))) {
      if (!old.contains(gap)) return report("the result gains " + gap);
    }
    return "";
  }

  std::string new_value() {
    const std::optional<Kernel> input = kernel_of(subject().text);
    const std::optional<Kernel> output = kernel_of(output_);
    for (int number = 0; number < 12 && input && output; ++number) {
      const Point start = draw_point(subject(), trial_.seed, number);
      Options granted = options_;
      for (Expr& assumption : granted.assumptions) assumption = as_cinn_computes(context_, assumption);
      const std::string wanted = satisfies(start.scalars(), granted) ? run(*input, start, kMostSteps) : "";
      if (!wanted.empty() && run(*output, start, 100 * kMostSteps) != wanted)
        return report("they differ on\n" + describe(start));
    }
    return "";
  }

 private:
  static constexpr std::uint64_t kMostSteps = 5000;

  const Case& subject() const { return trial_.subject; }
  Program read(const std::string& text) {
    return parse_program(context_, {"program", text}, declarations_of(context_, subject().inputs));
  }

  std::optional<Kernel> kernel_of(const std::string& text) {
    Program program = read(text);
    edit_all(program.stmts, [&](Stmt& stmt) { edit_exprs(stmt, [&](Expr& e) { e = as_cinn_computes(context_, e); }); });
    std::vector<Kernel> kernels =
        make_kernels(context_, program, {declarations_of(context_, subject().inputs), options_.grid, options_.block})
            .kernels;
    return kernels.empty() ? std::nullopt : std::optional(std::move(kernels.front()));
  }

  /// The memory afterwards, or nothing where the run is undefined or too long.
  static std::string run(const Kernel& kernel, Point point, std::uint64_t most_steps) {
    try {
      interpret(kernel, point.arguments_for(kernel), most_steps);
    } catch (const UndefinedBehavior&) {
      return "";
    } catch (const TooManySteps&) {
      return "";
    }
    return describe(point);
  }

  std::string report(const std::string& what) const {
    return join(
        {"seed ", std::to_string(trial_.seed), ": ", command_line(trial_), "\n", subject().text, "\n", output_, what});
  }

  Trial trial_;
  Context context_;
  Options options_;
  std::string output_;
};

Case expression(Choices& choices) { return as_program(generate_expression(choices)); }

/// Sums, products and comparisons of 8- and 16-bit integers, which are rare among the other cases.
std::string narrow_term(Choices& choices, const std::string& type, int depth) {
  const auto inner = [&] { return narrow_term(choices, type, depth - 1); };
  const std::size_t kind = choices.below(depth == 0 ? 2 : 10);
  if (kind == 0) return choices.one_of({"a[0]", "a[1]"});
  if (kind == 1) return join({"(", type, "_t)", choices.one_of({"0", "1", "3", "8", "100", "127"})});
  if (kind < 6)
    return join({"(", inner(), choices.one_of({" + ", " - ", " + ", " * ", " / ", " % ", " & "}), inner(), ")"});
  if (kind == 6)
    return join({choices.one_of({"min(", "max(", "floordiv(", "floormod(", "mod("}), inner(), ", ", inner(), ")"});
  if (kind == 7) return join({type, "(", inner(), ")"});
  if (kind == 8)
    return join({type, "(int32(", inner(), choices.one_of({") + ", ") * ", ") / "}), "int32(", inner(), "))"});
  return join(
      {"select(", inner(), choices.one_of({" < ", " == ", " >= "}), inner(), ", ", inner(), ", ", inner(), ")"});
}

Case narrow_expression(Choices& choices) {
  constexpr std::array kTypes = {Type::Int8, Type::UInt8, Type::Int16, Type::UInt16};
  const Type type = kTypes.at(choices.below(kTypes.size()));
  const std::vector<Name> names = {{"a", type, {"2"}}};
  return as_program({narrow_term(choices, std::string(type_name(type)), 3), names, names});
}

using Question = std::string (CinnCheck::*)();

std::string first_failure(Case (*generate)(Choices&), std::uint64_t seeds, bool portable,
                          std::initializer_list<Question> questions) {
  Optimizer optimizer(builtin_rules());
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    Choices choices(seed);
    Trial trial{generate(choices), seed};
    // A portable result is refused where it would repeat an unknown call.
    if (trial.subject.text.find("unknown") != std::string::npos) continue;
    CinnCheck check(optimizer, std::move(trial), portable);
    for (const Question question : questions) {
      if (std::string failure = (check.*question)(); !failure.empty()) return failure;
    }
  }
  return "";
}

constexpr Question kGap = &CinnCheck::new_gap;
constexpr Question kValue = &CinnCheck::new_value;

TEST(ByCinnsMeaning, ExpressionsStayTheSame) {
  EXPECT_EQ(first_failure(expression, seeds_to_try(1500), true, {kGap, kValue}), "");
}
TEST(ByCinnsMeaning, NarrowIntegersStayTheSame) {
  EXPECT_EQ(first_failure(narrow_expression, seeds_to_try(1500), true, {kGap, kValue}), "");
}
TEST(ByCinnsMeaning, ProgramsStayTheSame) {
  EXPECT_EQ(first_failure(generate_program, seeds_to_try(500), true, {kGap, kValue}), "");
}

TEST(ByCinnsMeaning, WithoutTheOptionTheyDoNot) {
  EXPECT_NE(first_failure(narrow_expression, 1500, false, {kValue}), "");
  EXPECT_NE(first_failure(generate_program, 500, false, {kGap}), "");
}

}  // namespace
}  // namespace tc::differential
