// SPDX-License-Identifier: GPL-3.0-or-later
#include "heimdall_client.h"

#include "common/require.h"

#include <gnuradio/subspace/interruption.h>

#include <cstdlib>
#include <set>
#include <system_error>
#include <utility>

namespace gr::subspace::heimdall {

namespace {

constexpr std::size_t max_queued_bytes = 64 << 20;
constexpr std::size_t max_queued_frames = 4096;
constexpr std::chrono::milliseconds reconnect_pause(250);

//! A program may exit with its flowgraph running, and must still take leave of the server.
class living_clients
{
public:
    static void note(client* one, bool lives)
    {
        static auto* const all = new living_clients; // outlives every other static object
        static const int registered [[maybe_unused]] = std::atexit([] { all->stop_each(); });
        const std::lock_guard lock(all->d_mutex);
        if (lives)
            all->d_clients.insert(one);
        else
            all->d_clients.erase(one);
    }

private:
    void stop_each()
    {
        const std::lock_guard lock(d_mutex);
        for (client* one : d_clients)
            one->stop();
    }

    std::mutex d_mutex;
    std::set<client*> d_clients;
};

} // namespace

client::client(kraken_settings settings, std::function<void(const std::string&)> report)
    : d_settings(std::move(settings)), d_report(std::move(report))
{
    d_tuner.ask({ d_settings.frequency_hz, d_settings.gain_db });
    living_clients::note(this, true);
}

client::~client()
{
    living_clients::note(this, false);
    stop();
}

int client::discover_channels()
{
    using clock = std::chrono::steady_clock;
    constexpr std::chrono::seconds longest_silence(10), longest_calibration(120);
    const clock::time_point begun = clock::now();
    start(0);
    std::unique_lock lock(d_mutex);
    while (!wait_for_frame(lock, std::chrono::milliseconds(50))) {
        if (clock::now() > d_last_header.value_or(begun) + longest_silence)
            refuse(d_settings.host, " sends no frames: another client may be connected to it");
        if (clock::now() > begun + longest_calibration)
            refuse(d_settings.host, " has sent no usable frame in two minutes; ", d_state);
        lock.unlock();
        check_interruption();
        lock.lock();
    }
    return d_queue.front().header.channels;
}

void client::start(int channels)
{
    const std::lock_guard one_at_a_time(d_start_stop);
    if (d_thread.joinable())
        return;
    const std::lock_guard lock(d_mutex);
    d_channels = channels;
    d_fatal = nullptr;
    d_sequence = {};
    d_stopping = false;
    d_thread = std::thread(&client::run, this);
}

void client::stop()
{
    const std::lock_guard one_at_a_time(d_start_stop);
    if (!d_thread.joinable())
        return;
    std::unique_lock lock(d_mutex);
    d_stopping = true;
    lock.unlock();
    d_changed.notify_all();
    d_thread.join();
    lock.lock();
    d_queue.clear();
    d_queued_bytes = 0;
}

void client::run()
{
    std::exception_ptr fatal;
    const auto give_up = [&](const std::exception& error) {
        fatal = std::make_exception_ptr(
            std::invalid_argument(text(d_settings.host, ": ", error.what())));
    };
    while (!d_stopping && !fatal) {
        try {
            if (!d_session)
                d_session.emplace(d_settings, d_stopping);
            receive_frame();
        } catch (const std::system_error& error) {
            if (d_channels == 0)
                fatal = std::current_exception();
            else
                lose_connection(error.what());
        } catch (const std::invalid_argument& error) {
            if (d_last_header) // so it is a Heimdall server
                lose_connection(error.what());
            else
                give_up(error);
        } catch (const std::bad_alloc&) {
            fatal = std::current_exception();
        } catch (const std::exception& error) {
            give_up(error);
        }
    }
    interrupt("connection lost");
    d_tuner.stop();
    const std::lock_guard lock(d_mutex);
    d_fatal = fatal;
    d_changed.notify_all();
}

void client::receive_frame()
{
    received_frame frame;
    frame_header& header = frame.header = d_session->read_header();
    judge(header);
    count_frame(header);
    set_state(header.unusable ? text("dropping frames: ", header.unusable) : "streaming");
    if (header.unusable) {
        if (d_gap.empty())
            d_gap = header.unusable;
        return;
    }
    if (d_channels == 0)
        d_channels = header.channels;
    if (header.channels != d_channels)
        throw std::runtime_error(
            text("the server sends ", header.channels, " channels, but channels is ", d_channels));
    std::unique_lock lock(d_mutex);
    if (!d_spare_payloads.empty()) {
        frame.payload = std::move(d_spare_payloads.back());
        d_spare_payloads.pop_back();
    }
    lock.unlock();
    d_session->read_payload(frame.payload);
    frame.change.gap = std::exchange(d_gap, "");
    d_streamed = true;
    enqueue(std::move(frame));
}

void client::judge(frame_header& header)
{
    d_settings.protocol = d_session->protocol();
    if (!std::exchange(d_tuner_runs, true))
        d_tuner.start({ d_settings.host, d_session->control_port(), d_session->protocol() });
    if (!d_session->frame_is_left_over())
        d_tuner.judge(header);
    const std::string error = d_tuner.take_error();
    if (!error.empty() && !d_streamed)
        throw std::runtime_error(error);
    if (!error.empty())
        set_state(error);
}

void client::count_frame(const frame_header& header)
{
    const std::lock_guard lock(d_mutex);
    d_last_header = std::chrono::steady_clock::now();
    if (header.unusable)
        ++d_statistics.dropped[header.unusable];
    // Frames without samples do not carry the index on.
    const auto index =
        header.samples > 0 && !d_session->frame_is_left_over() ? header.index : std::nullopt;
    if (index && d_last_index && *index > *d_last_index && *index - *d_last_index > 1)
        d_statistics.dropped["lost by the server"] += *index - *d_last_index - 1;
    d_last_index = index;
}

void client::enqueue(received_frame frame)
{
    std::unique_lock lock(d_mutex);
    d_queued_bytes += frame.header.payload_bytes();
    d_queue.push_back(std::move(frame));
    d_changed.notify_all();
    d_changed.wait(lock, [this] {
        return d_stopping ||
               (d_queued_bytes < max_queued_bytes && d_queue.size() < max_queued_frames);
    });
}

//! Until the first frame in the queue is there, and its rate is known.
bool client::wait_for_frame(std::unique_lock<std::mutex>& lock, std::chrono::milliseconds patience)
{
    d_changed.wait_for(lock, patience, [this] { return !d_queue.empty() || d_fatal; });
    if (d_queue.empty() && d_fatal)
        std::rethrow_exception(d_fatal);
    if (d_queue.empty())
        return false;
    frame_header& header = d_queue.front().header;
    if (!std::isnan(d_settings.sample_rate))
        header.sample_rate = d_settings.sample_rate;
    if (std::isnan(header.sample_rate) && !header.index) { // version 2
        const std::optional<double> rate = d_tuner.broadcast_rate();
        if (!rate) {
            d_changed.wait_for(lock, patience);
            return false;
        }
        header.sample_rate = std::isnan(*rate) ? v2_usual_rate : *rate;
    }
    d_tuner.make_exact(header);
    d_statistics.frequency_hz = header.frequency_hz;
    d_statistics.sample_rate = header.sample_rate;
    return true;
}

bool client::take(received_frame& frame, std::chrono::milliseconds patience)
{
    std::unique_lock lock(d_mutex);
    if (!wait_for_frame(lock, patience))
        return false;
    if (d_spare_payloads.size() < 2)
        d_spare_payloads.push_back(std::move(frame.payload));
    frame = std::move(d_queue.front());
    d_queue.pop_front();
    d_queued_bytes -= frame.header.payload_bytes();
    d_changed.notify_all();
    d_sequence.interrupt(frame.change.gap);
    frame.change = d_sequence.next(frame.header).value();
    frame.news = d_sequence.news();
    return true;
}

void client::interrupt(const std::string& reason)
{
    d_session.reset();
    d_tuner_runs = false;
    d_last_index.reset();
    if (d_gap.empty())
        d_gap = reason;
}

void client::lose_connection(const std::string& reason)
{
    const bool was_connected = d_session.has_value();
    interrupt("connection lost");
    set_state("reconnecting: " + reason);
    std::unique_lock lock(d_mutex);
    if (was_connected && !d_stopping)
        ++d_statistics.reconnects;
    d_changed.wait_for(lock, reconnect_pause, [this] { return d_stopping.load(); });
}

void client::set_state(const std::string& state)
{
    std::unique_lock lock(d_mutex);
    const bool changed = !d_stopping && std::exchange(d_state, state) != state;
    lock.unlock();
    if (changed)
        d_report(state);
}

client::statistics client::current_statistics() const
{
    const std::lock_guard lock(d_mutex);
    return d_statistics;
}

} // namespace gr::subspace::heimdall
