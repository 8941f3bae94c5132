#pragma once

#include <string_view>
#include <unordered_map>

#include <tc/ir/kernel/accesses.h>

namespace tc {

/// Tells from its name and its accesses what memory a dump means by an undeclared buffer that it stores to.
class Temporaries {
 public:
  /// `kernel` has its types and its launch.
  explicit Temporaries(const Kernel& kernel);

  /// For statements without a header: whether `buffer` makes no sense as a parameter, which all blocks would share.
  bool is_temporary(std::string_view buffer) const;

  /// Whether a block's threads share the temporary `buffer`. Throws Error if that cannot be told.
  bool is_shared(std::string_view buffer, Location first_use) const;

 private:
  /// The accesses to one buffer, taken together.
  struct Uses {
    Axes first_threads;
    Axes indices;
    Axes values;
    Axes store_guards;
    bool is_read = false;
    bool is_stored_first = false;
    /// It is set outside a bound loop and added to inside: a reduction across threads that is not lowered yet.
    bool gathers_threads = false;
  };

  Uses uses_of(std::string_view buffer) const;
  bool is_named_shared(std::string_view buffer) const;

  Launch launch_;
  std::unordered_map<std::string_view, Uses> uses_;
};

}  // namespace tc
