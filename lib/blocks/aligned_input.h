// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "array/aligner.h"
#include "calibration_keeper.h"

#include <gnuradio/block.h>

#include <functional>
#include <mutex>

namespace gr::subspace {

//! Aligns a block's inputs where they lie in the upstream buffers: history keeps what is behind the
//! next sample, and what is ahead stays unconsumed. Positions count from the first unconsumed one.
//! The owner holds its mutex around every call.
class aligned_input
{
public:
    //! Gets the `channel_delays`, `calibration_stale` and `rx_freq` tags that belong at a position.
    using announcer =
        std::function<void(int position, const pmt::pmt_t& key, const pmt::pmt_t& value)>;

    //! Sets the owner's history. Until `enable`, samples pass as they are.
    aligned_input(gr::block& owner, int channels, announcer announce);

    //! Gives the owner Align's message ports, whose handler takes `mutex`.
    void enable(const calibration& known, bool realign, std::mutex& mutex);

    //! A retune that the stream does not show. It is announced with the next stretch.
    void retune(double frequency_hz) { d_retune = frequency_hz; }
    calibration_keeper& keeper() { return d_keeper; }
    const calibration_keeper& keeper() const { return d_keeper; }
    const std::vector<int>& slips() const { return d_aligner.slips(); }

    //! For the owner's `start`.
    void start();
    //! Where position 0 lies in the stream.
    std::uint64_t offset() const { return d_owner.nitems_read(0) + d_skipped; }
    //! The tags on `count` samples of an input. Those on skipped samples move to the first after.
    void find_tags(std::vector<tag_t>& found, int port, int position, int count) const;

    struct supply {
        int length;       //!< samples on every input
        int final_length; //!< of the shortest input that has ended, or INT_MAX

        bool at_end() const { return length == final_length; }
    };
    supply look() const;

    //! Samples needed from a position on, unless the input has ended.
    int needed() const { return d_aligner.input_needed(); }
    bool can_advance(int position, const supply& input) const;

    //! Begins a stretch of up to `room` samples with one correction, and returns its length.
    int plan(const gr_vector_const_void_star& in, int position, const supply& input, int room);

    //! Whether the stretch is right as it lies.
    bool changes_nothing() const { return d_aligner.changes_nothing(); }
    //! Whether it is right where it lies, if each channel is read from its shift on.
    bool only_shifts() const { return d_aligner.only_shifts(d_length, d_count); }
    const std::vector<int>& shifts() const { return d_aligner.shifts(); }

    //! Ends the stretch, writing it to `out`; that may be null if it `only_shifts`.
    void deliver(sample* const* out);

    //! At the end of the stream.
    void finish();

private:
    int observe_tags(int position, int count);
    void apply_calibration();
    void announce_changes(int position);
    void finish_calibration();

    const pmt::pmt_t d_report_port = pmt::intern("calibration");
    gr::block& d_owner;
    announcer d_announce;
    bool d_enabled = false;
    std::uint64_t d_skipped = 0; //!< at the start of the stream
    aligner d_aligner;
    calibration_keeper d_keeper;
    std::vector<const sample*> d_in;
    int d_length = 0; //!< of the input from the stretch's start on
    int d_count = 0;  //!< of the stretch
    std::vector<tag_t> d_tags;
    int d_tag_reach = 1 << 24;
    std::optional<double> d_retune;
    std::vector<int> d_announced_slips;
    bool d_announced_calibrated = false;
    bool d_announced_stale = false;
    bool d_announce_stale = false;
};

} // namespace gr::subspace
