#pragma once

#include <set>
#include <string>

#include <tc/ir/stmt.h>

namespace tc::egraph {

/// The statements that a trace is confined to. They are known by their lines in the input, which passes keep when they
/// move or copy a statement.
class Focus {
 public:
  /// With line 0, every statement is in focus.
  explicit Focus(int line);

  bool is_narrow() const { return !lines_.empty(); }
  bool has(Location statement) const { return lines_.empty() || lines_.contains(statement.line); }

  /// Where a pass has dissolved a statement in focus, takes in those that got its expression: the users of a let, or
  /// the `if` around an `if`.
  void follow(const Program& before, const Program& after);

  /// The statements in focus without their bodies, after the lets that they use and that `earlier` did not have.
  std::string excerpt(const Program& program, const Program& earlier) const;

 private:
  void follow_lets(const Program& before, const Program& after);
  void follow_conditions(const Program& before, const Program& after);

  std::set<int> lines_;
};

}  // namespace tc::egraph
