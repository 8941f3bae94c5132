#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <tc/ir/value.h>

namespace tc::differential {

struct Variable {
  std::string name;
  Type type;
};

/// The free variables of generated expressions, and the scalar parameters of generated functions.
std::vector<Variable> free_variables();

/// Mostly small; otherwise at or near the limits of the type, NaN, an infinity or -0.0.
Value draw_value(Type type, std::mt19937_64& random);

/// Turns a list of choices into IR text. A 0, and a missing choice, picks the simplest form, so shrinking the list
/// shrinks the text.
class Generator {
 public:
  explicit Generator(std::vector<std::uint8_t> choices);

  std::string expression();
  std::string function();

 private:
  std::size_t choose(std::size_t count);
  std::string one_of(std::initializer_list<const char*> texts);
  std::string variable(Type type);
  std::string constant();
  std::string index(int depth);
  std::string new_index(int depth);
  std::string condition(int depth);
  std::string typed(Type type, int depth);
  std::string cell(const std::string& buffer);
  std::string declare(Type type);
  std::string block(int depth);
  std::string statement(int depth);

  std::vector<std::uint8_t> choices_;
  std::size_t next_ = 0;
  std::vector<Variable> variables_;
  /// Terms to use again: rules fire on what is shared.
  std::vector<std::string> indices_;
  bool has_buffers_ = false;
};

}  // namespace tc::differential
