// Writes a folder that checks and times kernels on a machine that has only nvcc and a GPU. docs/cuda.md describes it.

#include <fmt/format.h>

#include <filesystem>
#include <iostream>
#include <iterator>
#include <sstream>

#include <tc/codegen/c_names.h>
#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/support/replace_file.h>
#include <tc/rules/builtin.h>
#include <tc/tools/common/in_source.h>
#include <tc/tools/tc-rewrite/files.h>

namespace tc {
namespace {

namespace fs = std::filesystem;

/// The words of a line such as `// sizes: S0=48 S1=128`.
std::vector<std::string> sizes_in(const std::string& text) {
  constexpr std::string_view kMark = "// sizes:";
  const std::size_t mark = text.find(kMark);
  if (mark == std::string::npos) return {};
  const std::size_t start = mark + kMark.size();
  std::istringstream line(text.substr(start, text.find('\n', start) - start));
  return {std::istream_iterator<std::string>(line), {}};
}

std::string bytes_of(const Argument& argument) {
  if (const auto* array = std::get_if<Array>(&argument)) {
    return {reinterpret_cast<const char*>(array->data()), array->byte_size()};
  }
  const Value value = std::get<Value>(argument);
  std::string bytes(byte_width(value.type), '\0');
  write_value(value, reinterpret_cast<std::byte*>(bytes.data()));
  return bytes;
}

const char* element_name(Type type) {
  constexpr std::array kFloats = {"Float16", "BFloat16", "Float32", "Float64"};
  return is_float(type) ? kFloats[static_cast<int>(type) - static_cast<int>(Type::Float16)] : "Bytes";
}

/// The kernels at one level, and the table of their launchers.
std::string level_source(std::vector<Kernel> kernels, int level) {
  for (std::size_t i = 0; i < kernels.size(); ++i) kernels[i].name += fmt::format("_{}_O{}", i, level);
  std::string source = emit_cuda(kernels, {.narrow = level >= 2});
  source += fmt::format("\n#include \"cases.cuh\"\n\nLauncher launchers_O{}[] = {{\n", level);
  const std::vector<CudaSymbols> symbols = cuda_symbols(kernels);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    source += fmt::format("  [](void** a) {{ return {}(", symbols[i].launcher);
    for (std::size_t j = 0; j < kernels[i].parameters.size(); ++j) source += fmt::format("Argument{{a[{}]}}, ", j);
    source += "nullptr); },\n";
  }
  return source + "};\n";
}

class Folder {
 public:
  explicit Folder(fs::path path) : path_(std::move(path)) {
    if (fs::exists(path_) && !(fs::is_directory(path_) && fs::is_empty(path_))) {
      throw Error(path_.string() + " exists; name a new or empty folder");
    }
  }

  void add(const Source& source) {
    in_source(source, [&] {
      const Program program = parse_program(context_, source);
      const Program optimized = optimizer_.optimize(context_, program, {.target = Target::Cuda, .binds_threads = true});
      for (const Kernel& kernel : make_kernels(context_, program).kernels) {
        emit_cuda({kernel});  // A refusal is wanted while the source is at hand.
        add_case(kernel, sizes_in(source.text));
        before_.push_back(kernel);
        after_.push_back(make_kernel_like(context_, optimized, kernel));
      }
    });
  }

  void save() const {
    if (before_.empty()) throw Error("there is no kernel in these files");
    fs::create_directories(path_ / "data");
    fs::copy(TC_GPU_FILES, path_);
    replace_file(path_ / "cases.inc", cases_);
    replace_file(path_ / "O0.cu", level_source(before_, 0));
    replace_file(path_ / "O2.cu", level_source(after_, 2));
    for (const auto& [name, bytes] : data_) replace_file(path_ / "data" / name, bytes);
  }

 private:
  void add_case(const Kernel& kernel, const std::vector<std::string>& assignments) {
    const std::vector<Argument> inputs = bind_arguments(kernel, assignments).arguments;
    std::vector<Argument> results = inputs;
    interpret(kernel, results);
    std::string parameters;
    std::vector<std::string> sizes;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const KernelParameter& parameter = kernel.parameters[i];
      const auto* array = std::get_if<Array>(&inputs[i]);
      const std::string stem = fmt::format("{}.{}", before_.size(), i);
      data_.emplace_back(stem + ".in", bytes_of(inputs[i]));
      if (parameter.written) data_.emplace_back(stem + ".out", bytes_of(results[i]));
      if (is_index(parameter.type) && array == nullptr)
        sizes.push_back(std::to_string(std::get<Value>(inputs[i]).as_int()));
      parameters += fmt::format("  {{\"{}\", Element::{}, {}, {}, {}, {}}},\n", variable_name(parameter.name),
                                element_name(parameter.type), byte_width(parameter.type),
                                array != nullptr ? array->size() : 1, array != nullptr, parameter.written);
    }
    cases_ += fmt::format("{{\"{}\", \"{}\", {}, {{\n{}}}}},\n", variable_name(kernel.name), fmt::join(sizes, ", "),
                          tolerance_for(kernel), parameters);
  }

  fs::path path_;
  Context context_;
  Optimizer optimizer_{builtin_rules()};
  std::vector<Kernel> before_;
  std::vector<Kernel> after_;
  std::string cases_;
  /// The name and contents of each file in `data/`.
  std::vector<std::pair<std::string, std::string>> data_;
};

}  // namespace
}  // namespace tc

int main(int argc, char** argv) {
  if (argc < 3 || argv[1][0] == '-') {
    std::cerr << "usage: tc-gpu-folder FOLDER FILE...\n";
    return 2;
  }
  try {
    tc::Folder folder(argv[1]);
    for (int i = 2; i < argc; ++i) folder.add(tc::cli::read_source(argv[i]));
    folder.save();
    std::cerr << "wrote " << argv[1] << "; on a machine with a GPU, run its run.sh\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
