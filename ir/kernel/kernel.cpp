#include <tc/ir/kernel/kernel.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/kernel/free_names.h>
#include <tc/ir/kernel/launch.h>
#include <tc/ir/kernel/reduction_calls.h>
#include <tc/ir/kernel/retype.h>
#include <tc/ir/kernel/scalarize.h>
#include <tc/ir/kernel/shapes.h>
#include <tc/ir/kernel/source_kernels.h>
#include <tc/ir/kernel/structure.h>
#include <tc/ir/kernel/temporaries.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/text/printer.h>

// Makes explicit what a dump leaves out, so that the interpreter and the back ends guess nothing:
//
//   function f (_A, _B)                          function f (float32 A[63], float32 B[32])
//     if (threadIdx.x < 32)                        thread_bind[threadIdx.x] for (threadIdx.x, 0, 32)
//       B[threadIdx.x] = A[threadIdx.x * 2]          if (threadIdx.x < 32) B[threadIdx.x] = A[threadIdx.x * 2]
//
// Each step of `build` rests on those before it: the types give the guards a meaning, the guards give the threads
// their sizes, and the ranges of the indices give the shapes.
namespace tc {
namespace {

/// Makes the kernel of one function, by settling what its text leaves out. Each step needs those before it: the free
/// names and their types, the sizes of free thread indices, the shapes of buffers, the launch, and which buffers are
/// temporaries.
///
/// From the dump `if (threadIdx.x < 32) { B[threadIdx.x] = A[threadIdx.x] * 2.0f }`, the guard gives 32 threads, the
/// range of the index gives `A` and `B` the type `float32[32]`, and a loop bound to threadIdx.x goes around the body.
class Builder {
 public:
  Builder(Context& context, KernelOptions options, std::vector<std::string>& notes, SourceKernel source)
      : context_(context),
        options_(std::move(options)),
        notes_(notes),
        kernel_(std::move(source.kernel)),
        header_(source.header) {}

  Kernel build() && {
    settle_names();
    check_bound_loops(kernel_.body);
    kernel_.inferred.thread_sizes = size_free_threads(context_, kernel_, thread_indices_, options_, notes_);
    bind_free_threads(context_, kernel_);
    fill_in_shapes();
    kernel_.launch = find_launch(context_, kernel_);
    choose_temporaries();
    finish();
    check_collectives(context_, kernel_);
    check_scheduled(kernel_);
    return std::move(kernel_);
  }

  Kernel build_like(const Kernel& model) && {
    options_ = with_parameters_of(model, std::move(options_));
    for (const Allocate& local : model.inferred.temporaries) {
      options_.declarations[local.buffer.name] = {local.buffer.element, local.buffer.shape};
    }
    settle_names();
    kernel_.parameters = model.parameters;
    kernel_.inferred = model.inferred;
    bind_free_threads(context_, kernel_);
    finish();
    // Splitting a serial loop copies the nest in it.
    if (model.launch.perfect_nest) kernel_.launch.perfect_nest = works_only_in_whole_nests(kernel_);
    return std::move(kernel_);
  }

 private:
  void settle_names() {
    for (const auto& [name, declaration] : options_.declarations) {
      if (!declaration.definitions.empty()) names_[name] = declaration;
    }
    read_reductions(context_, kernel_.body, options_.declarations);
    if (header_ != nullptr) read_declarations(*header_);
    free_ = find_free_names(kernel_.body, names_);
    for (const FreeName& use : free_) uses_.emplace(use.name, &use);
    if (header_ != nullptr) {
      for (const Parameter& parameter : *header_) add_from_header(parameter);
    }
    for (const bool buffers : {true, false}) {
      for (const FreeName& name : free_) {
        if (name.is_buffer == buffers && !has_parameter(name.name)) add_undeclared(name);
      }
    }
    add_sizes_of_shapes();
    apply_types(context_, kernel_.body, names_);
    isolate_reductions(context_, kernel_.body);
  }

  void finish() {
    allocate_temporaries();
    assume_sizes();
    kernel_.launch = find_launch(context_, kernel_);
  }

  void read_declarations(const std::vector<Parameter>& header) {
    for (const Parameter& parameter : header) {
      if (parameter.type == Type::Opaque) {
        throw Error(fmt::format("cannot run `{}`, which is a vector or a pointer", parameter.name), kernel_.location);
      }
      if (is_known(parameter.type)) names_[parameter.name] = {parameter.type, parameter.shape};
    }
  }

  const FreeName* find_use(std::string_view name) const {
    const auto found = uses_.find(name);
    return found == uses_.end() ? nullptr : found->second;
  }

  bool has_parameter(const std::string& name) const { return parameter_names_.contains(name); }

