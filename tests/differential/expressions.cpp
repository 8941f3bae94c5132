#include <tc/tests/differential/expressions.h>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace tc::differential {
namespace {

std::vector<Name> of_type(const std::vector<Name>& names, Type type) {
  std::vector<Name> found;
  std::ranges::copy_if(names, std::back_inserter(found), [&](const Name& name) { return name.type == type; });
  return found;
}

std::string cast(Type type, const std::string& text) { return fmt::format("{}({})", type_name(type), text); }

/// A call is not repeated, since the place of the repeat may be one where calls would race.
std::string remember(std::vector<std::string>& earlier, std::string text) {
  constexpr std::size_t kLongest = 80;
  if (text.size() < kLongest && text.find("unknown") == std::string::npos) earlier.push_back(text);
  return text;
}

}  // namespace

Type ExpressionWriter::any_type() { return static_cast<Type>(choices_.below(static_cast<std::size_t>(Type::Unknown))); }

std::string ExpressionWriter::variable(Type type) { return choices_.recent(of_type(visible_.scalars, type)).name; }

std::string ExpressionWriter::index_variable() { return variable(choices_.one_in(3) ? Type::Int64 : Type::Int32); }

std::string ExpressionWriter::constant() {
  if (choices_.one_in(24)) {
    return choices_.one_of({"2147483647", "-2147483647", "(int32_t)-2147483648", "1073741824", "65536", "255",
                            "9223372036854775807ll", "-9223372036854775807ll", "4294967296ll", "1073741824ll"});
  }
  return choices_.one_of({"1", "2", "4", "0", "3", "8", "-1", "2", "4", "-2", "6", "16", "-4", "4ll", "2ll", "7"});
}

std::string ExpressionWriter::relation() { return choices_.one_of({" < ", " <= ", " == ", " != ", " > ", " >= "}); }

std::string ExpressionWriter::index(int depth) {
  return choices_.part([&] {
    if (choices_.one_in(3) && !visible_.terms.empty()) return choices_.recent(visible_.terms);
    return remember(visible_.terms, new_index(depth));
  });
}

std::string ExpressionWriter::division(const std::string& a, const std::string& b) {
  const std::size_t kind = choices_.below(6);
  if (kind < 4) return join({"(", a, kind % 2 == 0 ? " / " : " % ", b, ")"});
  return join({kind == 4 ? "floordiv(" : "floormod(", a, ", ", b, ")"});
}

std::string ExpressionWriter::new_index(int depth) {
  const auto inner = [&] { return index(depth - 1); };
  const auto factor = [&] { return choices_.one_in(4) ? index(0) : constant(); };
  const auto one_of = [&](std::initializer_list<const char*> texts) { return choices_.one_of(texts); };
  // clang-format off
  switch (choices_.below(depth <= 0 ? 5 : 24)) {
    case 0: case 1: case 2: return index_variable();
    case 3: return constant();
    case 4: case 5: return load(choices_.one_in(4) ? Type::Int64 : Type::Int32, depth);
    case 6: case 7: case 8: return join({"(", inner(), one_of({" + ", " - "}), inner(), ")"});
    case 9: return join({"(", inner(), " * ", factor(), ")"});
    case 10: case 11: return join({one_of({"min(", "max("}), inner(), ", ", inner(), ")"});
    case 12: case 13: return join({"select(", condition(depth - 1), ", ", inner(), ", ", inner(), ")"});
    case 14: return join({"(", inner(), one_of({" >> ", " << "}), one_of({"1", "2", "0", "4", "31", "3ll"}), ")"});
    case 15: return join({"(", inner(), one_of({" & ", " | ", " ^ ", " & ", " >> ", " << "}), factor(), ")"});
    case 16: return join({one_of({"int64(", "int32(", "-(", "abs(", "~("}), inner(), ")"});
    case 17: return visible_.allows_calls ? call(depth - 1) : cast(Type::Int32, typed(any_type(), depth - 1));
    default: return index_idiom(depth);
  }
  // clang-format on
}

