#include <tc/tests/differential/generator.h>

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include <tc/ir/eval/operations.h>

namespace tc::differential {
namespace {

constexpr std::size_t kKnownTypes = static_cast<std::size_t>(Type::Unknown);

/// Braces fix the order in which the parts are made, so that a seed means the same under every compiler.
std::string join(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

}  // namespace

std::vector<Variable> free_variables() {
  std::vector<Variable> all = {{"x", Type::Int32}, {"y", Type::Int32}, {"n", Type::Int64}, {"f", Type::Float32}};
  for (std::size_t i = 0; i < kKnownTypes; ++i) {
    all.push_back({fmt::format("v{}", type_name(static_cast<Type>(i))), static_cast<Type>(i)});
  }
  return all;
}

Value draw_value(Type type, std::mt19937_64& random) {
  const auto below = [&](std::uint64_t count) { return static_cast<std::int64_t>(random() % count); };
  if (type == Type::Bool) return Value::boolean(below(2) == 0);
  const std::int64_t style = below(16);
  const std::int64_t small = style < 11 ? below(12) - 3 : below(200) - 60;
  Value value = Value::integer(Type::Int64, small);
  if (is_float(type) && style % 2 == 0) {
    const std::array special = {0.0, -0.0, std::nan(""), HUGE_VAL, -HUGE_VAL, 0.1, 0.5, 1e-40, 3e38, -65504.0};
    value = Value::real(Type::Float64, special[below(special.size())]);
  } else if (style >= 14) {
    const std::int64_t top = std::numeric_limits<std::int64_t>::max() >> (64 - bit_width(type));
    const std::int64_t near = (style == 14 ? top : top / (1 + below(8))) - below(2);
    value = Value::integer(Type::Int64, below(2) == 0 ? near : -near - 1);
  }
  return convert(value, type).value_or(value);
}

Generator::Generator(std::vector<std::uint8_t> choices) : choices_(std::move(choices)), variables_(free_variables()) {}

std::size_t Generator::choose(std::size_t count) { return next_ < choices_.size() ? choices_[next_++] % count : 0; }

std::string Generator::one_of(std::initializer_list<const char*> texts) { return texts.begin()[choose(texts.size())]; }

std::string Generator::variable(Type type) {
  std::vector<std::string> names;
  for (const Variable& variable : variables_) {
    if (variable.type == type) names.push_back(variable.name);
  }
  return names[names.size() - 1 - choose(names.size())];
}

std::string Generator::constant() {
  if (choose(24) == 23)
    return one_of({"2147483647", "-2147483647", "1073741824", "9223372036854775807ll", "4294967296ll"});
  return one_of({"1", "2", "4", "0", "3", "8", "-1", "2", "4", "-2", "6", "16", "-4", "4ll", "2ll"});
}

std::string Generator::index(int depth) {
  if (choose(4) == 3 && !indices_.empty()) return indices_[choose(indices_.size())];
  std::string text = new_index(depth);
  if (text.size() < 80) indices_.push_back(text);
  return text;
}

std::string Generator::new_index(int depth) {
  const auto inner = [&] { return index(depth - 1); };
  const auto factor = [&] { return choose(4) == 3 ? index(0) : constant(); };
  const auto divide = [&](const std::string& a, const std::string& b) {
    const std::size_t kind = choose(4);
    if (kind < 2) return join({"(", a, kind == 0 ? " / " : " % ", b, ")"});
    return join({kind == 2 ? "floordiv(" : "floormod(", a, ", ", b, ")"});
  };
  const auto with_factor = [&](const auto& make) {
    const std::string term = inner();
    return make(term, factor());
  };
  // clang-format off
  switch (choose(depth <= 0 ? 4 : 20)) {
    case 0: case 1: return variable(choose(4) == 3 ? Type::Int64 : Type::Int32);
    case 2: return constant();
    case 3: return has_buffers_ ? cell("A") : "x";
    case 4: case 5: case 6: return join({"(", inner(), one_of({" + ", " - "}), inner(), ")"});
    case 7: return join({"(", inner(), " * ", factor(), ")"});
    case 8: case 9: return with_factor(divide);
    case 10: case 11: return with_factor([&](const std::string& a, const std::string& c) {
      return divide(join({"(", a, " * ", c, " + ", inner(), ")"}), c);
    });
    case 12: return with_factor([&](const std::string& a, const std::string& c) {
      return join({"(", divide(a, c), " * ", c, " + ", divide(a, c), ")"});
    });
    case 13: case 14: return join({one_of({"min(", "max("}), inner(), ", ", inner(), ")"});
    case 15: return join({"select(", condition(depth - 1), ", ", inner(), ", ", inner(), ")"});
    case 16: return with_factor([&](const std::string& a, const std::string& c) {
      return join({"select(", c, one_of({" != 0, ", " > 0, "}), divide(a, c), ", ", inner(), ")"});
    });
    case 17: return join({"(", inner(), one_of({" >> ", " << ", " & ", " | ", " ^ "}), factor(), ")"});
    case 18: return join({one_of({"int64(", "int32(", "-(", "abs("}), inner(), ")"});
    default: return join({"int32(", typed(static_cast<Type>(choose(kKnownTypes)), depth - 1), ")"});
  }
  // clang-format on
}

std::string Generator::condition(int depth) {
  const auto relation = [&] { return one_of({" < ", " <= ", " == ", " != ", " > ", " >= "}); };
  const std::size_t kind = choose(depth <= 0 ? 3 : 8);
  if (kind < 2) return join({"(", index(depth), relation(), constant(), ")"});
  if (kind < 4) return join({"(", index(depth), relation(), index(depth), ")"});
  if (kind < 6) return join({"(", condition(depth - 1), one_of({" and ", " or "}), condition(depth - 1), ")"});
  if (kind == 6) return join({"(!", choose(3) == 2 ? variable(Type::Bool) : condition(depth - 1), ")"});
  const auto type = static_cast<Type>(1 + choose(kKnownTypes - 1));
  return join({"(", typed(type, depth - 1), relation(), typed(type, depth - 1), ")"});
}

std::string Generator::typed(Type type, int depth) {
  if (type == Type::Bool) return condition(depth);
  const std::string cast = fmt::format("{}(", type_name(type));
  const auto inner = [&] { return typed(type, depth - 1); };
  const std::size_t kind = choose(depth <= 0 ? 3 : 10);
  if (kind == 2 && has_buffers_ && type == Type::Float32) return cell("F");
  if (kind == 0 || kind == 2) return variable(type);
  if (kind == 1)
    return cast + (is_float(type) ? one_of({"0.0f", "1.0f", "-0.0f", "0.5f", "-1.0f", "nan", "inf"}) : constant()) +
           ")";
  if (kind < 6) return join({"(", inner(), one_of({" + ", " - ", " * ", " / "}), inner(), ")"});
  if (kind == 6) return join({one_of({"min(", "max("}), inner(), ", ", inner(), ")"});
  if (kind == 7) return join({cast, typed(static_cast<Type>(choose(kKnownTypes)), depth - 1), ")"});
  if (kind == 8 && !is_float(type)) return join({"(", inner(), one_of({" % ", " & ", " >> ", " << "}), inner(), ")"});
  const std::array arms = {inner(), inner()};
  const std::size_t first = choose(2);
  return join({"select(", arms[0], one_of({" < ", " <= ", " > ", " >= ", " == ", " != "}), arms[1], ", ", arms[first],
               ", ", arms[1 - first], ")"});
}

std::string Generator::cell(const std::string& buffer) {
  const std::string place = variable(Type::Int32);
  const std::size_t kind = choose(4);
  if (kind < 2) return fmt::format("{}[{}]", buffer, kind);
  if (kind == 2) return fmt::format("{}[floormod({}, 8)]", buffer, place);
  return fmt::format("select({1} >= 0 and {1} < 8, {0}[{1}], {0}[0])", buffer, place);
}

std::string Generator::expression() {
  const std::size_t kind = choose(8);
  if (kind < 4) return index(3);
  return kind < 6 ? condition(2) : typed(kind == 6 ? Type::Float32 : static_cast<Type>(choose(kKnownTypes)), 3);
}

// Few names, so that they shadow each other and the parameters.
std::string Generator::declare(Type type) {
  variables_.push_back({type == Type::Int32 ? one_of({"i", "j", "x"}) : one_of({"k", "n"}), type});
  return variables_.back().name;
}

std::string Generator::block(int depth) {
  const std::vector<Variable> outer_variables = variables_;
  const std::vector<std::string> outer_indices = indices_;
  std::string text = "{\n";
  if (choose(3) == 2) {
    const std::string value = index(2);
    const Type type = choose(3) == 2 ? Type::Int64 : Type::Int32;
    text += fmt::format("{0} {1} = {0}({2})\n{{\n", type_name(type), declare(type), value);
  } else {
    text += "{\n";
  }
  for (std::size_t count = 1 + choose(3); count > 0; --count) text += statement(depth) + "\n";
  variables_ = outer_variables;
  indices_ = outer_indices;
  return text + "}\n}";
}

std::string Generator::statement(int depth) {
  const auto place = [&] { return choose(3) == 2 ? "floormod(" + index(1) + ", 8)" : one_of({"0", "1"}); };
  const std::size_t kind = choose(depth <= 0 ? 4 : 11);
  if (kind < 2) return join({"A[", place(), "] = int32(", index(2), ")"});
  if (kind == 2) return join({"L[", place(), "] = int64(", index(2), ")"});
  if (kind == 3) return join({"F[", place(), "] = ", typed(Type::Float32, 2)});
  if (kind == 4) return join({"assume (", variable(Type::Int32), one_of({" >= 0", " < 8", " != 0", " > -2"}), ")"});
  if (kind < 7) {
    return join({"if (", condition(1), ") ", block(depth - 1), choose(2) == 1 ? " else " + block(depth - 1) : ""});
  }
  const std::vector<std::string> outer_indices = indices_;
  std::string text;
  if (kind == 7) {
    const std::string value = index(2);
    text = join(
        {"ScheduleBlock(b) {\n", declare(Type::Int32), " = axis.bind(int32(", value, "))\n", block(depth - 1), "\n}"});
  } else {
    const std::string begin = one_of({"0", "0", "1", "-2"});
    const std::string end = choose(2) == 1 ? "min(int32(" + index(1) + "), 6)" : one_of({"4", "8", "0", "1"});
    text = join({"serial for (", declare(Type::Int32), ", ", begin, ", ", end, ") ", block(depth - 1)});
  }
  variables_.pop_back();
  indices_ = outer_indices;
  return text;
}

std::string Generator::function() {
  has_buffers_ = true;
  std::string header = "function test (int32 A[8], int64 L[8], float32 F[8]";
  for (const Variable& variable : variables_) header += fmt::format(", {} {}", type_name(variable.type), variable.name);
  return header + ") " + block(2) + "\n";
}

}  // namespace tc::differential
