#include <tc/egraph/parallel.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/transform/copier.h>
#include <tc/ir/transform/edit.h>

namespace tc::egraph {
namespace {

void for_each_outermost_function(std::vector<Stmt>& stmts, const std::function<void(FunctionDef&)>& visit) {
  for (Stmt& stmt : stmts) {
    if (auto* function = stmt.as<FunctionDef>()) {
      visit(*function);
    } else {
      edit_blocks(stmt, [&](Block& body) { for_each_outermost_function(body.stmts, visit); });
    }
  }
}

}  // namespace

void run_on_threads(std::size_t threads, std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures(count);
  const auto serve = [&](std::size_t worker) {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(worker, index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<std::jthread> others;
  for (std::size_t worker = 1; worker < threads; ++worker) {
    try {
      others.emplace_back(serve, worker);
    } catch (const std::system_error&) {
      break;  // The threads that did start do all the work.
    }
  }
  serve(0);
  others.clear();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void split_program(Program program, const Options& options, std::vector<Part>& parts) {
  const std::size_t first = parts.size();
  parts.push_back({{}, &options});
  // Dropping a dead branch moves and removes statements, so a placeholder carries its part's number as its name.
  for_each_outermost_function(program.stmts, [&](FunctionDef& function) {
    FunctionDef placeholder{.name = std::to_string(parts.size() - first)};
    parts.push_back({{}, &options});
    parts.back().program.stmts.emplace_back().node = std::exchange(function, std::move(placeholder));
  });
  parts[first].program = std::move(program);
  for (Part& part : std::span(parts).subspan(first)) {
    const bool has_threads = std::ranges::any_of(part.program.stmts, binds_threads);
    part.target = options.target.value_or(has_threads ? Target::Cuda : Target::Cpu);
  }
}

Program join_program(std::span<Part> parts) {
  Program program = std::move(parts.front().program);
  for_each_outermost_function(program.stmts, [&](FunctionDef& placeholder) {
    placeholder = std::get<FunctionDef>(std::move(parts[std::stoul(placeholder.name)].program.stmts.front().node));
  });
  return program;
}

void rewrite_parts(Context& context, std::span<Part> parts, std::size_t threads, const RewritePart& rewrite) {
  if (threads <= 1) {
    for (Part& part : parts) rewrite(0, context, part.program, *part.options, part.target);
    return;
  }
  // Expressions are immutable, so only adding to the shared context needs the lock.
  std::mutex context_mutex;
  run_on_threads(threads, parts.size(), [&](std::size_t worker, std::size_t index) {
    Part& part = parts[index];
    Context own(context.dialect());
    Options options = *part.options;
    Copier inward(own);
    inward.copy(options.assumptions);
    inward.copy(part.program.stmts);
    rewrite(worker, own, part.program, options, part.target);
    const std::scoped_lock lock(context_mutex);
    Copier(context).copy(part.program.stmts);
  });
}

}  // namespace tc::egraph
