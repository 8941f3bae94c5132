#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

// Simplified one at a time, two indices share only what they happen to spell alike. So the integers that a run of
// stores and lets computes go through one graph, as the arguments of a made-up pure call, and extraction counts what
// they have in common once. `share-and-hoist` then gives that a name.
//
//   y[i * 8 + j + k] = x[k + j * 2 + i * 16]     becomes     y[(i * 8 + j) + k] = x[(i * 8 + j) * 2 + k]
//
// The graph takes all of them to be evaluated at once. So a result is used only if it is safe given its own statement
// and the earlier ones, and names nothing that a later one declares.
namespace tc::egraph {
namespace {

/// An integer, and the statement that is certain to compute it.
struct Use {
  Stmt* stmt;
  Expr value;
};

class JointExtractor : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  static bool is_straight(const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    return (stmt.as<Let>() != nullptr || (store != nullptr && store->target.op() == Op::Load)) && !has_own_events(stmt);
  }

  void handle_all(Block& block) override {
    for (auto stmt = block.stmts.begin(), end_of_run = stmt; stmt != block.stmts.end(); ++stmt) {
      if (stmt >= end_of_run) {
        std::vector<Use> uses;
        for (end_of_run = stmt;
             end_of_run != block.stmts.end() && is_straight(*end_of_run) && uses.size() < kMostExtractedTogether;
             ++end_of_run) {
          boost::unordered_flat_set<Expr> seen;
          for_each_expr(*end_of_run, [&](Expr e) { collect(e, *end_of_run, seen, uses); });
        }
        extract(uses);
      }
      visit(*stmt);
    }
  }

  static void collect(Expr e, Stmt& stmt, boost::unordered_flat_set<Expr>& seen, std::vector<Use>& uses) {
    if (e.operands().empty() || !seen.insert(e).second) return;
    if (is_integer(e.type()) && !e.has_load()) {
      uses.push_back({&stmt, e});
      return;
    }
    for (std::size_t i = 0; i < e.operands().size() && !is_guarded(e, i); ++i) collect(e[i], stmt, seen, uses);
  }

  void extract(const std::vector<Use>& uses) {
    std::vector<Expr> values(uses.size());
    std::ranges::transform(uses, values.begin(), &Use::value);
    if (std::ranges::all_of(values, [&](Expr value) { return value == values[0]; })) return;
    const Expr before = context_.pure_call("together", Type::Bool, values);
    const Expr after = tried(before);
    if (after == before || !are_safe(uses, before, after)) return;
    for (std::size_t first = 0, end = 0; first < uses.size(); first = end) {
      std::unordered_map<Expr, Expr> forms;
      for (; end < uses.size() && uses[end].stmt == uses[first].stmt; ++end) forms.emplace(values[end], after[end]);
      edit_exprs(*uses[first].stmt, [&](Expr& e) { replace(e, substitute(context_, e, forms)); });
    }
  }

  bool are_safe(const std::vector<Use>& uses, Expr before, Expr after) {
    std::vector<Fact> facts = scope_.facts_about(before);
    boost::unordered_flat_set<Expr> computed;
    for (std::size_t i = 0; i < uses.size(); ++i) {
      facts.push_back({context_.binary(Op::Eq, before[i], before[i])});
      for (const Expr part : parts_of(before[i])) computed.insert(part);
      const auto is_new_input = [&](Expr part) {
        return (part.op() == Op::Var || part.op() == Op::Load || part.is_pure_call()) && !computed.contains(part);
      };
      if (after[i] != before[i] &&
          (std::ranges::any_of(parts_of(after[i]), is_new_input) || !engine_.is_safe(after[i], facts)))
        return false;
    }
    return true;
  }
};

}  // namespace

bool extract_together(PassContext& pass, Program& program) { return JointExtractor(pass).run(program); }

}  // namespace tc::egraph
