#include <tc/egraph/decide/z3_question.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

namespace tc::egraph {
namespace {

/// Spells classes by their origins. The result has the class's value in the total meaning, and is not for output.
class Speller {
 public:
  Speller(Context& context, const EGraph& graph, const Loader& loader)
      : context_(context), graph_(graph), loader_(loader) {}

  Expr spell(Claim claim) { return claim.truth ? spell(claim.id) : context_.unary(Op::Not, spell(claim.id)); }

 private:
  Expr spell(ClassId id) {
    if (const auto known = spelled_.find(id); known != spelled_.end()) return known->second;
    Expr e = spell(graph_.node(graph_.origin(id)));
    if (e.type() == Type::Int32) e = context_.cast(kInt, e);
    return spelled_[id] = e;
  }

  Expr spell(const Node& node) {
    const Shape& shape = node.shape;
    std::vector<Expr> operands;
    for (const Term& operand : node.operands) operands.push_back(spell(operand.id));
    if (shape.is_linear()) return spell_sum(node.operands, operands);
    if (shape.is_integer_test()) return context_.binary(shape.op, operands[0], context_.integer(kInt, 0));
    switch (shape.op) {
      case Op::Literal:
        return context_.literal({shape.sort, shape.payload});
      case Op::Var:
        return loader_.symbol(shape.payload);
      case Op::Load:
        return context_.with_operands(loader_.symbol(shape.payload), operands);
      case Op::Cast:
        return context_.cast(shape.exact, operands[0]);
      case Op::Call:
        return context_.call(static_cast<Function>(shape.payload), shape.exact, operands);
      case Op::Select:
        return context_.select(operands[0], operands[1], operands[2]);
      default:
        break;
    }
    Expr e = operands.size() == 1 ? context_.unary(shape.op, operands[0]) : operands[0];
    for (std::size_t i = 1; i < operands.size(); ++i) e = context_.binary(shape.op, e, operands[i]);
    return e;
  }

  Expr spell_sum(const Form& sum, const std::vector<Expr>& terms) {
    Expr e = context_.integer(kInt, sum.constant);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const std::int64_t scale = sum[i].coefficient;
      const Expr term = scale == 1 ? terms[i] : context_.binary(Op::Mul, terms[i], context_.integer(kInt, scale));
      e = i == 0 && sum.constant == 0 ? term : context_.binary(Op::Add, e, term);
    }
    return e;
  }

  Context& context_;
  const EGraph& graph_;
  const Loader& loader_;
  boost::unordered_flat_map<ClassId, Expr> spelled_;
};

}  // namespace

Verdict ask_z3(Solver& solver, Context& context, const EGraph& graph, const Loader& loader, const Premises& premises,
               Claim claim, unsigned work_limit) {
  Speller speller(context, graph, loader);
  std::vector<Expr> facts;
  for (const Premises::Premise& premise : premises.all()) facts.push_back(speller.spell(premise.claim));
  return solver.implies(facts, speller.spell(claim), work_limit);
}

}  // namespace tc::egraph
