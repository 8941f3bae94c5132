#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <tc/egraph/analyzer.h>
#include <tc/tools/python/native/session.h>

namespace tc::python {

/// An Analyzer that threads may share, and that may live as long as the process. Each question leaves expressions in
/// its context, so now and then it moves to a new one, with only the facts that still matter. It touches no Python.
class SharedAnalyzer {
 public:
  /// What a question works with.
  struct Session {
    Session(const RuleSet& rules, const Options& options) : analyzer(tree->context, rules, options) {}

    Expr in(const Node& node) const { return copy_into(tree->context, node.expr); }
    std::vector<Expr> in(const std::vector<Node>& nodes) const;

    std::shared_ptr<Tree> tree = std::make_shared<Tree>(Dialect::Plain);
    Analyzer analyzer;
  };

  explicit SharedAnalyzer(const Settings& settings);
  SharedAnalyzer(const SharedAnalyzer&) = delete;
  SharedAnalyzer& operator=(const SharedAnalyzer&) = delete;

  template <class Question>
  auto ask(const Question& question) {
    const std::scoped_lock lock(mutex_);
    make_room();
    return question(*session_);
  }

  /// `parts` is a predicate to assume, a variable and its value, or a variable and its range. Returns a number by which
  /// to retract an assumption.
  std::uint64_t tell(const std::vector<Node>& parts);
  void retract(std::uint64_t number);

  /// The nodes and facts that it holds.
  std::size_t size();

 private:
  struct Fact {
    std::vector<Expr> parts;
    std::optional<Analyzer::Assumption> assumption;
  };

  static Fact enter(Analyzer& analyzer, std::vector<Expr> parts);
  void drop_hidden_bindings();
  void make_room();

  static constexpr std::size_t kUsualRoom = 20'000;

  std::mutex mutex_;
  RuleSet rules_;
  Options options_;
  std::unique_ptr<Session> session_;
  /// By number, which is their order.
  std::map<std::uint64_t, Fact> facts_;
  std::uint64_t next_number_ = 0;
  /// Calls in this session. They take room too, in Z3 and as bindings.
  std::size_t calls_ = 0;
  std::size_t room_ = kUsualRoom;
};

}  // namespace tc::python
