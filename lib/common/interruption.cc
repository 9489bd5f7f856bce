// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/subspace/interruption.h>

#include <utility>

namespace gr::subspace {
namespace {

constexpr std::chrono::milliseconds check_period(100);
thread_local interruption_scope* innermost_scope = nullptr;

} // namespace

interruption_scope::interruption_scope(void (*check)())
    : d_check(check), d_due(std::chrono::steady_clock::now() + check_period),
      d_outer(std::exchange(innermost_scope, this))
{
}

interruption_scope::~interruption_scope() { innermost_scope = d_outer; }

void check_interruption()
{
    interruption_scope* const scope = innermost_scope;
    if (scope == nullptr || std::chrono::steady_clock::now() < scope->d_due)
        return;
    scope->d_check();
    scope->d_due = std::chrono::steady_clock::now() + check_period;
}

} // namespace gr::subspace
