#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <string_view>
#include <vector>

#include <tc/egraph/graph/id_map.h>
#include <tc/ir/expr.h>

namespace tc::egraph {

struct Fact {
  Expr condition;
  bool truth = true;
  /// The program has computed the condition, so its parts are known not to overflow.
  bool is_evaluated = true;
};

/// The facts that hold at the current point of a walk through a program.
///
/// Each expression gets a graph of its own, loaded with the facts that bear on it. So nothing learnt under a fact
/// outlives that fact, and all loads in one graph read one version of memory.
class Scope {
 public:
  /// Takes back, on leaving, what was assumed and declared since it was made.
  class Nested {
   public:
    explicit Nested(Scope& scope)
        : scope_(scope), facts_(scope.facts_.size()), declarations_(scope.declarations_.size()), level_(scope.level_) {}
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { scope_.leave(facts_, declarations_, level_); }

   private:
    Scope& scope_;
    std::size_t facts_;
    std::size_t declarations_;
    std::uint8_t level_;
  };

  void assume(Fact fact);

  /// A fact that says what `variable` is, and nothing of its other variables.
  void define(Expr variable, Expr condition);

  /// A new meaning for `name`, which hides the facts about the old one. Its value changes with the loop at `level`.
  void declare(std::string_view name, std::uint8_t level);

  /// Facts are numbered in the order in which they are added. This is the number of the next one.
  std::size_t size() const { return facts_.size(); }

  /// Takes back the assumed facts from `first` up to `end`, and leaves the newer ones in place.
  void retract(std::size_t first, std::size_t end) noexcept;

  /// Hides every fact so far.
  void hide_all() { declare({}, 0); }

  void enter_loop();
  std::uint8_t level() const { return level_; }
  std::uint8_t level_of(Expr e);

  /// Drops, for good, the facts that read a buffer that `is_changed` accepts.
  void forget_loads(const std::function<bool(Expr load)>& is_changed);
  bool has_facts_on_loads() const { return !facts_on_loads_.empty(); }

  bool mentions(Expr e, std::string_view name);

  /// The facts linked to `e` by shared names, oldest first. Their number is limited, which keeps the work linear.
  const std::vector<Fact>& facts_about(Expr e);

 private:
  struct Entry {
    Fact fact;
    /// Variables and loads.
    std::vector<Expr> leaves;
    /// For a definition, the only name that leads to it.
    std::string_view subject;
    bool is_forgotten = false;
  };

  struct Name {
    std::vector<std::uint32_t> facts;
    /// Facts before this speak of an earlier meaning of the name.
    std::uint32_t first_valid_fact = 0;
    std::uint8_t level = 0;
  };

  struct Declaration {
    std::string_view name;
    std::uint32_t first_valid_fact;
    std::uint8_t level;
  };

  void add(Fact fact, std::string_view subject);
  void leave(std::size_t facts, std::size_t declarations, std::uint8_t level);
  std::vector<Expr> leaves_of(Expr e);
  void collect_leaves(Expr e, std::vector<Expr>& leaves);
  bool is_valid(std::uint32_t index);

  std::vector<Entry> facts_;
  std::vector<std::uint32_t> facts_on_loads_;
  boost::unordered_flat_map<std::string_view, Name> names_;
  /// What each declaration replaced.
  std::vector<Declaration> declarations_;
  std::uint8_t level_ = 0;
  IdMap<bool> seen_;
  std::vector<Fact> selected_;
};

}  // namespace tc::egraph
