#include <tc/ir/kernel/source_kernels.h>

#include <algorithm>
#include <array>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

constexpr std::array<std::string_view, 3> kHostCallees = {"cinn_call_", "cinn_get_value_in_", "infer_shape_set_value"};

bool is_host_call(Expr expr) {
  return is_runtime_call(expr) &&
         std::ranges::any_of(kHostCallees, [&](std::string_view start) { return expr.text().starts_with(start); });
}

bool holds_function(const Block& block) {
  return any_statement(block, [](const Stmt& stmt) { return stmt.as<FunctionDef>() != nullptr; });
}

std::vector<Stmt>& bare_statements(std::vector<SourceKernel>& sources, Location location) {
  const auto found = std::ranges::find_if(sources, [](const SourceKernel& source) { return source.header == nullptr; });
  SourceKernel& source =
      found != sources.end() ? *found : sources.emplace_back(SourceKernel{{.name = "kernel", .location = location}});
  return source.kernel.body.stmts;
}

void gather(const std::vector<Stmt>& stmts, std::vector<SourceKernel>& sources) {
  for (const Stmt& stmt : stmts) {
    const auto* block = stmt.as<Block>();
    if (const auto* function = stmt.as<FunctionDef>()) {
      sources.push_back(
          {{.name = function->name, .body = function->body, .location = stmt.location}, &function->parameters});
    } else if (const auto* wrapper = stmt.as<Wrapper>()) {
      gather(wrapper->body.stmts, sources);
    } else if (block != nullptr && holds_function(*block)) {
      gather(block->stmts, sources);
    } else {
      bare_statements(sources, stmt.location).push_back(stmt);
    }
  }
}

}  // namespace

bool SourceKernel::is_host_function() const {
  return header != nullptr && any_statement(kernel.body, [](const Stmt& stmt) {
           bool calls = false;
           for_each_expr(stmt, [&](Expr expr) {
             calls = calls || (expr.has_extern() && std::ranges::any_of(parts_of(expr), is_host_call));
           });
           return calls;
         });
}

std::vector<SourceKernel> find_source_kernels(const Program& program) {
  std::vector<SourceKernel> sources;
  gather(program.stmts, sources);
  return sources;
}

}  // namespace tc
