#include <tc/ir/transform/plain_form.h>

#include <algorithm>
#include <span>
#include <utility>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/conventions.h>
#include <tc/ir/support/scoped_map.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/statement_list.h>

namespace tc {
namespace {

const FunctionDef* only_function(const Program& program) {
  return program.stmts.size() == 1 ? program.stmts.front().as<FunctionDef>() : nullptr;
}

/// The lets and buffers that what follows a list of statements may use, in order.
std::vector<std::string_view> outermost_names(const Program& program) {
  std::vector<std::string_view> names;
  for (const Stmt& stmt : program.stmts) {
    if (const auto* let = stmt.as<Let>()) names.push_back(let->var.text());
    if (const auto* local = stmt.as<Allocate>()) names.emplace_back(local->buffer.name);
  }
  return names;
}

/// Whether the outermost declarations can keep their names: none hides another, or a free name.
bool can_keep_outermost_names(const Program& program) {
  const std::vector<std::string_view> names = outermost_names(program);
  if (names.empty()) return true;
  const Declarations free = free_names(program);
  const Conventions& conventions = conventions_of(dialect_of(program.stmts));
  NameSet hidden;
  for (const auto& [name, declaration] : free) hidden.insert({name, conventions.memory_named(name)});
  const auto is_free = [&](std::string_view name) { return hidden.contains(name); };
  return NameSet(names.begin(), names.end()).size() == names.size() && std::ranges::none_of(names, is_free);
}

/// Goes through the program once, with a scoped map from each name to the one that it has become. A declaration keeps
/// its name unless that is visible where it stands, or would be shared by a let and any other declaration. So every use
/// still finds the declaration that it found before, and goes on finding it wherever its statement moves.
///
/// For example, `ScheduleBlock(B) { i = axis.bind(i + 1); B[i] = 0 }` in a loop over `i` becomes the two statements
/// `int32 i_0 = i + 1` and `B[i_0] = 0`.
class Renamer {
 public:
  Renamer(Context& context, NamePool& pool) : context_(context), pool_(pool) {}

  /// No declaration may take `name`, or the name that it is an alias of.
  void reserve(std::string_view name) {
    for (const std::string_view each : {name, memory_named(name)}) meanings_.add(kept(each), kept(each));
  }

  /// A buffer that is declared under `name` is no alias.
  void reserve_buffer(std::string_view name) { buffers_.insert(kept(name)); }

  bool has_changed() const { return has_renamed_ || has_dissolved_; }

  void rename(Block& block) {
    ++depth_;
    const Meanings::Scope scope(meanings_);
    const bool is_alone = block.stmts.size() == 1;
    rebuild(block, [&](Stmt stmt, StatementList& list) { rename(std::move(stmt), list, is_alone); });
    block.braced = true;
    --depth_;
  }

 private:
  using Meanings = ScopedMap<std::string_view, std::string_view>;

  std::string_view kept(std::string_view name) { return context_.var(name, Type::Opaque).text(); }

  std::string_view meaning_of(std::string_view name) const {
    const std::string_view* meaning = meanings_.find(name);
    return meaning != nullptr ? *meaning : name;
  }

  std::string_view memory_named(std::string_view name) const { return conventions_of(context_).memory_named(name); }

  /// An alias follows a local buffer that is renamed.
  std::string_view buffer_meant_by(std::string_view name) const {
    if (buffers_.contains(meaning_of(name))) return meaning_of(name);
    const std::string_view memory = meaning_of(memory_named(name));
    return memory != memory_named(name) && buffers_.contains(memory) ? memory : meaning_of(name);
  }

  void rename(Expr& root) {
    if (!has_renamed_) return;
    root = Rebuilder([&](Expr e, Operands operands) {
      if (e.op() == Op::Var) return context_.var(meaning_of(e.text()), e.type());
      if (e.op() == Op::Load) return context_.load(buffer_meant_by(e.text()), e.type(), operands);
      return context_.with_operands(e, operands);
    })(root);
  }

  /// A let's name is its own in the whole program. Loops and buffers in scopes apart may share one.
  std::string_view declare(std::string_view given, bool is_let) {
    const std::string_view name = kept(given);
    const bool is_taken =
        meanings_.find(name) != nullptr || lets_.contains(name) || (is_let && ever_declared_.contains(name));
    const std::string_view meaning = is_taken ? kept(pool_.fresh(std::string(name) + '_')) : name;
    meanings_.add(name, meaning);
    has_renamed_ |= is_taken;
    ever_declared_.insert(name);
    if (is_let) lets_.insert(meaning);
    return meaning;
  }