/// The shapes that splitting and fusing loops leave behind.
std::string ExpressionWriter::index_idiom(int depth) {
  const std::size_t kind = choices_.below(9);
  const std::string a = index(depth - 1);
  const std::string c = kind == 8 || choices_.one_in(5)
                            ? index(0)
                            : choices_.one_of({"2", "4", "8", "3", "S0", "S1", "4ll", "16", "6", "-2", "-1", "1"});
  // clang-format off
  switch (kind) {
    case 0: case 1: case 2: return division(a, c);
    case 3: case 4: return division(join({"(", a, " * ", c, " + ", index(depth - 1), ")"}), c);
    case 5: return join({"(", division(a, c), " * ", c, " + ", division(a, c), ")"});
    case 6: {
      const std::string first = division(a, join({"(", c, " * ", choices_.one_of({"2", "4", "S1", "1"}), ")"}));
      return division(first, c);
    }
    case 7: return join({"min(max(", a, ", ", constant(), "), ", c, ")"});
    default:
      return join({"select(", c, choices_.one_of({" != 0, ", " > 0, "}), division(a, c), ", ", index(depth - 1), ")"});
  }
  // clang-format on
}

std::string ExpressionWriter::call(int depth) {
  return join({choices_.one_of({"unknown_int32(", "unknown_int64(", "unknown_other_int32("}), index(depth),
               choices_.one_in(3) ? ", " + index(0) : "", ")"});
}

std::string ExpressionWriter::condition(int depth) {
  return choices_.part([&] {
    if (choices_.one_in(3) && !visible_.conditions.empty()) return choices_.recent(visible_.conditions);
    return remember(visible_.conditions, new_condition(depth));
  });
}

std::string ExpressionWriter::new_condition(int depth) {
  const std::size_t kind = choices_.below(depth <= 0 ? 4 : 11);
  if (kind < 2) return join({"(", index(depth), relation(), constant(), ")"});
  if (kind == 2) return join({"(", load(Type::Int32, 0), relation(), constant(), ")"});
  if (kind < 5) return join({"(", index(depth), relation(), index(depth), ")"});
  if (kind < 7) return join({"(", condition(depth - 1), choices_.one_of({" and ", " or "}), condition(depth - 1), ")"});
  if (kind == 7) return join({"(!", choices_.one_in(3) ? typed_leaf(Type::Bool) : condition(depth - 1), ")"});
  if (kind == 8) {
    const std::string c = index(0);
    const std::string guard = choices_.one_of({" != 0 and ", " == 0 or ", " > 0 and "});
    return join({"(", c, guard, division(index(depth - 1), c), relation(), index(0), ")"});
  }
  const Type type = any_type();
  if (is_float(type) && choices_.one_in(4)) {
    return join({choices_.one_of({"isnan(", "isinf(", "isfinite("}), typed(type, depth - 1), ")"});
  }
  return join({"(", typed(type, depth - 1), relation(), typed(type, depth - 1), ")"});
}

std::string ExpressionWriter::typed(Type type, int depth) {
  return type == Type::Bool ? condition(depth) : choices_.part([&] { return new_typed(type, depth); });
}

std::string ExpressionWriter::typed_leaf(Type type) {
  const std::size_t kind = choices_.below(4);
  if (kind == 0) return variable(type);
  if (kind < 3) return load(type, 1);
  if (!is_float(type)) return cast(type, constant());
  const std::string number = choices_.one_of({"0.0f", "1.0f", "-0.0f", "0.5f", "-1.0f", "2.0f", "0.1f", "nan", "inf"});
  return type == Type::Float32 ? number : cast(type, number);
}

std::string ExpressionWriter::new_typed(Type type, int depth) {
  const auto inner = [&] { return typed(type, depth - 1); };
  const std::size_t kind = choices_.below(depth <= 0 ? 1 : 14);
  if (kind < 3) return typed_leaf(type);
  if (kind < 6) return join({"(", inner(), choices_.one_of({" + ", " - ", " * ", " / "}), inner(), ")"});
  if (kind == 6) return join({choices_.one_of({"min(", "max("}), inner(), ", ", inner(), ")"});
  if (kind == 7) return cast(type, typed(any_type(), depth - 1));
  if (kind == 8) return cast(type, index(depth - 1));
  if (kind == 9) return math(type, depth);
  if (kind == 10) return join({"select(", condition(depth - 1), ", ", inner(), ", ", inner(), ")"});
  if (kind == 11 && !visible_.is_dump) {
    const std::string op = choices_.one_of({" + ", " - ", " * ", " < "});
    return cast(type, join({inner(), op, typed(any_type(), depth - 1)}));
  }
  const std::array arms = {inner(), inner()};
  const std::size_t first = choices_.below(2);
  return join({"select(", arms[0], relation(), arms[1], ", ", arms[first], ", ", arms[1 - first], ")"});
}