  void add_from_header(const Parameter& parameter) {
    std::string name = parameter.name;
    const bool is_typed = is_known(parameter.type);
    if (!is_typed && name.starts_with('_') && find_use(name) == nullptr) name.erase(0, 1);
    if (has_parameter(name)) throw Error(fmt::format("two parameters are named `{}`", name), kernel_.location);
    const auto given = options_.declarations.find(name);
    const bool is_given_scalar = given != options_.declarations.end() && !given->second.shape && name == parameter.name;
    const bool is_buffer =
        is_typed ? parameter.shape.has_value() : !conventions_of(context_).is_size(name) && !is_given_scalar;
    const FreeName* use = find_use(name);
    add_parameter(use != nullptr ? *use
                                 : FreeName{.name = name, .is_buffer = is_buffer, .first_use = kernel_.location});
  }

  void add_undeclared(const FreeName& use) {
    if (!use.is_buffer && axis_named(use.name)) {
      names_[use.name] = {is_integer(use.type) ? use.type : Type::Int32};
      thread_indices_.push_back(context_.var(use.name, names_[use.name].type));
    } else if (header_ != nullptr && use.written) {
      declare(use);
      temporaries_.push_back(&use);
    } else {
      add_parameter(use);
      if (header_ != nullptr)
        notes_.push_back(fmt::format("`{}` is added to the parameters of `{}`", use.name, kernel_.name));
    }
  }

  void add_parameter(const FreeName& use) {
    const bool in_header = names_.contains(use.name);
    const bool is_declared = in_header || options_.declarations.contains(use.name);
    const Declaration& declaration = declare(use);
    const bool is_size =
        !is_declared && !use.is_buffer && conventions_of(context_).is_size(use.name) && is_index(declaration.type);
    kernel_.parameters.push_back({use.name, declaration.type, declaration.shape, use.is_buffer && use.read, use.written,
                                  is_size, in_header && use.is_buffer});
    parameter_names_.insert(use.name);
    // Until the shape is inferred, an empty one marks it as a buffer.
    if (use.is_buffer && !declaration.shape) kernel_.parameters.back().shape.emplace();
  }

  /// Settles the type of a name: by the header, else by the options, else by its uses.
  const Declaration& declare(const FreeName& use) {
    const bool in_header = names_.contains(use.name);
    if (!in_header) {
      const auto given = options_.declarations.find(use.name);
      names_[use.name] = given != options_.declarations.end() ? given->second : Declaration{inferred_type(use)};
    }
    const Declaration& declaration = names_[use.name];
    if (declaration.shape ? !use.is_buffer : use.is_buffer && in_header) {
      throw Error(fmt::format("`{}` is used both as a buffer and as a scalar", use.name), use.first_use);
    }
    if (use.is_buffer && !declaration.shape) shapeless_.push_back(use.name);
    return declaration;
  }

  Type inferred_type(const FreeName& use) {
    if (use.conflicting_type != Type::Unknown) {
      throw Error(fmt::format("`{}` is used both as {} and as {}; give its type with --type", use.name,
                              type_name(use.type), type_name(use.conflicting_type)),
                  use.first_use);
    }
    if (is_known(use.type)) return use.type;
    if (!use.is_buffer && conventions_of(context_).is_size(use.name)) return Type::Int64;
    const Type type = use.needs_integer ? Type::Int32 : Type::Float32;
    if (!use.is_buffer) notes_.push_back(fmt::format("`{}` is taken as {}", use.name, type_name(type)));
    return type;
  }

  /// A given shape may name a size that the body does not.
  void add_sizes_of_shapes() {
    Block buffers;
    for (const auto& [name, declaration] : names_) {
      if (!declaration.shape) continue;
      if (std::ranges::any_of(*declaration.shape, &Expr::has_load)) {
        throw Error(fmt::format("the shape of `{}` reads memory", name), kernel_.location);
      }
      buffers.stmts.push_back({Allocate{{name, declaration.type, *declaration.shape}}, kernel_.location});
    }
    for (FreeName& size : find_free_names(buffers, names_)) {
      if (conventions_of(context_).is_size(size.name)) size.type = Type::Int64;
      size.needs_integer = true;
      if (!names_.contains(size.name)) add_undeclared(size);
    }
    apply_types(context_, buffers, names_);
    for (const Stmt& stmt : buffers.stmts) {
      const Buffer& buffer = stmt.as<Allocate>()->buffer;
      names_[buffer.name].shape = buffer.shape;
    }
  }

  void fill_in_shapes() {
    const std::vector<std::vector<Expr>> shapes = infer_shapes(context_, kernel_, shapeless_);
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      Declaration& buffer = names_[shapeless_[i]];
      buffer.shape = shapes[i];
      notes_.push_back(fmt::format("`{}` is taken as {}", shapeless_[i], spelling_of(buffer.type, buffer.shape)));
    }
    for (KernelParameter& parameter : kernel_.parameters) parameter.shape = names_[parameter.name].shape;
  }

