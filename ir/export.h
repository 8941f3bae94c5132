#pragma once

/// Marks the public API. The shared libraries export nothing else, and nothing else is kept from release to release.
#define TC_EXPORT __attribute__((visibility("default")))
