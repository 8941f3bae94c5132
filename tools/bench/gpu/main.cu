// Checks each kernel at -O0 and -O2 against the interpreter's results, and times it.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <string>
#include <vector>

#include "cases.cuh"

struct Case {
  const char* name;
  const char* sizes;
  // 0 asks for the same bits.
  double tolerance;
  std::vector<Parameter> parameters;
};

static const std::vector<Case> kCases = {
#include "cases.inc"
};

using Bytes = std::vector<char>;

static void require(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "error: %s: %s\n", what, cudaGetErrorString(status));
  exit(1);
}

static Bytes read_data(size_t kernel, size_t number, const char* ending) {
  const Parameter& parameter = kCases[kernel].parameters[number];
  const std::string path = "data/" + std::to_string(kernel) + '.' + std::to_string(number) + ending;
  Bytes bytes(parameter.count * parameter.element_bytes);
  FILE* file = fopen(path.c_str(), "rb");
  if (file == nullptr || fread(bytes.data(), 1, bytes.size(), file) != bytes.size()) {
    fprintf(stderr, "error: cannot read %s\n", path.c_str());
    exit(1);
  }
  fclose(file);
  return bytes;
}

template <class T> static T read_as(const void* bytes) {
  T value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

static double number_at(Element element, const char* bytes) {
  if (element == Element::Float64) return read_as<double>(bytes);
  if (element == Element::Float32) return read_as<float>(bytes);
  const unsigned bits = read_as<unsigned short>(bytes), widened = bits << 16;
  if (element == Element::BFloat16) return read_as<float>(&widened);
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                      : exponent == 0 ? ldexp(fraction, -24)
                                      : ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 ? -size : size;
}

static bool agree(const Parameter& parameter, const char* expected, const char* actual, double tolerance) {
  if (memcmp(expected, actual, parameter.element_bytes) == 0) return true;
  if (parameter.element == Element::Bytes) return false;
  const double a = number_at(parameter.element, expected), b = number_at(parameter.element, actual);
  if (isnan(a) && isnan(b)) return true;
  if (tolerance == 0 || !isfinite(a)) return false;
  if (parameter.element == Element::Float16) tolerance = fmax(tolerance, 1.0 / 1024);
  if (parameter.element == Element::BFloat16) tolerance = fmax(tolerance, 1.0 / 128);
  return fabs(a - b) <= tolerance * fmax(1, fabs(a));
}

static bool is_right(size_t kernel, const char* level, const std::vector<void*>& addresses) {
  const Case& subject = kCases[kernel];
  for (size_t i = 0; i < addresses.size(); ++i) {
    const Parameter& parameter = subject.parameters[i];
    if (!parameter.is_written) continue;
    const Bytes expected = read_data(kernel, i, ".out");
    Bytes actual(expected.size());
    require(cudaMemcpy(actual.data(), addresses[i], actual.size(), cudaMemcpyDeviceToHost), subject.name);
    for (size_t at = 0; at < actual.size(); at += parameter.element_bytes) {
      if (agree(parameter, &expected[at], &actual[at], subject.tolerance)) continue;
      fprintf(stderr, "%s at %s: element %zu of %s is wrong\n", subject.name, level, at / parameter.element_bytes,
              parameter.name);
      return false;
    }
  }
  return true;
}

// The best of several rounds of launches in a row. Each launch starts from what the last one left.
static double microseconds(Launcher launcher, void** addresses, int repeats) {
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start), "timing");
  require(cudaEventCreate(&stop), "timing");
  double best = INFINITY;
  for (int round = 0; round < repeats; ++round) {
    require(cudaEventRecord(start), "timing");
    for (int i = 0; i < repeats; ++i) require(launcher(addresses), "timing");
    require(cudaEventRecord(stop), "timing");
    require(cudaEventSynchronize(stop), "timing");
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start, stop), "timing");
    best = fmin(best, 1000.0 * milliseconds / repeats);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return best;
}

struct Result {
  bool is_right;
  double microseconds;
};

static Result measure(size_t kernel, const char* level, Launcher launcher, int repeats) {
  const Case& subject = kCases[kernel];
  std::vector<Bytes> inputs(subject.parameters.size());
  std::vector<void*> addresses(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = read_data(kernel, i, ".in");
    addresses[i] = inputs[i].data();
    if (!subject.parameters[i].is_buffer) continue;
    require(cudaMalloc(&addresses[i], inputs[i].size() + 1), subject.name);
    require(cudaMemcpy(addresses[i], inputs[i].data(), inputs[i].size(), cudaMemcpyHostToDevice), subject.name);
  }
  require(launcher(addresses.data()), subject.name);
  require(cudaDeviceSynchronize(), subject.name);
  const Result result{is_right(kernel, level, addresses), microseconds(launcher, addresses.data(), repeats)};
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (subject.parameters[i].is_buffer) cudaFree(addresses[i]);
  }
  return result;
}

int main(int argc, char** argv) {
  const int repeats = argc == 2 ? atoi(argv[1]) : 30;
  if (argc > 2 || repeats < 1) {
    fprintf(stderr, "usage: run.sh [REPEATS]\n");
    return 2;
  }
  cudaDeviceProp device;
  require(cudaGetDeviceProperties(&device, 0), "there is no GPU to run on");
  printf("Measured on %s.\n\n", device.name);
  printf("| Kernel | Sizes | `-O0`, us | `-O2`, us | Speed-up | Results |\n|---|---|--:|--:|--:|---|\n");
  bool all_right = true;
  for (size_t kernel = 0; kernel < kCases.size(); ++kernel) {
    const Result before = measure(kernel, "-O0", launchers_O0[kernel], repeats);
    const Result after = measure(kernel, "-O2", launchers_O2[kernel], repeats);
    const bool right = before.is_right && after.is_right;
    printf("| `%s` | %s | %.2f | %.2f | %.2f | %s |\n", kCases[kernel].name, kCases[kernel].sizes, before.microseconds,
           after.microseconds, before.microseconds / after.microseconds, right ? "right" : "WRONG");
    all_right = all_right && right;
  }
  return all_right ? 0 : 1;
}
