// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <mutex>
#include <string>

namespace gr::subspace {

//! A block that gives up ends its flowgraph with no error, so it leaves the reason here.
class failure_record
{
public:
    virtual ~failure_record() = default;

    //! Why the block stopped early, or an empty string.
    virtual std::string failure() const
    {
        const std::lock_guard lock(d_failure_mutex);
        return d_failure;
    }

protected:
    //! Keeps the first reason: later ones tend to follow from it.
    void record_failure(const std::string& reason)
    {
        const std::lock_guard lock(d_failure_mutex);
        if (d_failure.empty())
            d_failure = reason;
    }

    void record_failure(const std::exception& error)
    {
        const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        record_failure(no_memory ? "there is not enough memory for these settings" : error.what());
    }

private:
    mutable std::mutex d_failure_mutex;
    std::string d_failure;
};

} // namespace gr::subspace
