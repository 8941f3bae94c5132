// How the generated files describe their kernels to main.cu.
#pragma once

#include <stddef.h>

// What is compared as a number. Everything else is compared as bytes.
enum class Element { Bytes, Float16, BFloat16, Float32, Float64 };

// Its first contents are in data/KERNEL.PARAMETER.in, by their numbers, and if it is written its right ones in .out.
struct Parameter {
  const char* name;
  Element element;
  size_t element_bytes;
  size_t count;
  bool is_buffer;
  bool is_written;
};

// Takes a device address for each buffer, and a host address for each scalar.
using Launcher = cudaError_t (*)(void** addresses);

// Converts to whatever the launcher's parameter is.
struct Argument {
  void* address;
  template <class T> operator T*() const { return (T*)address; }
  template <class T> operator T() const { return *(T*)address; }
};

extern Launcher launchers_O0[];
extern Launcher launchers_O2[];