  void choose_temporaries() {
    const Temporaries judge(kernel_);
    const std::unordered_set<std::string_view> shapeless(shapeless_.begin(), shapeless_.end());
    std::unordered_set<std::string_view> chosen;
    for (const FreeName& use : free_) {
      const bool is_open = header_ == nullptr && use.written && shapeless.contains(use.name);
      if (!is_open || !judge.is_temporary(use.name)) continue;
      chosen.insert(use.name);
      temporaries_.push_back(&use);
    }
    std::erase_if(kernel_.parameters,
                  [&](const KernelParameter& parameter) { return chosen.contains(parameter.name); });
    for (const FreeName* use : temporaries_) {
      const bool shared = judge.is_shared(use->name, use->first_use);
      const Declaration& buffer = names_[use->name];
      kernel_.inferred.temporaries.push_back(
          {{use->name, buffer.type, buffer.shape.value_or(std::vector<Expr>())}, shared});
      notes_.push_back(fmt::format("`{}` {}, so it is taken as a {} buffer", use->name,
                                   header_ != nullptr ? "is not a parameter" : "would be raced on as a parameter",
                                   shared ? "shared" : "local"));
    }
  }

  void allocate_temporaries() {
    std::vector<Stmt> allocations;
    for (const Allocate& local : kernel_.inferred.temporaries) {
      const FreeName* use = find_use(local.buffer.name);
      if (use != nullptr) allocations.push_back({local, use->first_use});
    }
    if (allocations.empty()) return;
    const bool any_shared = std::ranges::any_of(kernel_.inferred.temporaries, &Allocate::shared);
    std::vector<Stmt>& stmts = (any_shared ? kernel_.body : thread_body(kernel_.body)).stmts;
    stmts.insert(stmts.begin(), allocations.begin(), allocations.end());
  }

  void assume_sizes() {
    std::vector<Stmt> facts;
    for (const KernelParameter& parameter : kernel_.parameters) {
      if (!parameter.is_implicit_size) continue;
      const Expr size = context_.var(parameter.name, parameter.type);
      facts.push_back({Assume{context_.binary(Op::Ge, size, context_.integer(parameter.type, 0))}, kernel_.location});
    }
    for (const Expr limit : thread_size_limits(context_, kernel_)) facts.push_back({Assume{limit}, kernel_.location});
    kernel_.body.stmts.insert(kernel_.body.stmts.begin(), facts.begin(), facts.end());
  }

  Context& context_;
  KernelOptions options_;
  std::vector<std::string>& notes_;
  Kernel kernel_;
  const std::vector<Parameter>* header_;
  std::vector<FreeName> free_;
  std::unordered_map<std::string_view, const FreeName*> uses_;
  std::unordered_set<std::string> parameter_names_;
  /// What is settled so far about the parameters and free names.
  Declarations names_;
  std::vector<std::string> shapeless_;
  std::vector<const FreeName*> temporaries_;
  std::vector<Expr> thread_indices_;
};

std::size_t depth_with_shapes(const Program& program, const KernelOptions& options) {
  std::size_t depth = nesting_depth(program.stmts);
  for (const auto& [name, declaration] : options.declarations) {
    if (!declaration.shape) continue;
    for (const Expr extent : *declaration.shape) depth = std::max<std::size_t>(depth, extent.depth());
  }
  return depth;
}

}  // namespace

Kernels make_kernels(Context& context, const Program& program, const KernelOptions& options) {
  Kernels result;
  with_stack_for(depth_with_shapes(program, options), [&] {
    std::vector<SourceKernel> sources = find_source_kernels(program);
    const bool skips_hosts = options.function.empty() && !std::ranges::all_of(sources, &SourceKernel::is_host_function);
    for (SourceKernel& source : sources) {
      if (!options.function.empty() && source.kernel.name != options.function) continue;
      if (skips_hosts && source.is_host_function()) {
        result.notes.push_back(fmt::format("`{}` is a host function, and is left out", source.kernel.name));
        continue;
      }
      scalarize(context, source.kernel.body, program);
      result.kernels.push_back(Builder(context, options, result.notes, std::move(source)).build());
    }
  });
  if (result.kernels.empty() && !options.function.empty()) {
    throw Error(fmt::format("there is no function named `{}`", options.function));
  }
  return result;
}

KernelOptions with_parameters_of(const Kernel& kernel, KernelOptions options) {
  options.function = kernel.name;
  for (const KernelParameter& parameter : kernel.parameters) {
    options.declarations[parameter.name] = {parameter.type, parameter.shape};
  }
  return options;
}

Kernel make_kernel_like(Context& context, const Program& optimized, const Kernel& input, const KernelOptions& options) {
  Kernel kernel;
  with_stack_for(depth_with_shapes(optimized, with_parameters_of(input, options)), [&] {
    std::vector<SourceKernel> sources = find_source_kernels(optimized);
    const auto found =
        std::ranges::find(sources, input.name, [](const SourceKernel& source) { return source.kernel.name; });
    // Bare statements that were all dead leave nothing behind.
    SourceKernel source =
        found != sources.end() ? std::move(*found) : SourceKernel{{.name = input.name, .location = input.location}};
    scalarize(context, source.kernel.body, optimized);
    std::vector<std::string> notes;
    kernel = Builder(context, options, notes, std::move(source)).build_like(input);
  });
  return kernel;
}

}  // namespace tc
