#include <tc/ir/kernel/scalarize.h>

#include <algorithm>
#include <utility>

#include <tc/ir/support/scoped_map.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/fresh_names.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/statement_list.h>
#include <tc/ir/transform/vectors.h>

namespace tc {
namespace {

class Scalarizer {
 public:
  Scalarizer(Context& context, NamePool names) : context_(context), names_(std::move(names)) {}

  void visit(Block& block) {
    variables_.in_scope([&] { rebuild(block, [&](Stmt stmt, StatementList& list) { visit(std::move(stmt), list); }); });
  }

 private:
  void visit(Stmt stmt, StatementList& list) {
    edit_exprs(stmt, [&](Expr& e) {
      if (e.has_opaque()) e = with_buffers(e, stmt.location);
    });
    edit_blocks(stmt, [&](Block& block) { visit(block); });
    const auto* let = stmt.as<Let>();
    if (const auto type = let != nullptr ? vector_type_spelled(let->type_spelling) : std::nullopt) {
      const std::string name = names_.fresh(std::string(let->var.text()) + '_');
      const Expr first = context_.integer(Type::Int32, 0);
      const Expr all = ramp(context_, first, context_.integer(Type::Int32, 1), type->lanes);
      const Expr cells = vector_load(context_, name, type->element, {&all, 1});
      variables_.add(let->var.text(), cells);
      list.add(made_from(stmt, Allocate{{name, type->element, {all[2]}}}));
      if (!let->value) return;
      stmt.node = Store{cells, let->value};
    }
    if (stmt.as<Store>() == nullptr || !store_lanes(stmt, list)) list.add(std::move(stmt));
  }

  /// `root` with loads for its vector variables and their elements.
  Expr with_buffers(Expr root, Location location) {
    const auto cells_of = [&](Expr e) {
      return e.op() == Op::Var && e.type() == Type::Opaque ? variables_.find(e.text()) : nullptr;
    };
    return Rebuilder([&](Expr e, Operands operands) {
      if (const Expr* cells = cells_of(e)) return *cells;
      const bool is_element = e.op() == Op::Verbatim && e.text() == "\x01[\x01]" && cells_of(e[0]) != nullptr;
      const Expr made = is_element ? vector_load(context_, buffer_of_vector_load(operands[0]),
                                                 element_of_vector_load(operands[0]), {operands.begin() + 1, 1})
                                   : context_.with_operands(e, operands);
      if (const std::string fault = vectors_.fault_of(made); !fault.empty()) throw Error(fault, location);
      // What is computed from an element has had a vector's type so far.
      const Expr scalar = vectors_.count(made) == 0 ? vectors_.at(made, 0) : Expr();
      return scalar ? scalar : made;
    })(root);
  }

  /// All lanes are read before any is stored. Returns false unless `stmt` stores a vector that has a meaning.
  bool store_lanes(const Stmt& stmt, StatementList& list) {
    const auto [target, value] = *stmt.as<Store>();
    const int count = vectors_.count(target);
    if (const std::string fault = lane_mismatch(count, vectors_.count(value)); !fault.empty())
      throw Error(fault, stmt.location);
    if (count <= 0 || !vectors_.at(target, 0) || !vectors_.at(value, 0)) return false;
    const auto read_now = [&](Expr e) {
      if (!e.has_load() && !e.has_extern()) return e;
      const Expr var = context_.var(names_.fresh("lane_"), e.type());
      list.add(made_from(stmt, Let{var, e}));
      return var;
    };
    std::vector<Store> stores;
    for (int lane = 0; lane < count; ++lane) {
      const Expr cell = vectors_.at(target, lane);
      std::vector<Expr> indices;
      for (const Expr index : cell.operands()) indices.push_back(read_now(index));
      stores.push_back({context_.with_operands(cell, indices), read_now(vectors_.at(value, lane))});
    }
    for (const Store& store : stores) list.add(made_from(stmt, store));
    return true;
  }

  Context& context_;
  NamePool names_;
  Vectors vectors_{context_};
  /// For each vector variable, the load of its whole buffer.
  ScopedMap<std::string_view, Expr> variables_;
};

}  // namespace

void scalarize(Context& context, Block& body, const Program& program) {
  const std::vector<Expr> roots = exprs_in(body.stmts);
  if (std::ranges::none_of(roots, &Expr::has_opaque)) return;
  std::vector<Expr> buffers;
  for (const Expr part : parts_of(roots)) {
    if (is_vector_load(part)) buffers.push_back(context.var(buffer_of_vector_load(part), Type::Opaque));
  }
  Scalarizer(context, NamePool(program, buffers)).visit(body);
}

}  // namespace tc
