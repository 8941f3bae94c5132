#pragma once

#include <iostream>

#include <tc/ir/error.h>

/// Prints what `work` throws. Any other exception ends the program.
template <class Work>
void report_error(Work work) {
  try {
    work();
    std::cout << "nothing was thrown\n";
  } catch (const tc::Error& error) {
    std::cout << "caught: " << error.cause() << '\n';
  }
}