  void declare(Expr& var, bool is_let) { var = context_.var(declare(var.text(), is_let), var.type()); }

  void rename(Stmt stmt, StatementList& list, bool is_alone) {
    stmt.comma_after = false;
    // A let or a buffer lasts to the end of its block, and any other name to the end of its statement.
    std::optional<Meanings::Scope> scope;
    if (stmt.as<Let>() == nullptr && stmt.as<Allocate>() == nullptr) scope.emplace(meanings_);
    if (auto* poly = stmt.as<PolyFor>()) {
      rename(poly->begin);
      declare(poly->var, false);
      rename(poly->condition);
      rename(poly->step);
    } else {
      edit_exprs(stmt, [this](Expr& e) { rename(e); });
    }
    // The names of the outermost ones are reserved.
    if (auto* let = stmt.as<Let>(); let != nullptr && depth_ > 1) declare(let->var, true);
    if (auto* local = stmt.as<Allocate>()) {
      if (depth_ > 1) local->buffer.name = declare(local->buffer.name, false);
      reserve_buffer(local->buffer.name);
    }
    if (auto* loop = stmt.as<For>()) declare(loop->var, false);
    auto* scheduled = stmt.as<ScheduleBlock>();
    std::vector<Stmt> lets;
    if (scheduled != nullptr) {
      for (Binding& binding : scheduled->bindings) {
        declare(binding.var, true);
        lets.push_back(made_from(stmt, Let{binding.var, binding.value}));
      }
    }
    edit_blocks(stmt, [this](Block& block) { rename(block); });

    Block* body = scheduled != nullptr ? &scheduled->body : stmt.as<Block>();
    if (body == nullptr) {
      list.add(std::move(stmt));
      return;
    }
    has_dissolved_ = true;
    Block inner = std::move(*body);
    inner.stmts.insert(inner.stmts.begin(), lets.begin(), lets.end());
    list.splice(std::move(stmt), std::move(inner), is_alone);
  }

  Context& context_;
  NamePool& pool_;
  Meanings meanings_;
  NameSet ever_declared_;
  NameSet lets_;
  NameSet buffers_;
  int depth_ = 0;
  bool has_renamed_ = false;
  bool has_dissolved_ = false;
};

bool may_refer_to(Expr e, const NameSet& declared, const NameSet& buffers) {
  if (e.leaf_key()) return true;
  // A vector variable can be indexed like a buffer.
  if (e.op() == Op::Load) return declared.contains(e.text()) && !buffers.contains(e.text());
  if (e.op() != Op::Verbatim) return false;
  const std::string_view form = e.text();
  constexpr std::string_view kSeparators = " ()[]<>,:*\x01";
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = form.find_first_of(kSeparators, start);
    if (declared.contains(form.substr(start, end - start))) return true;
  }
  return false;
}

}  // namespace

bool has_plain_form(const Program& program) {
  const FunctionDef* function = only_function(program);
  const std::vector<Stmt>& stmts = function != nullptr ? function->body.stmts : program.stmts;
  NameSet buffers;
  for (const Parameter& parameter : function != nullptr ? function->parameters : std::span<const Parameter>()) {
    if (parameter.shape) buffers.insert(parameter.name);
  }
  const auto is_guess = [&](Expr e) { return e.op() == Op::Load && !buffers.contains(e.text()); };
  bool is_possible = can_keep_outermost_names(program);
  walk(stmts, [&](const Stmt& stmt) {
    is_possible &= stmt.as<FunctionDef>() == nullptr;
    if (const auto* local = stmt.as<Allocate>()) buffers.insert(local->buffer.name);
    const auto* block = stmt.as<ScheduleBlock>();
    for (const Binding& binding : block != nullptr ? block->bindings : std::span<const Binding>()) {
      is_possible &= is_known(binding.var.type()) && std::ranges::none_of(parts_of(binding.value), is_guess);
    }
  });
  const NameSet declared = names_declared_in(stmts);
  return is_possible &&
         std::ranges::none_of(parts_of(exprs_in(stmts)), [&](Expr e) { return may_refer_to(e, declared, buffers); });
}

bool make_plain(Context& context, Program& program, Operands others, NamePool& names) {
  Renamer renamer(context, names);
  for (const auto& [name, declaration] : free_names(program)) {
    renamer.reserve(name);
    if (declaration.shape) renamer.reserve_buffer(name);
  }
  for (const std::string_view name : outermost_names(program)) renamer.reserve(name);
  for (const Expr part : parts_of(others)) renamer.reserve(part.text());
  edit_as_block(program, [&](Block& block) { renamer.rename(block); });
  return renamer.has_changed();
}

}  // namespace tc
