// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "deep_buffers.h"
#include <gnuradio/block.h>
#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/items.h>

#include <mutex>
#include <vector>

namespace gr::subspace {

template <class Item>
int item_bytes(const Item& item)
{
    return static_cast<int>(item_size(item));
}

//! One stream for each item, of which the first `required` must be connected.
template <class... Items>
gr::io_signature::sptr item_signature(int required, const Items&... items)
{
    return gr::io_signature::makev(required, sizeof...(Items), { item_bytes(items)... });
}

//! Scheduling for blocks that take input as it arrives and emit at a rate of their own.
//!
//! Such a block never waits for one input while another has data, so a fork that rejoins in it
//! cannot deadlock. It learns when its inputs end, and an exception becomes a recorded failure.
//! Stream tags are not propagated.
class queued_block : virtual public gr::block, virtual public failure_record
{
public:
    bool start() final;
    bool stop() final;
    void forecast(int noutput_items, gr_vector_int& required) final;
    int general_work(int noutput_items, gr_vector_int& available, gr_vector_const_void_star& in,
                     gr_vector_void_star& out) final;

protected:
    queued_block();

    //! A start or an unlock empties GNU Radio's buffers and numbers the items from 0 again, so what
    //! is left of the last run has to go.
    virtual void begin_run() {}
    //! Also when the flowgraph is stopped. Items that it emits go nowhere.
    virtual void end_run() {}

    //! Takes input and calls `consume` for it. Runs only while no output is queued; any input may
    //! be empty. It must consume, emit or finish whenever `ready` holds, or the block would spin.
    virtual void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) = 0;

    //! Whether `accept` has something to do with this many items. By default, when any input has
    //! one.
    virtual bool ready(const gr_vector_int& available) const;

    //! Runs once, when no more input will come and `ready` no longer holds.
    virtual void flush() {}

    //! Whether no more input will come. By default, when every input has ended.
    virtual bool inputs_ended() const;
    bool input_ended(int port) const;

    //! For inputs that are read in step: whether the one with the fewest items has ended.
    bool shortest_input_ended() const;

    //! Reads each waiting item of an input into `item`, calls `use()` on it, and consumes them.
    template <class Item, class Use>
    void take_items(int port, const gr_vector_int& available, const gr_vector_const_void_star& in,
                    Item& item, Use use)
    {
        const std::size_t size = item_size(item);
        for (int k = 0; k < available[port]; ++k) {
            read_item(static_cast<const char*>(in[port]) + k * size, item);
            use();
        }
        consume(port, available[port]);
    }

    //! Room for `count` more items on an output, valid until the next call for that output.
    //! Items for an output that is not connected are dropped.
    void* append(int port, std::size_t count = 1);

    template <class Item>
    void emit(int port, const Item& item)
    {
        if (connected(port))
            write_item(item, append(port));
    }

    bool connected(int port) const { return port < d_connected_outputs; }

    //! The stream offset of the next item appended to a connected output, for tags.
    std::uint64_t next_offset(int port);

    //! Whether anything listens on a message port: building a dictionary costs more than a frame.
    bool has_listeners(const pmt::pmt_t& port);

    //! Lets the output of so many calls wait for the next, while there is a backlog of input.
    void hold_back_output(int calls) { d_most_calls_held = calls; }

    //! Held around `accept` and `flush`; setters take it too.
    mutable std::mutex d_mutex;

private:
    struct output_queue {
        std::vector<char> bytes; //!< only grows, so a running block does not allocate
        std::size_t item_bytes = 0;
        std::size_t begin = 0;
        std::size_t end = 0;

        // While they fit, items skip the queue and go straight to the output buffer.
        char* direct = nullptr;
        std::size_t direct_items = 0;
    };

    int waiting_items(int port) const;
    bool has_queued_output() const;
    bool ready_now();
    bool can_hold_back();
    void step(const gr_vector_int& available, const gr_vector_const_void_star& in);
    void drain(const gr_vector_void_star& out);

    std::vector<output_queue> d_queues;
    gr_vector_int d_waiting_items;
    int d_connected_outputs = 0;
    std::size_t d_room = 0; //!< in each output buffer, as of the first call since a delivery
    int d_most_calls_held = 0;
    int d_calls_held = 0;
    bool d_ending = false;
    bool d_finished = false;
};

} // namespace gr::subspace
