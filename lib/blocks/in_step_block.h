// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "queued_block.h"

#include <gnuradio/subspace/types.h>

#include <algorithm>

namespace gr::subspace {

//! A queued block whose inputs are antenna streams, read in step.
class in_step_block : public queued_block
{
protected:
    //! The relative rate only makes the scheduler's buffers roomy.
    in_step_block() { set_relative_rate(1, most_a_call / 2); }

    //! Takes the next `count` samples. `tags` are those of input 0, in order.
    virtual void take(const sample* const* in, int count, const std::vector<gr::tag_t>& tags) = 0;

private:
    static constexpr int most_a_call = 1 << 16;

    bool ready(const gr_vector_int& available) const final
    {
        return *std::min_element(available.begin(), available.end()) > 0;
    }

    bool inputs_ended() const final { return shortest_input_ended(); }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) final
    {
        const int count =
            std::min(*std::min_element(available.begin(), available.end()), most_a_call);
        get_tags_in_window(d_tags, 0, 0, count);
        take(reinterpret_cast<const sample* const*>(in.data()), count, d_tags);
        consume_each(count);
    }

    std::vector<gr::tag_t> d_tags;
};

} // namespace gr::subspace
