#pragma once

#include <vector>

#include <tc/egraph/extract/choices.h>

namespace tc::egraph {

/// Picks one choice per class, without cycles, for a low total in which a shared class counts once.
class Selection {
 public:
  explicit Selection(Choices& choices) : choices_(choices) {}

  /// Returns false if the root cannot be written. With no `passes` of swaps, shared classes count each time.
  bool select(ClassId root, int passes);

  /// Null if the class cannot be written.
  Choice* pick(ClassId id) { return states_[id].pick; }

  /// The cost of a choice as a tree, which counts shared classes each time.
  std::int64_t tree_cost(const Choice& choice);

  static constexpr std::int64_t kImpossible = std::int64_t{1} << 62;

 private:
  struct State {
    Choice* pick = nullptr;
    std::int64_t tree_cost = kImpossible;
    std::int32_t users = 0;
    std::uint32_t visited_in = 0;
  };

  void pick_cheapest_trees();
  std::int64_t improve(ClassId root, int passes);
  bool improve_class(ClassId id);
  std::int64_t use(const Choice& choice, int change);
  std::int64_t swap_users(const Choice& from, const Choice& to);
  bool reaches(const Choice& choice, ClassId target);

  Choices& choices_;
  /// By class.
  std::vector<State> states_;
  std::vector<Choice*> saved_;
  std::uint32_t searches_ = 0;
};

}  // namespace tc::egraph
