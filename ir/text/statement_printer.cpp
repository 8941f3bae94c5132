#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/support/limits.h>
#include <tc/ir/text/loop_kinds.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

constexpr std::size_t kIndent = 2;

template <class Items, class Show>
std::string joined(const Items& items, Show show) {
  std::string text;
  for (const auto& item : items) text.append(&item == items.data() ? "" : ", ").append(show(item));
  return text;
}

std::string shape_text(const std::vector<Expr>& shape) {
  return '[' + joined(shape, [](Expr e) { return to_string(e); }) + ']';
}

std::string parameter_text(const Parameter& parameter) {
  if (!is_known(parameter.type)) return parameter.name;
  return std::string(type_name(parameter.type)) + ' ' + parameter.name +
         (parameter.shape ? shape_text(*parameter.shape) : "");
}

/// `e`, under a cast if it has another type. A name that takes its type from it then reads back the same.
std::string text_as(Type type, Expr e) {
  if (!is_known(type) || type == e.type()) return to_string(e);
  return std::string(type_name(type)) + '(' + to_string(e) + ')';
}

/// Whether the body can go without braces, as it did in the source.
bool stays_bare(const Block& body) {
  if (body.braced || body.stmts.size() != 1 || !body.closing_comments.empty()) return false;
  return body.stmts.front().as<Block>() == nullptr;
}

/// Whether an `else` after the bare `body` would be read as part of it.
bool takes_else(const Block& body) {
  if (!stays_bare(body)) return false;
  const Stmt& stmt = body.stmts.front();
  if (const auto* branch = stmt.as<If>()) return !branch->otherwise || takes_else(*branch->otherwise);
  bool takes = false;
  for_each_block(stmt, [&](const Block& inner) { takes = takes_else(inner); });
  return takes;
}

/// One line for each pure function that `program` calls.
std::vector<std::string> pure_declarations(const Program& program) {
  std::vector<Expr> roots = exprs_in(program.stmts);
  std::erase_if(roots, [](Expr e) { return !e || !e.has_pure_call(); });
  std::set<std::string> lines;
  for (const Expr call : parts_of(roots)) {
    if (!call.is_pure_call()) continue;
    const auto types =
        joined(std::span(call.operands().begin(), call.operands().size()), [](Expr e) { return type_name(e.type()); });
    lines.insert(fmt::format("pure {} {}({})", type_name(call.type()), call.text(), types));
  }
  return {lines.begin(), lines.end()};
}

/// Each `print` starts where the line stands and leaves its last line open.
class StatementPrinter {
 public:
  std::string program(const Program& program) && {
    declarations_ = pure_declarations(program);
    lines(program.stmts, program.closing_comments);
    if (!out_.empty()) out_ += '\n';
    return std::move(out_);
  }

 private:
  void new_line() {
    if (!out_.empty()) out_ += '\n';
    out_.append(depth_ * kIndent, ' ');
    in_comment_ = false;
  }

