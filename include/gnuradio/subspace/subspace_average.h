// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

//! `frame_subspace` items in, `mean_projector` items out: a `projector_average` for each band.
class subspace_average : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<subspace_average>;

    //! Reads `frames`, `average` and `hop` of the settings.
    static sptr make(int channels, const sensing_settings& settings = {});
};

} // namespace gr::subspace
