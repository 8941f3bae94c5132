#include <tc/ir/text/log/heads.h>

#include <algorithm>

#include <tc/ir/support/lines.h>
#include <tc/ir/text/loop_kinds.h>
#include <tc/ir/text/type_names.h>
#include <tc/ir/type.h>

namespace tc::text {
namespace {

/// A dump that follows prose begins within this many characters, which keeps the search linear.
constexpr std::size_t kLongestIntroduction = 2000;

// Each `take` removes something from the front of `rest`, and the blanks after it.

std::string_view take_word(std::string_view& rest) {
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_part));
  rest = without_indent(rest.substr(word.size()));
  return word;
}

/// A function's name may hold `::`.
bool take_name(std::string_view& rest) {
  while (!take_word(rest).empty()) {
    if (!rest.starts_with("::")) return true;
    rest.remove_prefix(2);
  }
  return false;
}

/// From a bracket through its partner, or else to the end. False if there is no bracket.
bool take_brackets(std::string_view& rest, char opening, char closing) {
  if (!rest.starts_with(opening)) return false;
  std::size_t at = 0;
  for (int depth = 0; at < rest.size() && (at == 0 || depth > 0); ++at) {
    if (rest[at] == opening) ++depth;
    if (rest[at] == closing) --depth;
  }
  rest = without_indent(rest.substr(at));
  return true;
}

bool starts_loop_header(std::string_view rest) {
  if (!rest.starts_with('(')) return false;
  rest = without_indent(rest.substr(1));
  return take_word(rest).empty() ? rest.empty() : rest.empty() || rest.starts_with(',');
}

/// `rest` begins with the parentheses of a header. Without a brace after them, prose is the likelier reading, unless
/// the line ends there and `is_expected`.
bool completes_header(std::string_view rest, std::string_view next, bool is_expected) {
  if (!take_brackets(rest, '(', ')')) return false;
  return rest.starts_with('{') || (rest.empty() && (is_expected || next.starts_with('{')));
}

bool is_compound(std::string_view rest, std::string_view next, bool is_introduced) {
  std::string_view word = take_word(rest);
  if (word == "function") {
    return take_name(rest) && completes_header(rest, next, is_introduced || rest.starts_with("(_") || is_call(next));
  }
  if (word == "Module") return take_name(rest) && rest.starts_with('{');
  if (word == "Expr") return take_word(rest).find_first_of("0123456789") == 0 && rest.starts_with('{');
  if (word == "ScheduleBlock" || word == "Schedule") return completes_header(rest, next, is_introduced);
  if (!word.empty() && loop_kind_named(word)) {
    take_brackets(rest, '[', ']');
    word = take_word(rest);
    is_introduced = true;
  }
  return (word == "for" || word == "poly_for") && starts_loop_header(rest) &&
         completes_header(rest, next, is_introduced);
}

bool assigns(std::string_view rest) {
  if (rest.starts_with("<<") || rest.starts_with(">>")) {
    rest.remove_prefix(2);
  } else if (rest.find_first_of("+-*/%&|^") == 0) {
    rest.remove_prefix(1);
  }
  return rest.starts_with('=') && !rest.starts_with("==");
}

/// What follows the first word of a type, such as `<4>* p = q`, `long n = 1` or `tile[32]`.
bool completes_declaration(std::string_view rest, bool needs_value) {
  take_brackets(rest, '<', '>');
  rest.remove_prefix(std::min(rest.find_first_not_of("* "), rest.size()));
  std::string_view name = take_word(rest);
  while (is_scalar_type_word(name)) name = take_word(rest);
  return !name.empty() && (assigns(rest) || rest.starts_with('[') || (!needs_value && (rest.empty() || rest == ";")));
}

bool is_simple(std::string_view rest) {
  std::string_view word = take_word(rest);
  if (word == "assume" || word == "__builtin_assume") return rest.starts_with('(');
  if (word == "shared" || word == "const") word = take_word(rest);
  if ((is_base_type(word) || scalar_type_spelled(word)) && completes_declaration(rest, !type_named(word))) return true;
  return !word.empty() && take_brackets(rest, '[', ']') && assigns(rest);
}

