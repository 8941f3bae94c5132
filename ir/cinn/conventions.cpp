// What names mean in CINN's dialect.
#include <tc/ir/conventions.h>

#include <algorithm>
#include <array>

#include <tc/ir/analysis/measures.h>

namespace tc {
namespace {

// In the order of `Type`.
constexpr std::array<std::string_view, static_cast<int>(Type::Unknown)> kSuffixes = {
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "fp16", "bf16", "fp32", "fp64"};

constexpr std::string_view kHostPrefix = "cinn_host_";
constexpr std::array<std::string_view, 5> kTargetPrefixes = {"cinn_nvgpu_", "cinn_hip_", "cinn_sycl_",
                                                             "cinn_custom_device_", kHostPrefix};

/// `S0`, `S1`, ... are sizes. A tensor may be empty, and may have more than 2^31 elements.
bool is_size_name(std::string_view name) {
  return name.size() > 1 && name[0] == 'S' && name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

/// C's names for float32, such as `expf`.
std::optional<Callee> find_single_precision(std::string_view name) {
  // `modf` is another function, and C spells this one `fabsf`.
  if (!name.ends_with('f') || name == "modf") return std::nullopt;
  std::optional<Callee> callee = find_callee(name == "fabsf" ? "abs" : name.substr(0, name.size() - 1));
  if (!callee || callee->op != Op::Call || function_info(callee->function).domain == Domain::Integer) {
    return std::nullopt;
  }
  callee->type = Type::Float32;
  return callee;
}

class Cinn final : public Conventions {
 public:
  std::optional<Type> type_of(std::string_view variable) const override {
    if (is_size_name(variable)) return Type::Int64;
    return is_thread_index_name(variable) ? std::optional(Type::Int32) : std::nullopt;
  }

  std::optional<Range> range_of(std::string_view variable, const std::vector<Stmt>& in) const override {
    if (is_size_name(variable)) return Range{0, std::nullopt};
    if (!is_thread_index_name(variable)) return std::nullopt;
    if (variable.starts_with("block")) return Range{0, kLargestGrid - 1};
    std::int64_t threads = kLargestBlock;
    walk(in, [&](const Stmt& stmt) {
      const For* loop = stmt.as<For>();
      if (loop != nullptr && loop->argument == variable)
        threads = std::max(threads, constant_in(loop->end).value_or(0));
    });
    return Range{0, threads - 1};
  }

  std::string_view memory_named(std::string_view buffer) const override {
    constexpr std::string_view kAlias = "__reduce_init";
    while (buffer.size() > kAlias.size() && buffer.ends_with(kAlias)) buffer.remove_suffix(kAlias.size());
    return buffer;
  }

  std::optional<Callee> callee_named(std::string_view name) const override {
    if (name == "cinn_min" || name == "cinn_max") name.remove_prefix(name.find('_') + 1);
    if (const std::optional<Callee> plain = find_callee(name)) return plain;
    for (const std::string_view prefix : kTargetPrefixes) {
      if (name.starts_with(prefix)) return find_suffixed(name.substr(prefix.size()), prefix != kHostPrefix);
    }
    return find_single_precision(name);
  }

  std::string_view call_name(Op op) const override {
    if (!is_min_or_max(op)) return op_info(op).call_name;
    return op == Op::Min ? "cinn_min" : "cinn_max";
  }

  Type result_of(std::string_view callee) const override {
    // These count or locate elements, or return a struct.
    for (const std::string_view part : {"_num_", "_find_", "argm", "argidx", "welford"}) {
      if (callee.find(part) != std::string_view::npos) return Type::Unknown;
    }
    return elements_of(callee);
  }

  /// By an ending such as `_fp32` or `_int64_internal_shm`.
  Type elements_of(std::string_view callee) const override {
    for (const std::string_view ending : {"_shm", "_internal"}) {
      if (callee.ends_with(ending)) callee.remove_suffix(ending.size());
    }
    const std::size_t bar = callee.rfind('_');
    if (bar == std::string_view::npos) return Type::Unknown;
    return static_cast<Type>(std::ranges::find(kSuffixes, callee.substr(bar + 1)) - kSuffixes.begin());
  }

  bool has_runtime() const override { return true; }

 private:
  /// `NAME_T`, which follows a target's prefix.
  std::optional<Callee> find_suffixed(std::string_view name, bool is_on_device) const {
    const Type type = elements_of(name);
    std::optional<Callee> callee = find_callee(name.substr(0, name.rfind('_')));
    // A target's own minimum and maximum treat NaN differently from the operators.
    if (!is_known(type) || !callee || (callee->op != Op::Call && !works_on_bits(callee->op))) return std::nullopt;
    if (callee->op == Op::Call) {
      // CINN has no such function, so the name is a user's own.
      if (callee->function == Function::Ctz) return std::nullopt;
      // A target has its own way to make an integer of the result, as in `exp_int32`.
      if (function_info(callee->function).domain == Domain::Float && !is_float(type)) return std::nullopt;
      // The device's only instruction for this takes halves to even.
      if (is_on_device && callee->function == Function::Round && type == Type::BFloat16)
        callee->function = Function::Rint;
    }
    callee->type = type;
    return callee;
  }
};

}  // namespace

const Conventions& conventions_of(Dialect dialect) {
  static const Conventions kPlain;
  static const Cinn kCinn;
  return dialect == Dialect::Cinn ? kCinn : kPlain;
}

}  // namespace tc
