// SPDX-License-Identifier: GPL-3.0-or-later
#include "heimdall_client.h"

#include "common/require.h"

#include <system_error>
#include <utility>

namespace gr::subspace::heimdall {

namespace {

constexpr std::size_t max_queued_bytes = 64 << 20;
constexpr std::size_t max_queued_frames = 4096;
constexpr std::chrono::seconds longest_silence(30);
constexpr std::chrono::milliseconds reconnect_pause(250);

} // namespace

client::client(kraken_settings settings, std::function<void(const std::string&)> report)
    : d_settings(std::move(settings)), d_report(std::move(report))
{
}

int client::discover_channels()
{
    constexpr std::chrono::seconds patience(5);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    d_session.emplace(d_settings, d_stopping);
    while (std::chrono::steady_clock::now() < deadline) {
        d_unread = d_session->read_header(patience);
        if (d_unread->channels > 0) {
            d_statistics.frequency_hz = d_unread->frequency_hz;
            d_statistics.sample_rate = d_unread->sample_rate;
            return d_unread->channels;
        }
    }
    refuse("sends frames with no channels");
}

void client::start(int channels)
{
    if (d_thread.joinable())
        return;
    d_channels = channels;
    d_fatal.clear();
    d_stopping = false;
    d_thread = std::thread(&client::run, this);
}

void client::stop()
{
    if (!d_thread.joinable())
        return;
    {
        const std::lock_guard lock(d_mutex);
        d_stopping = true;
    }
    d_changed.notify_all();
    d_thread.join();
    d_session.reset();
    d_unread.reset();
    d_last_index.reset();
    d_sequence = {};
    d_queue.clear();
    d_queued_bytes = 0;
}

void client::run()
{
    std::string fatal;
    while (!d_stopping && fatal.empty()) {
        try {
            if (!d_session)
                d_session.emplace(d_settings, d_stopping);
            receive_frame();
            send_tuning();
        } catch (const std::system_error& error) {
            lose_connection(error.what());
        } catch (const std::invalid_argument& error) {
            if (d_heard)
                lose_connection(error.what());
            else
                fatal = error.what();
        } catch (const std::exception& error) {
            fatal = error.what();
        }
    }
    const std::lock_guard lock(d_mutex);
    if (!fatal.empty())
        d_fatal = text(d_settings.host, ": ", fatal);
    d_changed.notify_all();
}

void client::receive_frame()
{
    received_frame frame;
    frame.header = d_unread ? *d_unread : d_session->read_header(longest_silence);
    d_unread.reset();
    d_heard = true;
    d_settings.protocol = d_session->protocol();
    const frame_header& header = frame.header;
    if (header.unusable) {
        d_session->skip_payload(header);
    } else {
        if (header.channels != d_channels)
            throw std::runtime_error(text("the server sends ", header.channels,
                                          " channels, but channels is ", d_channels));
        std::unique_lock lock(d_mutex);
        if (!d_spare_payloads.empty()) {
            frame.payload = std::move(d_spare_payloads.back());
            d_spare_payloads.pop_back();
        }
        lock.unlock();
        d_session->read_payload(header, frame.payload);
    }
    count_frame(header);
    set_state(header.unusable ? text("dropping frames: ", header.unusable) : "streaming");
    if (const auto change = d_sequence.next(header)) {
        frame.change = *change;
        enqueue(std::move(frame));
    }
}

void client::count_frame(const frame_header& header)
{
    const std::lock_guard lock(d_mutex);
    d_statistics.frequency_hz = header.frequency_hz;
    d_statistics.sample_rate = header.sample_rate;
    if (header.unusable)
        ++d_statistics.dropped[header.unusable];
    // Frames without samples do not carry the index on.
    const auto index = header.samples > 0 ? header.index : std::nullopt;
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

bool client::take(received_frame& frame, std::chrono::milliseconds patience)
{
    std::unique_lock lock(d_mutex);
    d_changed.wait_for(lock, patience, [this] { return !d_queue.empty() || !d_fatal.empty(); });
    if (d_queue.empty() && !d_fatal.empty())
        throw std::runtime_error(d_fatal);
    if (d_queue.empty())
        return false;
    if (d_spare_payloads.size() < 2)
        d_spare_payloads.push_back(std::move(frame.payload));
    frame = std::move(d_queue.front());
    d_queue.pop_front();
    d_queued_bytes -= frame.header.payload_bytes();
    d_changed.notify_all();
    return true;
}

void client::tune(double frequency_hz, double gain_db)
{
    const std::lock_guard lock(d_mutex);
    if (!std::isnan(frequency_hz))
        d_wanted_frequency_hz = frequency_hz;
    if (!std::isnan(gain_db))
        d_wanted_gain_db = gain_db;
}

void client::send_tuning()
{
    std::unique_lock lock(d_mutex);
    double frequency_hz = std::exchange(d_wanted_frequency_hz, unknown);
    const double gain_db = std::exchange(d_wanted_gain_db, unknown);
    if (frequency_hz == d_statistics.frequency_hz) // a retune would restart the calibration
        frequency_hz = unknown;
    lock.unlock();
    if (std::isnan(frequency_hz) && std::isnan(gain_db))
        return;
    try {
        d_session->tune(frequency_hz, gain_db, d_channels);
    } catch (const std::exception& error) {
        set_state(text("cannot set the frequency or gain: ", error.what()));
    }
}

void client::lose_connection(const std::string& reason)
{
    const bool was_connected = d_session.has_value();
    d_session.reset();
    d_last_index.reset();
    d_sequence.interrupt("connection lost");
    set_state("reconnecting: " + reason);
    std::unique_lock lock(d_mutex);
    if (was_connected && !d_stopping)
        ++d_statistics.reconnects;
    d_changed.wait_for(lock, reconnect_pause, [this] { return d_stopping.load(); });
}

void client::set_state(const std::string& state)
{
    if (!d_stopping && std::exchange(d_state, state) != state)
        d_report(state);
}

client::statistics client::current_statistics() const
{
    const std::lock_guard lock(d_mutex);
    return d_statistics;
}

} // namespace gr::subspace::heimdall
