#include <tc/egraph/saturate/runner.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include <tc/egraph/budget.h>
#include <tc/egraph/graph/rebuild.h>

// Equality saturation. Where egg collects all matches and then applies them, a round here walks the classes under the
// root in post-order and merges each result at once. A node is refreshed just before it is matched, so it sees what the
// rules made of its operands. Saturation ends when a round leaves nothing to do, the root is a constant, or a budget
// runs out. Every merge is a true equality, so the graph is sound wherever it stops.
//
// Two filters save most of the matching. Each class has a summary of the operators in and below it, and a rule is tried
// only if those include the ones that its pattern needs. The summary also has the time of the last change below, and a
// node is skipped if it has been matched since then.
//
// For example, take `i / 2 / 3` with the fact `i >= 0`. The first round rewrites the inner division to
// `floordiv(i, 2)`, then the outer one to `floordiv(floordiv(i, 2), 3)`, and that to `floordiv(i, 6)`. The second round
// adds the explore rules, and finds nothing new. A late rule then offers `i / 6` to extraction.
namespace tc::egraph {
namespace {

constexpr OpMask kBitwise = mask_where(is_bitwise);

void check_invariants([[maybe_unused]] const EGraph& graph) {
#ifndef NDEBUG
  const std::string fault = graph.is_dead() ? "" : broken_invariant(graph);
  if (!fault.empty()) throw std::logic_error("broken e-graph invariant: " + fault);
#endif
}

std::uint64_t mix(std::uint64_t hash, Wide value) {
  return (hash + static_cast<std::uint64_t>(value) + 1) * 0x9E3779B97F4A7C15;
}

}  // namespace

void Runner::run(ClassId root, const Options& options, Observer* observer, std::span<const ClassId> other_roots) {
  other_roots_ = other_roots;
  observer_ = observer;
  if (observer != nullptr) observer->on_round(0, graph_.size());
  options_ = &options;
  budget_ = Budget::of(options.effort);
  most_nodes_ = budget_.nodes.for_input(graph_.size());
  most_applications_ = input_size_ = graph_.size();
  matcher_.start(budget_.match_steps.for_input(graph_.size()), observer_);

  const OpMask loaded = graph_.take_operators();
  const bool is_resolved = (loaded & kBitwise) != 0 && stage_ != Stage::Lowering && bit_forms_.resolve_bit_operations();
  if (is_resolved) rebuild_input();

  // A root that is constant needs no saturation. Z3 is asked only after it, about the simpler form.
  bool is_saturated = true;
  if (!settle_constant(root, Ladder::Reach::BoundsAtRoot) && !(is_resolved && graph_.head(root).shape.op == Op::Var)) {
    const bool is_plain = (loaded & kBitwise) == 0 && is_large_open_predicate(root);
    if (is_plain) budget_.explorations = 0;
    // Without lowering rules, as with no rules at all, divisions keep their form.
    const bool has_fields = !is_plain && ((loaded & kBitwise) != 0 || rules_.may_lower()) && bit_forms_.has_fields();
    is_saturated = saturate(root);
    const NodeId first_late = graph_.size();
    if (has_fields && !graph_.is_dead()) bit_forms_.offer(root, spelling_for(loaded));
    if (!settle_constant(root, Ladder::Reach::Z3AtRoot)) run_late_rules(first_late);
  }
  ++(graph_.is_constant(root) ? statistics_.stopped_at_constant
                              : (is_saturated ? statistics_.stopped_saturated : statistics_.stopped_at_budget));
}

/// The nodes that retire here would have no turn in a round.
void Runner::rebuild_input() {
  rebuild(graph_);
  const std::uint32_t rebuilt_at = graph_.clock();
  for (NodeId id = 0; id < input_size_; ++id) {
    if (graph_.node(id).retired) apply_first_rules(id);
  }
  if (graph_.clock() != rebuilt_at) rebuild(graph_);
}

bool Runner::is_large_open_predicate(ClassId root) {
  if (options_->effort != Effort::Default || stage_ == Stage::Lowering || graph_[root].sort != Type::Bool ||
      graph_.size() <= kLargestExploredOpenPredicate)
    return false;
  const Lanes truth = ladder_.samples().of(root);
  return ladder_.samples().differs(truth, 0) && ladder_.samples().differs(truth, 1);
}

BitSpelling Runner::spelling_for(OpMask loaded) const {
  if ((loaded & kBitwise) != 0 || (stage_ == Stage::Lowering && !options_->portable)) return BitSpelling::Masks;
  return stage_ == Stage::Expression && !options_->portable ? BitSpelling::Mixed : BitSpelling::Digits;
}

bool Runner::is_exhausted() { return graph_.size() > most_nodes_ || matcher_.is_spent() || graph_.is_dead(); }

bool Runner::saturate(ClassId root) {
  summaries_.clear();
  progress_.clear();
  for (round_ = 1; round_ <= budget_.rounds; ++round_) {
    const bool is_quiet = run_round(root);
    if (graph_.is_constant(root)) return true;
    if (is_exhausted()) return false;
    // A quiet first round is not enough if explore rules are allowed, since they start in the second.
    if (is_quiet && (is_exploring() || budget_.explorations == 0)) return true;
  }
  return false;
}

/// Returns whether the walk left nothing for another round.
bool Runner::run_round(ClassId root) {
  ++statistics_.rounds;
  applications_.clear();
  has_work_left_ = false;
  most_applications_ *= 2;
  const std::uint32_t started_at = graph_.clock();
  for (const ClassId other : other_roots_) visit(other);
  visit(root);
  const std::uint32_t walked_at = graph_.clock();
  if (walked_at != started_at && rebuild(graph_)) check_invariants(graph_);
  if (observer_ != nullptr) observer_->on_round(round_, graph_.size());
  return !has_work_left_ && graph_.clock() == walked_at;
}

void Runner::run_late_rules(NodeId first_late) {
  matcher_.start(budget_.match_steps.for_input(graph_.size()), observer_);
  for (NodeId id = 0, end = graph_.size() * 2; id < std::min(graph_.size(), end); ++id) {
    const Node& node = graph_.node(id);
    // Late rules see the nodes that saturation visited and those that late rules make. They see fewer sums: a retired
    // sum is a mere regrouping, and one that a late rule made is already what that rule wanted. Rewriting sums seldom
    // gains, so it is left out at an effort that does not explore.
    const bool is_wanted = node.shape.is_sum() ? progress_[id].round != 0 && !node.retired && budget_.explorations > 0
                                               : progress_[id].round != 0 || id >= first_late;
    if (!is_wanted || node.operands.size == 0 || node.operands.size > 2 * kWindow || graph_.is_constant(id)) continue;
    const auto& all = rules_.bucket_for(node.shape).entries;
    if (all.empty() || all.back().strategy != Strategy::Late) continue;
    const auto rules = rules_for(id);
    const Summary below = summarize_operands(id);
    for (auto rule = rules.rbegin(); rule != rules.rend() && rule->strategy == Strategy::Late; ++rule) {
      if (can_match(*rule, below)) apply(*rule, id);
    }
  }
}

/// The rules to try on a node, in their turn. The next call overwrites them.
std::span<const RuleSet::Index::Entry> Runner::rules_for(NodeId id) {
  const RuleSet::Index::Bucket& bucket = rules_.bucket_for(graph_.node(id).shape);
  if (bucket.probes.empty()) return bucket.entries;
  candidates_.clear();
  for (const std::uint32_t place : bucket.probes.candidates(graph_, matcher_, id))
    candidates_.push_back(bucket.entries[place]);
  return candidates_;
}

bool Runner::can_match(const RuleSet::Index::Entry& rule, const Summary& below) const {
  const OpMask missing = (rule.near & ~below.near) | (rule.twice & ~below.twice) | (rule.deep & ~below.deep);
  return missing == 0 && (!rule.fast_math || options_->fast_math) &&
         (rule.strategy == Strategy::Lowering) == (stage_ == Stage::Lowering);
}

/// Merges the class with a constant if the ladder proves that it has only one value. Returns whether it is constant.
bool Runner::settle_constant(ClassId id, Ladder::Reach reach) {
  if (graph_.is_constant(id)) return true;
  const Type sort = graph_[id].sort;
  if (sort != kInt && sort != Type::Bool) return false;
  if (sort == kInt && options_->effort != Effort::Max) reach = Ladder::Reach::Bounds;
  const ArenaScope scope(graph_.scratch());
  try {
    const std::optional<std::int64_t> value = ladder_.only_value(graph_.find(id), reach);
    if (!value) return false;
    const ClassId constant = graph_.literal(Value::integer(sort, *value));
    return (observer_ == nullptr || observer_->on_constant(id, constant)) && graph_.merge(id, constant, Prefer::Result);
  } catch (const TooLarge&) {
    return false;
  }
}

/// Rewrites the classes below `id` and then its own nodes, once in a round, and updates its summary.
void Runner::visit(ClassId id) {
  if (summaries_[graph_.find(id)].round == round_) return;
  // Rewriting a node may join the class to others, whose nodes then need their turn.
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    id = graph_.find(id);
    summaries_[id].round = round_;
    for (NodeId at = graph_[id].first; at != kNone && !graph_.is_constant(id) && !has_grown;
         at = graph_.node(at).next) {
      if (graph_.node(at).retired || std::exchange(progress_[at].round, round_) == round_) continue;
      has_grown = visit_node(at) && graph_.find(id) != id;
    }
  }

