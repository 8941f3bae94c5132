#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <variant>
#include <vector>

#include <tc/ir/eval/arguments.h>

// Calls compiled code on memory that belongs to the caller.
namespace tc {

/// An array in this process's memory.
struct BorrowedArray {
  std::byte* data = nullptr;
  Type element = Type::Float32;
  std::vector<std::int64_t> shape;
  /// In elements.
  std::vector<std::int64_t> strides;
  bool writable = false;
};

/// An array for a buffer; for a scalar, a value that converts to its type, or nothing if it follows from the shapes.
using BorrowedArgument = std::variant<std::monostate, Value, BorrowedArray>;

/// What a kernel was optimized under, besides its own text.
struct CallFacts {
  std::vector<Expr> assumptions;
  bool no_alias = false;
};

/// Arguments that have been checked against a kernel, in the form that its compiled code takes.
class BorrowedCall {
 public:
  /// `arguments` has a place for each parameter. Throws Error unless each array has the right type and shape, is dense,
  /// aligned, writable if it is written, and apart from those it may not overlap, and the assumptions hold: those of
  /// `facts`, and those at the top of `kernel`.
  BorrowedCall(const Kernel& kernel, const CallFacts& facts, std::span<const BorrowedArgument> arguments);
  /// For arguments that have passed `check_arguments`.
  explicit BorrowedCall(std::span<Argument> arguments);
  BorrowedCall(const BorrowedCall&) = delete;
  BorrowedCall& operator=(const BorrowedCall&) = delete;

  void* const* addresses() const { return addresses_.data(); }

 private:
  std::byte* place_for(Value scalar);

  std::deque<std::uint64_t> scalars_;
  std::vector<void*> addresses_;
};

}  // namespace tc
