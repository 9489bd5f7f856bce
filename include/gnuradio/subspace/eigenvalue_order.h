// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/sensing/order_rules.h>

namespace gr::subspace {

//! A textbook count, to set beside Order Fit's: `frame_statistics` items in, and for every
//! `frames` of a band one float out, the order of their pooled covariance by an `order_rule`.
class eigenvalue_order : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<eigenvalue_order>;

    static sptr make(int channels, int frames = 16, const order_rule_settings& settings = {});

    virtual void set_rule(const order_rule_settings& settings) = 0;
};

} // namespace gr::subspace
