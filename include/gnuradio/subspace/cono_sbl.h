// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/recovery/settings.h>
#include <gnuradio/subspace/recovery/sparse_recovery.h>

namespace gr::subspace {

//! Sparse recovery under coloured noise.
class cono_sbl : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<cono_sbl>;

    //! On an array's steering vectors, at each window's own frequency: `noise_model` items in, and
    //! `recovery_result` items out, also as dictionaries on the message port `results`. Every
    //! window gets a result, even one that `live` skips.
    static sptr make(const antenna_array& array, const recovery_settings& settings = {});

    //! On any dictionary: a vector y in, and a vector x out for each, with its posterior variances
    //! on the optional output 1. `snapshots` vectors are solved together. They are complex, or
    //! floats if `real`; one that holds NaN or infinity counts as zero.
    static sptr make(const cmatrix& dictionary, const sparse_settings& settings, int snapshots = 1,
                     bool real = false);

    //! Acts at the next window. Throws std::invalid_argument for a bad region, or with no array.
    virtual void set_region(const search_region& region) = 0;
    virtual search_region region() const = 0;

    virtual std::uint64_t skipped_windows() const = 0;
};

} // namespace gr::subspace
