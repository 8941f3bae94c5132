#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tc/ir/expr.h>

namespace tc {

struct Definition;

/// What the caller knows about a name that the text does not declare.
struct Declaration {
  Type type = Type::Int32;
  /// Present for a buffer whose shape is given.
  std::optional<std::vector<Expr>> shape;
  /// For a defined function, its choices of types. See `declare_function`.
  std::vector<std::shared_ptr<const Definition>> definitions = {};
  /// Present for a pure function, whose result has `type`.
  std::optional<std::vector<Type>> parameters = {};
};

using Declarations = std::map<std::string, Declaration, std::less<>>;

}  // namespace tc
