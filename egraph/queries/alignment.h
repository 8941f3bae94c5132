#pragma once

#include <tc/egraph/analyzer.h>
#include <tc/egraph/queries/reasoner.h>

namespace tc::egraph {

/// What is known of the low and the high digits of an integer.
struct Digits {
  Alignment alignment;
  KnownBits bits;
};

/// `forms` are pure integers or bools of one type and value, which lies within `bounds`.
Digits digits_of(const Reasoner& reasoner, Operands forms, const IntegerBounds& bounds);

}  // namespace tc::egraph
