// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>

#include <gnuradio/logger.h>

namespace gr::subspace {

//! For sources and sinks, where any call can fail.
class attempting : virtual public failure_record
{
protected:
    //! Runs `action`. An exception becomes the block's failure, and the result is false.
    template <class Action>
    bool attempt(const gr::logger_ptr& logger, Action action)
    {
        try {
            action();
            return true;
        } catch (const std::exception& error) {
            if (failure().empty())
                logger->error("{}", error.what());
            record_failure(error);
            return false;
        }
    }
};

} // namespace gr::subspace
