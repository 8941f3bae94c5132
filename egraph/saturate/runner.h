#pragma once

#include <tc/egraph/bits/bit_forms.h>
#include <tc/egraph/match/matcher.h>
#include <tc/egraph/match/rule_index.h>

namespace tc::egraph {

/// What is being simplified, which decides the rules that apply and how fields of bits may be written.
enum class Stage : std::uint8_t {
  Expression,
  /// Loop passes and host compilers read quotients and remainders, so a program gains no masks before it is lowered.
  Program,
  /// Only the rules marked `lowering` apply.
  Lowering,
};

/// Saturates the part of a graph that lies under a root.
///
/// A round walks that part operands first and rewrites as it goes, so one round carries a change all the way up.
/// Everything else that merging left stale waits for the rebuild at the round's end. A node is matched again only if
/// something below it has changed.
class Runner {
 public:
  Runner(EGraph& graph, Ladder& ladder, const RuleSet& rules, Statistics& statistics)
      : graph_(graph), ladder_(ladder), rules_(rules.index()), statistics_(statistics) {}

  /// `observer` may be null.
  void run(ClassId root, const Options& options, Observer* observer = nullptr,
           std::span<const ClassId> other_roots = {});

  void enter(Stage stage) { stage_ = stage; }
  Stage stage() const { return stage_; }

 private:
  /// What lies in and below a class.
  struct Summary {
    int round = 0;
    /// Looking through sums and products only.
    OpMask near = 0;
    /// Those of `near` that occur in two operands.
    OpMask twice = 0;
    OpMask deep = 0;
    std::uint32_t changed_at = 0;
    /// Of what patterns can see of the class itself. Gaining a node that retires at once is no change.
    std::uint64_t fingerprint = 0;
  };

  struct Progress {
    int round = 0;
    /// How many explore rules it took to reach the node.
    int generation = 0;
    std::uint32_t matched_at = 0;
    std::uint32_t explored_at = 0;
  };

  void rebuild_input();
  bool saturate(ClassId root);
  bool run_round(ClassId root);
  void run_late_rules(NodeId first_late);
  bool is_large_open_predicate(ClassId root);
  BitSpelling spelling_for(OpMask loaded) const;
  bool settle_constant(ClassId id, Ladder::Reach reach);
  void visit(ClassId id);
  bool visit_node(NodeId id);
  bool visit_in_windows(NodeId id);
  Summary summarize_operands(NodeId id);
  std::span<const RuleSet::Index::Entry> rules_for(NodeId id);
  bool can_match(const RuleSet::Index::Entry& rule, const Summary& below) const;
  bool apply_rules(NodeId id, const Summary& below, bool plain, bool explore);
  void apply_first_rules(NodeId id);
  bool apply(const RuleSet::Index::Entry& rule, NodeId id);
  bool match_and_merge(const RuleSet::Index::Entry& rule, NodeId id);
  void note_generation(NodeId first_new, int generation);
  bool is_exhausted();
  bool is_exploring() const { return round_ > 1; }

  EGraph& graph_;
  Ladder& ladder_;
  const RuleSet::Index& rules_;
  Statistics& statistics_;
  Matcher matcher_{graph_, ladder_, statistics_};
  BitForms bit_forms_{graph_};
  IdMap<Summary> summaries_;
  IdMap<Progress> progress_;
  std::vector<RuleSet::Index::Entry> candidates_;
  /// By rule: the applications in this round.
  IdMap<std::int64_t> applications_;

  const Options* options_ = nullptr;
  Stage stage_ = Stage::Expression;
  Observer* observer_ = nullptr;
  std::span<const ClassId> other_roots_;
  Budget budget_ = Budget::of(Effort::Default);
  std::uint32_t input_size_ = 0;
  std::int64_t most_nodes_ = 0;
  /// A rule that is applied more often than this in a round pauses until the next, where it may do twice as much.
  std::int64_t most_applications_ = 0;
  int round_ = 0;
  /// That of the node being matched.
  int generation_ = 0;
  bool has_work_left_ = false;
};

}  // namespace tc::egraph
