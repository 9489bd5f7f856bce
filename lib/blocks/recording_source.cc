// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"
#include "capture_tags.h"
#include "io/files.h"
#include "io/tag_json.h"
#include "recordings/capture_follower.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/recording_source.h>

#include <atomic>
#include <thread>

namespace gr::subspace {

namespace {

class recording_source_impl final : public recording_source, attempting
{
public:
    recording_source_impl(const recording& source, bool repeat, bool paced)
        : gr::sync_block("recording_source", io_signature::make(0, 0, 0),
                         io_signature::make(source.channels(), source.channels(), sizeof(sample))),
          d_recording(source), d_reader(source), d_out(source.channels()), d_repeat(repeat),
          d_paced(paced)
    {
    }

    std::uint64_t samples_read() const override { return d_total; }

    bool start() override
    {
        // An unlock calls this too, but keeps the block's detail: the recording then plays on.
        if (std::exchange(d_run, detail()).lock() != detail())
            d_total = d_position = d_next_capture = d_next_tag = 0;
        d_resuming = d_position > 0;
        d_due = std::chrono::steady_clock::now();
        d_protection.emplace(d_recording.files());
        return true;
    }

    bool stop() override
    {
        d_protection.reset();
        return true;
    }

    int work(int noutput_items, gr_vector_const_void_star& /*in*/,
             gr_vector_void_star& out) override
    {
        if (d_repeat && d_position == d_recording.samples())
            d_position = d_next_capture = d_next_tag = 0;
        const std::size_t count =
            keep_pace(std::min<std::uint64_t>(noutput_items, d_recording.samples() - d_position));
        if (count == 0)
            return WORK_DONE;
        const bool read = attempt(d_logger, [&] {
            for (std::size_t c = 0; c < out.size(); ++c)
                d_out[c] = static_cast<sample*>(out[c]);
            d_reader.read(d_position, count, d_out.data());
            add_tags(d_position + count);
        });
        if (!read)
            return WORK_DONE;
        d_position += count;
        d_total += count;
        return static_cast<int>(count);
    }

private:
    //! Waits until the next samples are due, and returns how many of them to give.
    std::size_t keep_pace(std::size_t count)
    {
        using namespace std::chrono;
        if (!d_paced || count == 0)
            return count;
        constexpr double longest_wait_s = 0.02;
        const double rate = d_recording.sample_rate();
        count = std::min(count, static_cast<std::size_t>(std::ceil(longest_wait_s * rate)));
        d_due = std::max(d_due, steady_clock::now() - 1s) +
                duration_cast<nanoseconds>(duration<double>(static_cast<double>(count) / rate));
        std::this_thread::sleep_until(d_due);
        return count;
    }

    void add_tags(std::uint64_t end)
    {
        const auto tagger_at = [this](std::uint64_t position) {
            return [this, position](const pmt::pmt_t& key, const pmt::pmt_t& value) {
                for (unsigned c = 0; c < d_out.size(); ++c)
                    add_item_tag(c, nitems_written(c) + position - d_position, key, value);
            };
        };
        if (d_position == 0 && d_total > 0)
            tagger_at(0)(tags::gap, pmt::intern("the recording repeats"));
        const auto& captures = d_recording.captures();
        // An unlock has emptied the buffers, so what follows needs its time again.
        if (std::exchange(d_resuming, false))
            for_each_capture_tag(capture_follower(captures).at(d_position), tagger_at(d_position));
        for (; d_next_capture < captures.size() && captures[d_next_capture].sample_start < end;
             ++d_next_capture)
            for_each_capture_tag(captures[d_next_capture],
                                 tagger_at(captures[d_next_capture].sample_start));
        const auto& stored = d_recording.tags();
        for (; d_next_tag < stored.size() && stored[d_next_tag].offset < end; ++d_next_tag)
            tagger_at(stored[d_next_tag].offset)(
                pmt::intern(stored[d_next_tag].key),
                tag_value_from_json(stored[d_next_tag].value_json));
    }

    std::weak_ptr<gr::block_detail> d_run;
    const recording d_recording;
    recording_reader d_reader;
    std::vector<sample*> d_out;
    const bool d_repeat;
    const bool d_paced;
    std::optional<input_protection> d_protection;
    std::chrono::steady_clock::time_point d_due;
    bool d_resuming = false;
    std::uint64_t d_position = 0;
    std::size_t d_next_capture = 0;
    std::size_t d_next_tag = 0;
    std::atomic<std::uint64_t> d_total = 0;
};

} // namespace

recording_source::sptr recording_source::make(const recording& source, bool repeat, bool paced)
{
    if (paced && std::isnan(source.sample_rate()))
        refuse("the recording has no sample rate, so it cannot be paced: give one");
    return gnuradio::make_block_sptr<recording_source_impl>(source, repeat, paced);
}

} // namespace gr::subspace
