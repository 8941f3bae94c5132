#include <tc/codegen/run/bind.h>

#include <fmt/core.h>

#include <tc/codegen/run/memory.h>
#include <tc/codegen/run/npy.h>
#include <tc/codegen/run/sizes.h>
#include <tc/ir/eval/sampler.h>
#include <tc/ir/support/numerals.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

std::optional<Value> parse_scalar(std::string_view text, Type type) {
  if (type == Type::Bool && (text == "true" || text == "false")) return Value::boolean(text == "true");
  if (const auto real = parse_number<double>(text); real && is_float(type))
    return as_scalar(Value::real(Type::Float64, *real), type);
  if (const auto whole = parse_number<std::int64_t>(text)) return as_scalar(Value::integer(Type::Int64, *whole), type);
  const auto large = parse_number<std::uint64_t>(text);
  return large ? as_scalar({Type::UInt64, *large}, type) : std::nullopt;
}

/// A parameter's values depend on its name and not its position, so two versions of a kernel get the same inputs.
Sampler sampler_for(const std::string& name, std::uint64_t seed) {
  std::vector<std::uint64_t> words = {seed, seed >> 32};
  for (const char letter : name) words.push_back(static_cast<unsigned char>(letter));
  std::seed_seq sequence(words.begin(), words.end());
  return Sampler(std::mt19937_64(sequence));
}

class Binder {
 public:
  Binder(const Kernel& kernel, std::uint64_t seed, Valuation scalars)
      : kernel_(kernel), seed_(seed), arrays_(kernel.parameters.size()), scalars_(std::move(scalars)) {}

  void assign(const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == assignment.size()) {
      throw Error("'" + assignment + "' is not NAME=NUMBER or NAME=FILE.npy");
    }
    const std::size_t position = position_of(assignment.substr(0, equals));
    const KernelParameter& parameter = kernel_.parameters[position];
    const std::string text = assignment.substr(equals + 1);
    if (arrays_[position] || scalars_.contains(parameter.name)) throw Error("'" + parameter.name + "' is given twice");
    if (parameter.shape) {
      if (parse_number<double>(text)) throw Error("'" + parameter.name + "' is a buffer, and takes a .npy file");
      arrays_[position] = read_npy(text);
    } else if (const std::optional<Value> value = parse_scalar(text, parameter.type)) {
      scalars_.emplace(parameter.name, *value);
    } else {
      throw Error(fmt::format("'{}' has type {}, and '{}' is not such a value", parameter.name,
                              type_name(parameter.type), text));
    }
  }

  Valuation given() {
    infer_scalars();
    check_assumptions();
    return scalars_;
  }

  BoundArguments finish() {
    complete_scalars();
    check_assumptions();
    require_memory(kernel_, scalars_);
    std::string drawn;
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const KernelParameter& parameter = kernel_.parameters[i];
      std::optional<Array>& array = arrays_[i];
      if (!parameter.shape) {
        bound_.arguments.emplace_back(scalars_.at(parameter.name));
        continue;
      }
      if (!array && parameter.read) drawn += (drawn.empty() ? "" : ", ") + parameter.name;
      bound_.arguments.emplace_back(array ? std::move(*array) : make_array(parameter));
    }
    if (!drawn.empty()) bound_.notes.push_back(fmt::format("filled {} with random values from seed {}", drawn, seed_));
    check_arguments(kernel_, bound_.arguments);
    return std::move(bound_);
  }

 private:
  std::size_t position_of(const std::string& name) const {
    std::string names;
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      if (kernel_.parameters[i].name == name) return i;
      names += (i == 0 ? "; it has " : ", ") + kernel_.parameters[i].name;
    }
    throw Error(fmt::format("'{}' has no parameter '{}'{}", kernel_.name, name, names));
  }

  void check_assumptions() const {
    if (const Stmt* broken = broken_assumption(kernel_, scalars_)) {
      throw Error("the arguments break the assumption " + abridged(broken->as<Assume>()->condition), broken->location);
    }
  }

  void infer_scalars() {
    GivenShapes shapes;
    for (const std::optional<Array>& array : arrays_) shapes.push_back(array ? &array->shape() : nullptr);
    infer_sizes(kernel_, shapes, scalars_);
  }

  void complete_scalars() {
    infer_scalars();
    const Valuation settled = scalars_;
    choose_sizes(kernel_, scalars_);
    for (const KernelParameter& parameter : kernel_.parameters) {
      if (parameter.shape || settled.contains(parameter.name)) continue;
      scalars_.emplace(parameter.name, sampler_for(parameter.name, seed_).draw_harmless(parameter.type));
      bound_.notes.push_back(parameter.name + " is not given; using " + number_text(scalars_.at(parameter.name)));
    }
  }

  Array make_array(const KernelParameter& parameter) const {
    Array array(parameter.type, shape_of(parameter, scalars_));
    if (!parameter.read) return array;
    Sampler sampler = sampler_for(parameter.name, seed_);
    for (std::size_t i = 0; i < array.size(); ++i) array.set(i, sampler.draw_harmless(parameter.type));
    return array;
  }

  const Kernel& kernel_;
  std::uint64_t seed_;
  std::vector<std::optional<Array>> arrays_;
  Valuation scalars_;
  BoundArguments bound_;
};

}  // namespace

BoundArguments bind_arguments(const Kernel& kernel, const std::vector<std::string>& assignments, std::uint64_t seed,
                              Valuation scalars) {
  Binder binder(kernel, seed, std::move(scalars));
  for (const std::string& assignment : assignments) binder.assign(assignment);
  return binder.finish();
}

Valuation given_scalars(const Kernel& kernel, const std::vector<std::string>& assignments) {
  Binder binder(kernel, 0, {});
  for (const std::string& assignment : assignments) binder.assign(assignment);
  return binder.given();
}

std::filesystem::path output_path(const KernelParameter& buffer, const std::filesystem::path& directory) {
  return directory / (buffer.name + ".npy");
}

std::vector<std::filesystem::path> write_outputs(const Kernel& kernel, std::span<const Argument> arguments,
                                                 const std::filesystem::path& directory) {
  check_arguments(kernel, arguments);
  std::error_code failure;
  std::filesystem::create_directories(directory, failure);
  if (failure) throw Error("cannot make this folder: " + failure.message(), {}, {directory.string(), ""});
  std::vector<std::filesystem::path> paths;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!kernel.parameters[i].written) continue;
    paths.push_back(output_path(kernel.parameters[i], directory));
    write_npy(paths.back(), std::get<Array>(arguments[i]));
  }
  return paths;
}

}  // namespace tc