/// Only the exact functions: the others may differ between executors.
std::string ExpressionWriter::math(Type type, int depth) {
  const auto inner = [&] { return typed(type, depth - 1); };
  const auto one_of = [&](std::initializer_list<const char*> texts) { return choices_.one_of(texts); };
  const std::size_t kind = choices_.below(4);
  if (is_float(type)) {
    if (kind < 2)
      return join({one_of({"-(", "abs(", "sqrt(", "floor(", "ceil(", "round(", "rint(", "trunc("}), inner(), ")"});
    if (kind == 2) return join({one_of({"remainder(", "mod("}), inner(), ", ", inner(), ")"});
    return join({"fma(", inner(), ", ", inner(), ", ", inner(), ")"});
  }
  if (kind == 0) return join({one_of({"-(", "~(", "abs(", "clz(", "ctz(", "popc("}), inner(), ")"});
  if (kind == 1) {
    return join({one_of({"floordiv(", "floormod(", "mod(", "logical_right_shift("}), inner(), ", ", inner(), ")"});
  }
  return join({"(", inner(), one_of({" % ", " & ", " | ", " ^ ", " >> ", " << "}), inner(), ")"});
}

std::string ExpressionWriter::subscript(const std::string& extent, int depth) {
  const std::size_t kind = choices_.below(depth <= 0 ? 4 : 7);
  if (kind >= 2) {
    std::vector<Digit> fitting;
    const auto is_digit = [](const std::string& text) { return text.size() == 1; };
    std::ranges::copy_if(visible_.digits, std::back_inserter(fitting), [&](const Digit& digit) {
      return digit.extent == extent || (is_digit(digit.extent) && is_digit(extent) && digit.extent < extent);
    });
    if (kind < 5 && !fitting.empty()) return choices_.recent(fitting).text;
  }
  if (kind < 4) return kind == 1 && extent != "1" && extent[0] != 'S' ? "1" : "0";
  if (kind < 6) return join({"floormod(", index(depth - 1), ", ", extent, ")"});
  return join({"min(max(", index(depth - 1), ", 0), ", extent, " - 1)"});
}

std::string ExpressionWriter::cell(const Name& buffer, int depth) {
  std::string text = buffer.name;
  for (std::size_t i = 0; i < buffer.shape.size(); ++i)
    text += (i == 0 ? "[" : ", ") + subscript(buffer.shape[i], depth);
  return text + "]";
}

std::string ExpressionWriter::load(Type type, int depth) {
  const std::vector<Name> buffers = of_type(visible_.buffers, type);
  if (buffers.empty()) return variable(type);
  const Name buffer = choices_.recent(buffers);
  const auto read = [&](const std::string& place) {
    return visible_.is_dump && type == Type::Int64 ? cast(type, place) : place;
  };
  if (depth <= 0 || buffer.shape.size() != 1 || !choices_.one_in(3)) return read(cell(buffer, depth));
  const std::string at = choices_.one_in(2) ? index(depth - 1) : join({"(", index_variable(), " - 1)"});
  return fmt::format("select({0} >= 0 and {0} < {1}, {2}, {3})", at, buffer.shape[0],
                     read(join({buffer.name, "[", at, "]"})), cast(type, "0"));
}

Case generate_expression(Choices& choices) {
  Visible visible;
  ExpressionWriter writer(choices, visible);
  Case made;
  if (choices.one_in(3)) made.assumption = writer.condition(1);
  const std::size_t kind = choices.below(8);
  if (kind < 4) {
    made.text = writer.index(3);
  } else if (kind < 6) {
    made.text = writer.condition(2);
  } else {
    made.text = writer.typed(kind == 6 ? Type::Float32 : writer.any_type(), 3);
  }
  std::ranges::copy_if(visible.scalars, std::back_inserter(made.inputs), [&](const Name& scalar) {
    return mentions(made.text, scalar.name) || mentions(made.assumption, scalar.name);
  });
  made.declared = made.inputs;
  return made;
}

}  // namespace tc::differential
