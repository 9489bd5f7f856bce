// SPDX-License-Identifier: GPL-3.0-or-later
#include "queued_block.h"

#include <gnuradio/subspace/interruption.h>

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>

namespace gr::subspace {

queued_block::queued_block() { set_tag_propagation_policy(TPP_DONT); }

bool queued_block::stop()
{
    keep_outputs_deep(*this);
    const std::lock_guard lock(d_mutex);
    d_connected_outputs = 0;
    try {
        if (failure().empty())
            end_run();
    } catch (const std::exception& error) {
        record_failure(error);
    }
    return true;
}

bool queued_block::start()
{
    const std::lock_guard lock(d_mutex);
    d_room = 0; // the last run's buffers are gone, and `begin_run` may still emit
    begin_run();
    d_queues.clear();
    d_calls_held = 0;
    d_finished = d_ending = false;
    return true;
}

bool queued_block::ready(const gr_vector_int& available) const
{
    return std::any_of(available.begin(), available.end(), [](int items) { return items > 0; });
}

bool queued_block::input_ended(int port) const
{
    const auto reader = detail()->input(port);
    const gr::thread::scoped_lock lock(*reader->mutex());
    return reader->done();
}

bool queued_block::inputs_ended() const
{
    for (int port = 0; port < detail()->ninputs(); ++port)
        if (!input_ended(port))
            return false;
    return true;
}

bool queued_block::shortest_input_ended() const
{
    const int inputs = detail()->ninputs();
    for (int ended = 0; ended < inputs; ++ended) {
        bool shortest = input_ended(ended);
        for (int port = 0; shortest && port < inputs; ++port)
            shortest = waiting_items(ended) <= waiting_items(port);
        if (shortest)
            return true;
    }
    return false;
}

int queued_block::waiting_items(int port) const
{
    const auto reader = detail()->input(port);
    const gr::thread::scoped_lock lock(*reader->mutex());
    return reader->items_available();
}

bool queued_block::has_queued_output() const
{
    return std::any_of(d_queues.begin(), d_queues.end(),
                       [](const output_queue& queue) { return queue.end > queue.begin; });
}

// The scheduler can only wait for all inputs at once, so this looks at them itself. It asks for
// nothing when there is work, and otherwise for one more item on an input that can still get one.
void queued_block::forecast(int /*noutput_items*/, gr_vector_int& required)
{
    const std::lock_guard lock(d_mutex);
    std::fill(required.begin(), required.end(), 0);
    if (d_finished || d_calls_held > 0 || has_queued_output())
        return;

    // Read before the counts, so that they are final if this is true.
    const bool ended = inputs_ended();
    if (ready_now())
        return;
    d_ending = ended;
    if (ended)
        return;

    int emptiest = -1;
    for (int port = 0; port < static_cast<int>(required.size()); ++port)
        if (!input_ended(port) &&
            (emptiest < 0 || d_waiting_items[port] < d_waiting_items[emptiest]))
            emptiest = port;
    if (emptiest >= 0)
        required[emptiest] = std::min(d_waiting_items[emptiest] + 1,
                                      detail()->input(emptiest)->max_possible_items_available());
}

int queued_block::general_work(int noutput_items, gr_vector_int& available,
                               gr_vector_const_void_star& in, gr_vector_void_star& out)
{
    const std::lock_guard lock(d_mutex);
    d_connected_outputs = static_cast<int>(out.size());
    if (d_calls_held == 0)
        d_room = noutput_items;
    if (!has_queued_output()) {
        if (d_finished)
            return WORK_DONE;
        for (int port = 0; port < d_connected_outputs; ++port) {
            append(port, 0);
            d_queues[port].direct = static_cast<char*>(out[port]);
        }
        step(available, in);
    }
    if (!can_hold_back())
        drain(out);
    return WORK_CALLED_PRODUCE;
}

// Each delivery wakes every block downstream. If the next call is sure to follow at once, the items
// stay where they are in the output buffers, and it adds to them.
bool queued_block::can_hold_back()
{
    const auto has_room = [this](const output_queue& queue) {
        return queue.end == 0 && 2 * queue.direct_items <= d_room;
    };
    if (d_finished || ++d_calls_held > d_most_calls_held ||
        !std::all_of(d_queues.begin(), d_queues.end(), has_room) || !ready_now())
        d_calls_held = 0;
    return d_calls_held > 0;
}

bool queued_block::ready_now()
{
    d_waiting_items.resize(detail()->ninputs());
    for (int port = 0; port < detail()->ninputs(); ++port)
        d_waiting_items[port] = waiting_items(port);
    return ready(d_waiting_items);
}

void queued_block::step(const gr_vector_int& available, const gr_vector_const_void_star& in)
{
    // A flowgraph that is stopped does not wait for a long solve.
    const interruption_scope stoppable(boost::this_thread::interruption_point);
    try {
        if (d_ending) {
            d_finished = true;
            flush();
        } else if (ready(available)) {
            accept(available, in);
        }
    } catch (const std::exception& error) {
        record_failure(error);
        d_logger->error("{}", error.what());
        d_finished = true;
    }
}

void queued_block::drain(const gr_vector_void_star& out)
{
    for (std::size_t port = 0; port < d_queues.size(); ++port) {
        output_queue& queue = d_queues[port];
        const std::size_t written = std::exchange(queue.direct_items, 0);
        if (port < out.size() && (written > 0 || queue.end > queue.begin)) {
            const std::size_t items =
                std::min(d_room - written, (queue.end - queue.begin) / queue.item_bytes);
            std::copy_n(queue.bytes.data() + queue.begin, items * queue.item_bytes,
                        static_cast<char*>(out[port]) + written * queue.item_bytes);
            queue.begin += items * queue.item_bytes;
            produce(static_cast<int>(port), static_cast<int>(written + items));
        }
        if (port >= out.size() || queue.begin == queue.end)
            queue.begin = queue.end = 0;
    }
    d_room = 0;
}

void* queued_block::append(int port, std::size_t count)
{
    if (port >= static_cast<int>(d_queues.size()))
        d_queues.resize(port + 1);
    output_queue& queue = d_queues[port];
    if (queue.item_bytes == 0)
        queue.item_bytes = output_signature()->sizeof_stream_item(port);
    if (connected(port) && queue.end == 0 && queue.direct_items + count <= d_room)
        return queue.direct +
               std::exchange(queue.direct_items, queue.direct_items + count) * queue.item_bytes;
    const std::size_t start = queue.end;
    queue.end += count * queue.item_bytes;
    if (queue.bytes.size() < queue.end)
        queue.bytes.resize(queue.end);
    return queue.bytes.data() + start;
}

std::uint64_t queued_block::next_offset(int port)
{
    append(port, 0);
    const output_queue& queue = d_queues[port];
    return nitems_written(port) + queue.direct_items + (queue.end - queue.begin) / queue.item_bytes;
}

bool queued_block::has_listeners(const pmt::pmt_t& port)
{
    return !pmt::is_null(message_subscribers(port));
}

} // namespace gr::subspace
