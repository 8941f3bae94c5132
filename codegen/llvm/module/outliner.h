#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstddef>
#include <vector>

namespace tc::llvm_module {

/// Cuts a function with very many branches into functions with few. LLVM's passes take time quadratic in the branches
/// of one function, as each asks what all those before it imply.
///
/// While code is emitted, each stretch with one way in, one way out and enough branches is marked as a piece, and its
/// branches no longer count for what is around it. If the function ends up long, each piece becomes a call. So 4,800
/// `if`s in a row become 100 functions with 48 each.
class Outliner {
 public:
  /// A point in the code that has been emitted.
  struct Place {
    llvm::BasicBlock* block = nullptr;
    /// Null at the start of the block.
    llvm::Instruction* after = nullptr;
    std::size_t branches = 0;
  };

  explicit Outliner(llvm::IRBuilder<>& builder) : b_(builder) {}

  /// Call it for each loop, `if` and lazy operation.
  void count_branch() { ++branches_; }

  Place here() const;

  /// Makes a piece of the code from `start` to here if that has enough branches, and says whether it did. Control must
  /// enter that code only at its start, and leave it only here. Pieces may nest.
  bool end_piece(const Place& start);

  /// Call it once the function is complete. Unless `may_outline`, the pieces stay where they are.
  void finish(bool may_outline);

 private:
  /// Placeholders, which stay put as blocks are split around them.
  struct Piece {
    llvm::Instruction* start;
    llvm::Instruction* end;
  };

  static void outline(const Piece& piece);

  llvm::IRBuilder<>& b_;
  /// Those outside any piece.
  std::size_t branches_ = 0;
  /// Inner ones first.
  std::vector<Piece> pieces_;
};

}  // namespace tc::llvm_module