std::optional<HeadKind> head_at(std::string_view rest, std::string_view next, bool is_introduced) {
  if (is_compound(rest, next, is_introduced)) return HeadKind::Compound;
  if (rest.starts_with('{')) {
    const std::string_view first = without_indent(rest.substr(1));
    if (first.empty())
      return is_introduced || is_certainly_ir(next, "{") || next == "{" ? std::optional(HeadKind::Block) : std::nullopt;
    return is_simple(first) || is_compound(first, next, false) ? std::optional(HeadKind::Block) : std::nullopt;
  }
  std::string_view condition = rest;
  if (take_word(condition) == "if" && completes_header(condition, next, is_introduced)) return HeadKind::Branch;
  return is_introduced && is_simple(rest) ? std::optional(HeadKind::Simple) : std::nullopt;
}

}  // namespace

std::optional<Head> find_head(std::string_view line, std::string_view next) {
  next = code_of(next);
  bool is_introduced = true;
  for (std::size_t at = 0; at < std::min(line.size(), kLongestIntroduction); ++at) {
    const char c = line[at];
    if (c == ' ' || c == '\t') continue;
    // A message may run into the dump without a blank.
    const bool starts_word = at == 0 || !is_word_part(line[at - 1]) || line[at - 1] == '.';
    if (c == '{' || (is_word_part(c) && starts_word) || line.substr(at).starts_with("function ")) {
      if (const auto kind = head_at(code_of(line.substr(at)), next, is_introduced))
        return Head{*kind, at, is_introduced};
    }
    is_introduced = c == ':' && (at == 0 || line[at - 1] != ':');
  }
  return std::nullopt;
}

bool is_certainly_ir(std::string_view line, std::string_view next) {
  line = code_of(line);
  return is_compound(line, code_of(next), false) || (is_simple(line) && !line.ends_with(';')) || is_annotation(line) ||
         line.find("= axis.bind(") != kNone;
}

bool is_simple_statement(std::string_view line) { return is_simple(code_of(line)); }

bool is_c_header(std::string_view line) {
  line = code_of(line);
  if (line.ends_with('{')) line = code_of(line.substr(0, line.size() - 1));
  if (line.starts_with("extern \"C\"") || line.starts_with("namespace ")) return true;
  if (!line.ends_with(')')) return false;
  const std::size_t open = line.find('(');
  // The parameters of a function may wrap.
  if (open == kNone) return line.find_first_of("*&") != kNone || is_scalar_type_word(take_word(line));
  const std::string_view first = take_word(line);
  return first == "while" || (first == "for" && line.find(';') != kNone) || first.starts_with("__") ||
         first == "void" || first == "static" || first == "inline" || is_scalar_type_word(first);
}

bool is_other_language(std::string_view line) {
  line = code_of(line);
  if (line.ends_with(';') || line.starts_with("(%") || line.find("\"pd_op.") != kNone ||
      line.find_first_of("\"'#") == 0) {
    return true;
  }
  return !take_word(line).empty() && line.starts_with(": ");
}

bool is_call(std::string_view line) {
  line = code_of(line);
  const std::size_t open = line.find('(');
  return open != kNone && open > 0 && is_word_part(line[open - 1]) && take_name(line) && line.starts_with('(');
}

bool resembles_code(std::string_view line) {
  line = code_of(line);
  if (!take_name(line)) return line.find_first_of("(){}") == 0;
  if (line.find(": ") != kNone || line.ends_with(':')) return false;
  if (line.find_first_of("+-*/%<>") == 0) return true;
  take_word(line);
  return line.find_first_of("=[(") == 0;
}

bool is_annotation(std::string_view line) {
  line = without_indent(line);
  return line.starts_with("attrs(") || line.starts_with("read_buffers(") || line.starts_with("write_buffers(");
}

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

std::string_view code_of(std::string_view line) {
  line = without_indent(line.substr(0, line.find("//")));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

}  // namespace tc::text
