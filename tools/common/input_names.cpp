#include <tc/tools/common/input_names.h>

#include <algorithm>
#include <cctype>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/conventions.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

/// The names in `part` itself. A form such as `A[Ramp(i, 1, 4)]` or `Tensor(A, [8])` has them in its text.
std::vector<std::string_view> own_names(Expr part) {
  if (part.op() == Op::Var || part.op() == Op::Load || part.op() == Op::Extern) return {part.text()};
  std::vector<std::string_view> words;
  if (part.op() != Op::Verbatim) return words;
  const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  const std::string_view text = part.text();
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), is_in_word);
    end = std::find_if_not(begin, text.end(), is_in_word);
    if (begin != end) words.emplace_back(begin, end);
  }
  return words;
}

}  // namespace

SortedNames names_in(Expr expr) {
  SortedNames names;
  for (const Expr part : parts_of(expr)) {
    for (const std::string_view name : own_names(part)) names.emplace(name);
  }
  return names;
}

void InputNames::add(const Program& program) {
  walk(program.stmts, [&](const Stmt& stmt) {
    add_declarations(stmt);
    for_each_expr(stmt, [&](Expr root) { add_uses(root); });
  });
  const Conventions& conventions = conventions_of(dialect_of(program.stmts));
  for (const auto& [name, declaration] : free_names(program)) {
    free.emplace(conventions.memory_named(*free.insert(name.substr(0, name.find('('))).first));
  }
}

bool InputNames::is_handle(std::string_view name) const {
  if (name.size() < 2 || !name.starts_with('_') || values_.contains(name)) return false;
  return free.contains(name.substr(1)) || (free.contains(name) && !arguments_.contains(name));
}

void InputNames::add_declarations(const Stmt& stmt) {
  for_each_declared(stmt, [&](Expr var) { local[std::string(var.text())].insert(var.type()); });
  if (const auto* allocation = stmt.as<Allocate>()) local[allocation->buffer.name].insert(allocation->buffer.element);
  if (const auto* function = stmt.as<FunctionDef>()) {
    for (const Parameter& parameter : function->parameters) {
      if (parameter.type != Type::Unknown) values_.insert(parameter.name);
    }
  }
}

void InputNames::add_uses(Expr root) {
  for (const Expr part : parts_of(root)) {
    for (const std::string_view name : own_names(part)) {
      if (part.op() == Op::Verbatim) {
        free.emplace(name);
        if (part.text().find(std::string(name) + '[') != std::string_view::npos) values_.emplace(name);
      } else if (part.op() != Op::Var || part == root) {
        values_.emplace(name);
      }
    }
    for (const Expr operand : part.operands()) {
      if (operand.op() == Op::Var) (part.op() == Op::Extern ? arguments_ : values_).emplace(operand.text());
    }
  }
}

}  // namespace tc
