#pragma once

#include <string>
#include <vector>

#include <tc/tests/differential/case.h>

namespace tc::differential {

/// A term that lies in `0 <= text < extent`.
struct Digit {
  std::string text;
  std::string extent;
};

/// What an expression may mention at some place. A name's last entry hides its earlier ones.
struct Visible {
  std::vector<Name> scalars = scalar_inputs();
  std::vector<Name> buffers;
  std::vector<Digit> digits;
  /// Integer terms and conditions to use again: rules fire on what is shared, and facts tell on what is repeated.
  std::vector<std::string> terms;
  std::vector<std::string> conditions;
  bool allows_calls = false;
  /// Loads of unknown type may meet only their own type, as CINN requires.
  bool is_dump = false;
};

/// Writes expressions that are well typed, and defined on most small inputs.
class ExpressionWriter {
 public:
  ExpressionWriter(Choices& choices, Visible& visible) : choices_(choices), visible_(visible) {}

  /// An int32 or an int64.
  std::string index(int depth);
  std::string condition(int depth);
  std::string typed(Type type, int depth);
  std::string variable(Type type);
  std::string index_variable();
  std::string constant();
  std::string call(int depth);
  /// A cell that is inside `buffer`, if that has any.
  std::string cell(const Name& buffer, int depth);
  Type any_type();

 private:
  std::string new_index(int depth);
  std::string division(const std::string& a, const std::string& b);
  std::string index_idiom(int depth);
  std::string new_condition(int depth);
  std::string relation();
  std::string new_typed(Type type, int depth);
  std::string typed_leaf(Type type);
  std::string math(Type type, int depth);
  std::string subscript(const std::string& extent, int depth);
  std::string load(Type type, int depth);

  Choices& choices_;
  Visible& visible_;
};

}  // namespace tc::differential
