// A CUDA driver, newer than any toolkit, for a card of the given ARCHITECTURE. It runs nothing, and says on standard
// error what it is asked to load and launch.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name) \
  int name(void) { return 0; }

SUCCEEDS(cuInit)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuEventElapsedTime)
SUCCEEDS(cuMemAlloc_v2)
SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemcpyHtoD_v2)
SUCCEEDS(cuMemcpyDtoH_v2)
SUCCEEDS(cuModuleUnload)

// NVRTC asks a driver that it finds for private interfaces, and does without them.
int cuGetExportTable(void) {
  enum { kNotSupported = 801 };
  return kNotSupported;
}

int cuDriverGetVersion(int* version) {
  *version = 99000;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute) {
  enum { kComputeCapabilityMajor = 75 };
  *value = attribute == kComputeCapabilityMajor ? ARCHITECTURE / 10 : ARCHITECTURE % 10;
  return 0;
}

int cuModuleLoadData(void** module, const char* image) {
  *module = NULL;
  const char* kind = strncmp(image, "\177ELF", 4) == 0 ? "machine code" : strstr(image, ".entry") ? "PTX" : "junk";
  fprintf(stderr, "driver: loads %s\n", kind);
  return 0;
}

int cuModuleGetFunction(const char** function, void* module, const char* name) {
  (void)module;
  *function = name;
  return 0;
}

// MOCK_PARAMETERS says how many parameters to show the low 32 bits of.
int cuLaunchKernel(const char* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared_bytes, void* stream, unsigned** parameters) {
  (void)shared_bytes;
  (void)stream;
  fprintf(stderr, "driver: launches %u blocks of %u\n", gx * gy * gz, bx * by * bz);
  const char* shown = getenv("MOCK_PARAMETERS");
  fprintf(stderr, "driver: calls %s", function);
  for (int i = 0; shown != NULL && i < atoi(shown); ++i) fprintf(stderr, " %u", *parameters[i]);
  fprintf(stderr, "\n");
  return 0;
}