  const Range& range = graph_[id].range;
  Summary summary{.round = round_, .fingerprint = mix(mix(mix(graph_[id].head, range.lo), range.hi), range.modulus)};
  for (NodeId at = graph_[id].first; at != kNone && !graph_.is_constant(id); at = graph_.node(at).next) {
    const Node& node = graph_.node(at);
    if (node.retired) continue;
    const Summary below = summarize_operands(at);
    summary.fingerprint = mix(summary.fingerprint, at);
    const bool is_transparent = node.shape.sort == kInt && (node.shape.op == Op::Add || node.shape.op == Op::Mul);
    summary.near |= mask_of(node.shape.op) | (is_transparent ? below.near : 0);
    summary.twice |= is_transparent ? below.twice : 0;
    summary.deep |= mask_of(node.shape.op) | below.deep;
    summary.changed_at = std::max(summary.changed_at, below.changed_at);
  }
  Summary& stored = summaries_[graph_.find(id)];
  summary.changed_at =
      std::max(summary.changed_at, summary.fingerprint == stored.fingerprint ? stored.changed_at : graph_.clock());
  stored = summary;
}

Runner::Summary Runner::summarize_operands(NodeId id) {
  Summary total{.changed_at = 1};
  for (const Term& operand : graph_.node(id).operands) {
    if (operand.coefficient != 1)
      total.near |= (operand.coefficient < 0 ? kNegativeTerm : 0) | (operand.coefficient != -1 ? kScaledTerm : 0);
    const Summary& summary = summaries_[graph_.find(operand.id)];
    total.twice |= summary.twice | (total.near & summary.near);
    total.near |= summary.near;
    total.deep |= summary.deep;
    total.changed_at = std::max(total.changed_at, summary.changed_at);
  }
  return total;
}

