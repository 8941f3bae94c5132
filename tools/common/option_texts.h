#pragma once

#include <span>
#include <string>

#include <tc/ir/error.h>

namespace tc {

/// The values of an option that may be repeated.
struct OptionTexts {
  /// As the user writes it: `--assume`, or in Python `assume`.
  std::string option;
  std::span<const std::string> texts;

  Source source_of(const std::string& text) const { return {'<' + option + '>', text}; }
};

}  // namespace tc
