#include <algorithm>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

class AccessFlattener : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  void change(Expr& root, Role role) override {
    if (role == Role::Size || !root.has_load() || has_events(root)) return;
    root = Rebuilder([this](Expr e, Operands operands) {
      const Expr rebuilt = context_.with_operands(e, operands);
      return e.op() == Op::Load ? flattened(rebuilt) : rebuilt;
    })(root);
  }

  void handle(Stmt stmt, StatementList& list) override {
    offsets_.clear();
    PassWalk::handle(std::move(stmt), list);
  }

  Expr flattened(Expr access) {
    constexpr std::size_t kLargestAccess = 400;
    const std::vector<Expr>* shape = shape_of(access.text());
    if (shape == nullptr || shape->size() < 2 || shape->size() != access.operands().size()) return access;
    if (printed_size(access, kLargestAccess) == kLargestAccess) return access;
    const std::ptrdiff_t divisions = count_divisions(access.operands());
    if (divisions < 2 || std::ranges::any_of(*shape, [](Expr e) { return e.has_load() || has_events(e); }))
      return access;
    // Wherever the access is in bounds, each step of this lies within the buffer's size, which fits int64.
    const Expr exact = flat_offset(context_, access.operands(), *shape);
    Expr& offset = offsets_[exact];
    if (!offset) offset = tried(tried(exact, Width::Any), Width::Any);
    if (count_divisions(offset) >= divisions) return access;
    note_change();
    return context_.load(access.text(), access.type(), {&offset, 1});
  }

  /// For the current statement: what each offset simplifies to.
  std::unordered_map<Expr, Expr> offsets_;
};

}  // namespace

bool flatten_accesses(PassContext& pass, Program& program) { return AccessFlattener(pass).run(program); }

}  // namespace tc::egraph
