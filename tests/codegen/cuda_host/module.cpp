#include <tc/tests/codegen/cuda_host/module.h>

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include <tc/tests/codegen/cuda_host/fibers.h>

namespace tc::testing {
namespace {

/// The kernels' source, with a function `host_call_N` that takes the addresses of each launcher's arguments. Given
/// the sizes of a launch too, it calls the entry.
std::string host_source(const std::vector<Kernel>& kernels, const CudaOptions& options) {
  const std::string source = emit_cuda(kernels, options);
  const auto has = [&](const char* part) { return source.find(part) != std::string::npos; };
  std::string text = fmt::format("#define HOST_COOPERATES {}\n#include \"{}\"\n{}{}\n", has("__syncthreads"),
                                 TC_CUDA_HEADER, source, has("struct float16") ? "HOST_FLOAT16" : "");
  const std::vector<CudaSymbols> symbols = cuda_symbols(kernels);
  for (std::size_t number = 0; number < kernels.size(); ++number) {
    std::string arguments;
    for (std::size_t i = 0; i < kernels[number].parameters.size(); ++i) {
      arguments += fmt::format("{}HostArgument{{addresses[{}]}}", i == 0 ? "" : ", ", i);
    }
    const char* comma = arguments.empty() ? "" : ", ";
    text += fmt::format(
        "extern \"C\" int host_call_{0}(void** addresses, const unsigned* n) {{\n"
        "  if (n == nullptr) return {1}({3}{4}nullptr);\n"
        "  return host_launch(n, [&] {{ {2}({3}); }});\n"
        "}}\n",
        number, symbols[number].launcher, symbols[number].entry, arguments, comma);
  }
  return text;
}

SharedLibrary compile(const std::string& source) {
  std::string path = std::filesystem::temp_directory_path() / "tc-rewrite-XXXXXX";
  const int file = mkstemp(path.data());
  if (file < 0) throw Error("cannot make a temporary file");
  close(file);
  // This process has already loaded the fibers, and the C and C++ libraries.
  const std::string command = fmt::format(
      "'{}' -x c++ - -std=c++17 -w -ffp-contract=off -ftrapv -fsanitize=alignment -fsanitize-undefined-trap-on-error "
      "-fPIC -shared -Wl,-Bsymbolic -nodefaultlibs -lgcc -o '{}'",
      TC_CXX_COMPILER, path);
  FILE* compiler = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor): the test makes the command.
  const bool is_written = compiler != nullptr && fwrite(source.data(), 1, source.size(), compiler) == source.size();
  const bool is_compiled = compiler != nullptr && pclose(compiler) == 0 && is_written;
  try {
    if (!is_compiled) throw Error("the CUDA source did not compile for the host");
    SharedLibrary library({path}, "the kernels did not load");
    unlink(path.c_str());
    return library;
  } catch (const Error&) {
    unlink(path.c_str());
    throw;
  }
}

std::vector<Argument*> pointers_to(std::span<Argument> arguments) {
  std::vector<Argument*> pointers;
  for (Argument& argument : arguments) pointers.push_back(&argument);
  return pointers;
}

}  // namespace

HostModule::HostModule(const std::vector<Kernel>& kernels, const CudaOptions& options)
    : library_(compile(host_source(kernels, options))) {}

HostLaunch HostModule::call(std::size_t number, std::span<Argument* const> arguments, bool is_dry, std::size_t offset,
                            const HostSizes* sizes) const {
  std::vector<std::uint64_t> scalars(arguments.size());
  std::vector<void*> addresses;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    auto* array = std::get_if<Array>(arguments[i]);
    if (array == nullptr) write_value(std::get<Value>(*arguments[i]), reinterpret_cast<std::byte*>(&scalars[i]));
    addresses.push_back(array != nullptr ? static_cast<void*>(array->data() + offset) : &scalars[i]);
  }
  cuda_host::last_launch = {};
  cuda_host::is_dry_run = is_dry;
  const int status = library_.function<int(void**, const unsigned*)>(fmt::format("host_call_{}", number).c_str())(
      addresses.data(), sizes != nullptr ? sizes->data() : nullptr);
  const cuda_host::Launch& done = cuda_host::last_launch;
  if (done.fault != nullptr) throw Error(done.fault);
  Dl_info symbol{};
  if (done.entry == nullptr || dladdr(done.entry, &symbol) == 0) return {status};
  return {status, symbol.dli_sname, {done.grid.x, done.grid.y, done.grid.z, done.block.x, done.block.y, done.block.z}};
}

HostLaunch HostModule::run(std::size_t number, std::span<Argument* const> arguments) const {
  HostLaunch launch = call(number, arguments, false);
  if (launch.status != 0) throw Error(fmt::format("the launcher returned {}", launch.status));
  return launch;
}

HostLaunch HostModule::run(std::size_t number, std::span<Argument> arguments) const {
  return run(number, std::span<Argument* const>(pointers_to(arguments)));
}

HostLaunch HostModule::run_misaligned(std::size_t number, std::span<Argument> arguments, std::size_t offset) const {
  std::vector<Argument> moved(arguments.begin(), arguments.end());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto* array = std::get_if<Array>(&arguments[i]);
    if (array == nullptr) continue;
    moved[i] = Array(Type::UInt8, {static_cast<std::int64_t>(array->byte_size() + offset)});
    std::copy_n(array->data(), array->byte_size(), std::get<Array>(moved[i]).data() + offset);
  }
  HostLaunch launch = call(number, pointers_to(moved), false, offset);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    auto* array = std::get_if<Array>(&arguments[i]);
    if (array != nullptr) std::copy_n(std::get<Array>(moved[i]).data() + offset, array->byte_size(), array->data());
  }
  return launch;
}

void HostModule::run_entry(std::size_t number, std::span<Argument> arguments, const HostSizes& sizes) const {
  call(number, pointers_to(arguments), false, 0, &sizes);
}

HostLaunch HostModule::dry_run(std::size_t number, std::span<Argument> arguments) const {
  return call(number, pointers_to(arguments), true);
}

}  // namespace tc::testing
