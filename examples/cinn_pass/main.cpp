// Runs the pass on a few trees, prints each before and after, and fails if a result is not the expected one.
#include <iostream>

#include "ir.h"

namespace cinn {
namespace {

Expr number(int value) { return make({Kind::IntImm, Type::Int32, {}, "", value}); }
Expr real(float value) { return make({Kind::FloatImm, Type::Float32, {}, "", 0, value}); }
Expr var(const char* name, Type type = Type::Int32) { return make({Kind::Var, type, {}, name}); }
Expr load(const char* tensor, const Expr& index) { return make({Kind::Load, Type::Float32, {index}, tensor}); }
Expr store(const char* tensor, const Expr& index, const Expr& value) {
  return make({Kind::Store, Type::Void, {value, index}, tensor});
}
Expr loop(const Expr& i, int end, const Expr& body) {
  return make({Kind::For, Type::Void, {i, number(0), number(end), body}});
}
Expr select(const Expr& condition, const Expr& a, const Expr& b) {
  return make({Kind::Select, a->type, {condition, a, b}});
}
Expr less(const Expr& a, const Expr& b) { return make({Kind::LT, Type::Bool, {a, b}}); }
Expr operator+(const Expr& a, const Expr& b) { return make({Kind::Add, a->type, {a, b}}); }
Expr operator-(const Expr& a, const Expr& b) { return make({Kind::Sub, a->type, {a, b}}); }
Expr operator*(const Expr& a, const Expr& b) { return make({Kind::Mul, a->type, {a, b}}); }
Expr operator/(const Expr& a, const Expr& b) { return make({Kind::Div, a->type, {a, b}}); }
Expr operator%(const Expr& a, const Expr& b) { return make({Kind::Mod, a->type, {a, b}}); }

std::string text(const Expr& e) {
  // In the order of Kind.
  constexpr const char* kHeads[] = {"",   "",       "",      "-",      "!",   "cast", "+",     "-", "*",  "/",
                                    "%",  "min",    "max",   "==",     "!=",  "<",    "<=",    ">", ">=", "and",
                                    "or", "select", "load ", "store ", "for", "if",   "block", ""};
  if (e->kind == Kind::IntImm) return std::to_string(e->integer);
  if (e->kind == Kind::FloatImm) return std::to_string(e->real);
  if (e->kind == Kind::Var) return e->name;
  if (e->kind == Kind::Block && e->operands.size() == 1) return text(e->operands[0]);
  std::string all = '(' + (kHeads[static_cast<int>(e->kind)] + e->name);
  for (const Expr& operand : e->operands) all += ' ' + text(operand);
  return all + ')';
}

class Checks {
 public:
  Expr simplifies(Expr e, const std::string& expected) {
    std::cout << text(e) << '\n';
    Simplify(&e);
    std::cout << "  => " << text(e) << '\n';
    require(text(e) == expected, "expected " + expected);
    return e;
  }

  void require(bool holds, const std::string& complaint) {
    if (!holds) std::cout << "FAILED: " << complaint << '\n';
    passed_ = passed_ && holds;
  }

  bool passed() const { return passed_; }

 private:
  bool passed_ = true;
};

bool run_checks() {
  Checks checks;
  const Expr i = var("i");
  const Expr j = var("j");
  const Expr fused = (i * number(128)) + j;

  // The loops' ranges settle the division, the remainder and the branch. Without them nothing is known.
  const Expr copy = store("out", fused / number(128), load("in", fused % number(128)));
  const Expr guarded =
      make({Kind::IfThenElse, Type::Void, {less(fused, number(1024)), copy, store("out", i, real(0))}});
  checks.simplifies(loop(i, 8, loop(j, 128, guarded)), "(for i 0 8 (for j 0 128 (store out (load in j) i)))");
  checks.simplifies(fused / number(128), "(/ (+ (* i 128) j) 128)");

  // On floats, CINN's back ends disagree about min and NaN, and x + 0 is not x for -0.
  const Expr x = var("x", Type::Float32);
  const Expr y = var("y", Type::Float32);
  checks.simplifies(select(less(i, j), i, j), "(min i j)");
  checks.simplifies(select(less(x, y), x, y), "(select (< x y) x y)");
  checks.simplifies((x * real(1)) + real(0), "(+ x 0.000000)");

  const Expr n = var("n", Type::Int64);
  const Expr wide = make({Kind::Cast, Type::Int64, {i}});
  checks.simplifies((n + wide) - n, "(cast i)");

  // An unknown node takes part as a value, and comes back as the same object.
  const Expr lane = make({Kind::Intrinsic, Type::Int32, {}, "lane"});
  const Expr warp = make({Kind::Intrinsic, Type::Int32, {}, "warp"});
  checks.require(checks.simplifies((lane + warp) - warp, "(lane)") == lane, "the node was copied");
  checks.simplifies(lane - warp, "(- (lane) (warp))");

  // One with effects runs just as often as before.
  Node counter{Kind::Intrinsic, Type::Int32, {}, "ticket"};
  counter.has_effects = true;
  const Expr ticket = make(counter);
  checks.simplifies(ticket - ticket, "(- (ticket) (ticket))");  // NOLINT(misc-redundant-expression)
  checks.simplifies(ticket * number(0), "(* (ticket) 0)");
  const Expr doubled = checks.simplifies(ticket * ((i + number(2)) - i), "(* (ticket) 2)");
  checks.require(doubled->operands.at(0) == ticket, "the node was copied");

  Node barrier{Kind::Intrinsic, Type::Void, {}, "barrier"};
  barrier.has_effects = true;
  checks.simplifies(make({Kind::Block, Type::Void, {store("out", i + number(0), x), make(barrier)}}),
                    "(block (store out x i) (barrier))");
  return checks.passed();
}

}  // namespace
}  // namespace cinn

int main() try { return cinn::run_checks() ? 0 : 1; } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