  void raw_lines(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      new_line();
      out_ += text;
    }
  }

  void end_with_comment(const std::string& comment) {
    if (comment.empty()) return;
    out_.append("  ").append(comment);
    in_comment_ = true;
  }

  void lines(const std::vector<Stmt>& stmts, const std::vector<std::string>& closing_comments) {
    const Stmt* previous = nullptr;
    for (const Stmt& stmt : stmts) {
      const bool after_comma = previous != nullptr && previous->comma_after && !in_comment_;
      if (after_comma) out_ += ',';
      if (after_comma && stmt.comments.empty()) {
        out_ += ' ';
      } else {
        if (previous != nullptr && stmt.blank_line_before) out_ += '\n';
        raw_lines(stmt.comments);
        raw_lines(std::exchange(declarations_, {}));
        new_line();
      }
      print(stmt);
      previous = &stmt;
    }
    raw_lines(closing_comments);
  }

  void print(const Stmt& stmt) {
    try {
      std::visit([&](const auto& node) { print(node); }, stmt.node);
      require_printable(out_.size());
    } catch (const Error& error) {
      throw Error(error.cause(), error.location().line != 0 ? error.location() : stmt.location);
    }
    end_with_comment(stmt.trailing_comment);
  }

  /// `opening` prints what stands between the brace and the statements.
  template <class Opening>
  void braces(const Block& block, Opening opening) {
    out_ += '{';
    const std::size_t start = out_.size();
    ++depth_;
    opening();
    lines(block.stmts, block.closing_comments);
    --depth_;
    if (out_.size() == start && !statement_form_) out_ += '\n';
    new_line();
    out_ += '}';
  }

  void print(const Block& block) {
    braces(block, [] {});
  }

  void body_below(const Block& body) {
    if (stays_bare(body)) return lines(body.stmts, {});
    new_line();
    print(body);
  }

  void body_beside(const Block& body, bool may_be_bare) {
    const bool is_bare = may_be_bare && stays_bare(body);
    if (is_bare && !body.stmts.front().comments.empty()) return lines(body.stmts, {});
    out_ += ' ';
    if (is_bare) return print(body.stmts.front());
    print(body);
  }

  void print(const For& loop) {
    out_ += text::loop_kind_name(loop.kind);
    if (!loop.argument.empty()) out_ += '[' + loop.argument + ']';
    if (loop.kind != LoopKind::Plain) out_ += ' ';
    const bool is_implied = common_type(loop.begin.type(), loop.end.type()) == loop.var.type();
    const Type cast = is_implied ? Type::Unknown : loop.var.type();
    out_ += "for (" + to_string(loop.var) + ", " + text_as(cast, loop.begin) + ", " + text_as(cast, loop.end) + ')';
    const bool outer = std::exchange(statement_form_, loop.brace_on_same_line);
    if (loop.brace_on_same_line) {
      body_beside(loop.body, false);
    } else {
      body_below(loop.body);
    }
    statement_form_ = outer;
  }

  void print(const PolyFor& loop) {
    out_ += loop.parallel ? "parallel poly_for (" : "poly_for (";
    out_ += to_string(loop.var) + ", " + to_string(loop.begin) + ", " + to_string(loop.condition) + ", " +
            to_string(loop.step) + ')';
    body_below(loop.body);
  }

  void print(const If& branch) {
    out_ += "if (" + to_string(branch.condition) + ')';
    body_beside(branch.then, !branch.otherwise || !takes_else(branch.then));
    if (!branch.otherwise) return;
    if (in_comment_) {
      new_line();
    } else {
      out_ += ' ';
    }
    out_ += "else";
    body_beside(*branch.otherwise, true);
  }

  void print(const Let& let) {
    out_ += let.type_spelling.empty() ? type_name(let.var.type()) : std::string_view(let.type_spelling);
    out_ += ' ' + to_string(let.var);
    if (let.value) out_ += " = " + to_string(let.value);
  }

  void print(const Allocate& local) {
    if (local.shared) out_ += "shared ";
    out_ += parameter_text({local.buffer.name, local.buffer.element, local.buffer.shape});
  }

  void print(const Store& store) { out_ += to_string(store.target) + " = " + to_string(store.value); }

  /// A line that starts with a sign would continue the one before it.
  void print(const Evaluate& evaluate) {
    const std::string text = to_string(evaluate.value);
    out_ += text.starts_with('-') ? '(' + text + ')' : text;
  }

  void print(const Assume& assume) {
    out_ += (assume.builtin ? "__builtin_assume(" : "assume (") + to_string(assume.condition) + ')';
  }

  void print(const ScheduleBlock& block) {
    out_ += block.statement_form ? "Schedule (" + block.name + ") " : "ScheduleBlock(" + block.name + ')';
    if (!block.statement_form) new_line();
    const bool outer = std::exchange(statement_form_, block.statement_form);
    braces(block.body, [&] {
      if (!block.bindings.empty()) {
        new_line();
        out_ += joined(block.bindings, [](const Binding& b) { return to_string(b.var); }) + " = axis.bind(" +
                joined(block.bindings, [](const Binding& b) { return text_as(b.var.type(), b.value); }) + ')';
      }
      raw_lines(block.annotations);
    });
    statement_form_ = outer;
  }

  void print(const FunctionDef& function) {
    out_ += "function " + function.name + " (" + joined(function.parameters, parameter_text) + ')';
    body_below(function.body);
  }

  void print(const Wrapper& wrapper) {
    const std::string_view margin = wrapper.heading.starts_with("Module") ? "\n" : "";
    out_.append(wrapper.heading).append(" {").append(margin);
    lines(wrapper.body.stmts, wrapper.body.closing_comments);
    out_ += margin;
    new_line();
    out_ += '}';
    end_with_comment(wrapper.closing_comment);
  }

  std::string out_;
  /// They go below the comments that open the file.
  std::vector<std::string> declarations_;
  std::size_t depth_ = 0;
  /// The open line ends in a comment, so nothing can follow on it.
  bool in_comment_ = false;
  /// Within CINN's statement form, where an empty block holds no blank line.
  bool statement_form_ = false;
};

}  // namespace

std::string to_string(const Program& program) { return StatementPrinter().program(program); }

}  // namespace tc
