// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <chrono>

namespace gr::subspace {

//! While it lives, this thread's long calculations call `check` ten times a second. To end the
//! calculation, `check` throws.
class interruption_scope
{
public:
    explicit interruption_scope(void (*check)());
    ~interruption_scope();
    interruption_scope(const interruption_scope&) = delete;
    interruption_scope& operator=(const interruption_scope&) = delete;

private:
    friend void check_interruption();

    void (*d_check)();
    std::chrono::steady_clock::time_point d_due;
    interruption_scope* d_outer;
};

//! For any loop that may run for long, at a point where it can be left by an exception. It costs a
//! reading of the clock at most.
void check_interruption();

} // namespace gr::subspace
