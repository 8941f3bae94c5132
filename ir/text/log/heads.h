#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// Tells the lines of a log that begin a statement from those that only resemble one.
namespace tc::text {

inline constexpr std::size_t kNone = std::string_view::npos;

enum class HeadKind : std::uint8_t {
  /// A function, a loop, a schedule block or a wrapper, which no other language spells this way.
  Compound,
  /// `if (c)`, which C has too.
  Branch,
  /// `{`.
  Block,
  /// A store, a declaration or an assumption.
  Simple,
};

struct Head {
  HeadKind kind = HeadKind::Block;
  std::size_t position = 0;
  /// It begins the line or follows a colon, as a dump does that someone meant to print.
  bool is_introduced = false;
};

/// The first head in `line`. `next` is the following line that is not blank, unless that begins another message.
std::optional<Head> find_head(std::string_view line, std::string_view next);

/// Whether `line` begins with what can only be IR.
bool is_certainly_ir(std::string_view line, std::string_view next);

/// Whether `line` begins with a store, a declaration or an assumption. With a `;`, it may be C as well.
bool is_simple_statement(std::string_view line);

/// Whether `line` introduces the body of a function or a loop of C.
bool is_c_header(std::string_view line);

/// Whether `line` is from C, JSON, a protocol buffer or Paddle's graph IR.
bool is_other_language(std::string_view line);

/// Whether `line` begins like `name(`.
bool is_call(std::string_view line);

/// Whether `line` could be a mistyped statement.
bool resembles_code(std::string_view line);

/// Whether `line` is the part of a schedule block that is kept as written, and may hold anything.
bool is_annotation(std::string_view line);

std::string_view without_indent(std::string_view line);

/// `line` up to its comment, without blanks at either end.
std::string_view code_of(std::string_view line);

}  // namespace tc::text
