// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>

namespace gr::subspace {

//! Shares the sub-bands among its outputs: the items of band b go to output b modulo `outputs`.
//! It takes any of the item types, since each starts with its `extent`.
class band_split : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<band_split>;

    static sptr make(int item_size, int outputs);
};

} // namespace gr::subspace