/// Returns whether the graph may have changed.
bool Runner::visit_node(NodeId id) {
  const Form operands = graph_.node(id).operands;
  for (const Term& operand : operands) visit(operand.id);
  const Progress done = progress_[id];
  generation_ = done.generation;
  const NodeId first_new = graph_.size();
  const bool is_live = refresh(graph_, id);
  note_generation(first_new, generation_);
  if (!is_live) {
    apply_first_rules(id);
    return true;
  }
  if (is_exhausted() || operands.size == 0) return false;

  if (operands.size > 2 * kWindow && graph_.node(id).shape.is_sum()) return visit_in_windows(id);
  const Summary below = summarize_operands(id);
  const bool plain = below.changed_at > done.matched_at;
  const bool explore = is_exploring() && generation_ < budget_.explorations && below.changed_at > done.explored_at;
  if (!plain && !explore) return false;
  const std::uint32_t started_at = graph_.clock();
  const Ladder::Reach reach = options_->effort == Effort::Max ? Ladder::Reach::Z3 : Ladder::Reach::Bounds;
  if (plain && graph_[id].head == id && settle_constant(id, reach)) return true;
  if (apply_rules(id, below, plain, explore)) {
    // The time is that from before the rules ran, so that what they changed below counts as new.
    progress_[id].matched_at = started_at;
    if (explore) progress_[id].explored_at = started_at;
  }
  return graph_.clock() != started_at;
}

