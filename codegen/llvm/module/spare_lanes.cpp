#include <tc/codegen/llvm/module/spare_lanes.h>

#include <unordered_map>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/analysis/name_walk.h>

namespace tc::llvm_module {
namespace {

struct Declared {
  /// Tells it from others of the same name.
  const Expr* var = nullptr;
  /// It has one value in each trip of the loop at this depth.
  int depth = 0;
};

/// The end of a loop from 0.
struct TripCount {
  Expr end;
  std::vector<const Expr*> variables;
  int depth = 0;

  bool operator==(const TripCount&) const = default;
};

bool is_loop(const Stmt& stmt) { return stmt.as<For>() != nullptr || stmt.as<PolyFor>() != nullptr; }

class SpareLanes : public NameWalk<Declared> {
 public:
  Allocations found;

 private:
  struct Use {
    int depth = 0;
    std::optional<TripCount> count;
  };

  void visit(Stmt& stmt) override {
    if (const auto* buffer = stmt.as<Allocate>()) {
      uses_[buffer].depth = depth_;
      found.insert(buffer);
    }
    const auto* loop = stmt.as<For>();
    if (loop != nullptr && constant_in(loop->begin) == 0 && !loop->end.has_load()) {
      counts_[&loop->var] = count_of(loop->end);
    }
    NameWalk::visit(stmt);
  }

  TripCount count_of(Expr end) const {
    TripCount count{end};
    for (const Expr part : parts_of(end)) {
      const Declared* declared = part.op() == Op::Var ? variable(part.text()) : nullptr;
      if (declared == nullptr) continue;
      count.variables.push_back(declared->var);
      count.depth = std::max(count.depth, declared->depth);
    }
    return count;
  }

  Declared meaning_of(Expr& var, Expr /*value*/, Stmt& stmt) override {
    return {&var, depth_ + (is_loop(stmt) ? 1 : 0)};
  }

  void enter(Block& block, Stmt& stmt) override {
    const int outer = std::exchange(depth_, depth_ + (is_loop(stmt) ? 1 : 0));
    run(block.stmts);
    depth_ = outer;
  }

  void use(Expr& e, Stmt& /*stmt*/) override {
    if (found.empty() || !e || !e.has_load()) return;
    for (const Expr part : parts_of(e)) {
      const Allocate* buffer = part.op() == Op::Load ? local(part.text()) : nullptr;
      if (buffer != nullptr && !stays_within_trips(part, *buffer)) found.erase(buffer);
    }
  }

  bool stays_within_trips(Expr access, const Allocate& buffer) {
    const std::size_t rank = buffer.buffer.shape.size();
    if (rank == 0 || access.operands().size() != rank) return false;
    const Expr lane = without_widening(access[rank - 1]);
    const Declared* declared = lane.op() == Op::Var ? variable(lane.text()) : nullptr;
    const auto count = counts_.find(declared != nullptr ? declared->var : nullptr);
    if (count == counts_.end()) return false;
    Use& use = uses_.at(&buffer);
    if (!use.count) use.count = count->second;
    return use.count == count->second && count->second.depth <= use.depth;
  }

  int depth_ = 0;
  std::unordered_map<const Allocate*, Use> uses_;
  /// By the loop's variable.
  std::unordered_map<const Expr*, TripCount> counts_;
};

}  // namespace

Allocations locals_with_spare_lanes(const Block& body) {
  SpareLanes walk;
  walk.read(body.stmts);
  return std::move(walk.found);
}

}  // namespace tc::llvm_module