/// Matching a long sum whole would take quadratic time or worse, so each run of neighbouring terms is saturated as a
/// sum of its own. The runs shift from round to round. Returns whether the sum changed.
bool Runner::visit_in_windows(NodeId id) {
  const Form sum = graph_.node(id).operands;
  std::vector<Term> windows;
  try {
    for (std::uint32_t first = 0, size = kWindow - (round_ % 2); first < sum.size;
         first += std::exchange(size, kWindow)) {
      windows.push_back({graph_.intern({sum.terms + first, std::min(size, sum.size - first), kNone, 0}), 1});
      visit(windows.back().id);
    }
    const ArenaScope scope(graph_.scratch());
    for (Term& window : windows) window.id = graph_.find(window.id);
    const Form by_windows = graph_.scratch().collect(windows, sum.constant);
    const bool has_changed =
        graph_.merge(id, graph_.intern(by_windows), graph_[id].head == id ? Prefer::Result : Prefer::Older);
    if (has_changed && graph_[id].head != id) graph_.retire(id);

    // Flattening hides the windows. A retired sum that has them as its terms lets extraction reach their other forms.
    const NodeId unflattened = graph_.size();
    if (graph_.add(Shape::plain(Op::Add, kInt), by_windows) == unflattened) {
      graph_.retire(unflattened);
      graph_.merge(id, unflattened, Prefer::Older);
    }
    return has_changed;
  } catch (const TooLarge&) {
    return false;
  }
}

/// Returns whether every rule had its turn.
bool Runner::apply_rules(NodeId id, const Summary& below, bool plain, bool explore) {
  bool is_complete = true;
  for (const RuleSet::Index::Entry& rule : rules_for(id)) {
    if (rule.strategy == Strategy::Late || (rule.strategy == Strategy::Explore && !explore)) break;
    if (!can_match(rule, below) || (rule.strategy != Strategy::Explore && !plain)) continue;
    if (rule.strategy != Strategy::Final && applications_[rule.number] > most_applications_) {
      has_work_left_ = true;
      is_complete = false;
    } else if (apply(rule, id) && rule.strategy == Strategy::Final) {
      break;
    }
  }
  return is_complete;
}

/// Gives the rules that go first a turn on a node of the input that has retired because its operands were rewritten.
void Runner::apply_first_rules(NodeId id) {
  const auto goes_first = [](const RuleSet::Index::Entry& rule) { return rule.program->rewrite->goes_first; };
  if (id >= input_size_ || graph_.node(id).operands.size > 2 * kWindow) return;
  const auto& all = rules_.bucket_for(graph_.node(id).shape).entries;
  if (all.empty() || !goes_first(all.front())) return;
  for (const RuleSet::Index::Entry& rule : rules_for(id)) {
    if (!goes_first(rule) || graph_.is_constant(id) || is_exhausted()) break;
    if (can_match(rule, {})) apply(rule, id);
  }
}

/// Records, for the nodes from `first_new` on, how many explore rules it took to reach them.
void Runner::note_generation(NodeId first_new, int generation) {
  for (NodeId id = first_new; id < graph_.size() && generation > 0; ++id) progress_[id].generation = generation;
}

bool Runner::apply(const RuleSet::Index::Entry& rule, NodeId id) {
  if (observer_ == nullptr) return match_and_merge(rule, id);
  const std::int64_t applied_before = statistics_.applications;
  const auto started_at = std::chrono::steady_clock::now();
  const bool has_result = match_and_merge(rule, id);
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started_at;
  observer_->on_tried(*rule.program->rewrite, static_cast<int>(statistics_.applications - applied_before),
                      spent.count());
  return has_result;
}

bool Runner::match_and_merge(const RuleSet::Index::Entry& rule, NodeId id) {
  const NodeId first_new = graph_.size();
  const std::span<const ClassId> results = matcher_.match(*rule.program, id);
  if (!results.empty()) note_generation(first_new, generation_ + (rule.strategy == Strategy::Explore ? 1 : 0));
  for (const ClassId result : results) {
    const bool is_head = graph_[id].head == id;
    Prefer prefer = Prefer::Older;
    if (is_head && rule.strategy == Strategy::Final) prefer = Prefer::Result;
    if (is_head && rule.strategy == Strategy::Plain) prefer = Prefer::Sum;
    // Nodes above a class that has had its turn do not see this merge until the next round.
    has_work_left_ |= summaries_[graph_.find(result)].round == round_ && graph_.find(result) != graph_.find(id) &&
                      !graph_.head(result).shape.is_leaf();
    if (graph_.merge(id, result, prefer)) {
      ++statistics_.applications;
      ++applications_[rule.number];
    }
    if (rule.strategy == Strategy::Final && graph_[id].head != id) graph_.retire(id);
  }
  return !results.empty();
}

}  // namespace tc::egraph
