// SPDX-License-Identifier: GPL-3.0-or-later
#include "heimdall_tuner.h"

#include "common/require.h"

#include <utility>

namespace gr::subspace::heimdall {

using namespace std::chrono_literals;

void tuner::ask(const tuning& wanted)
{
    const std::lock_guard lock(d_mutex);
    d_asked.update(wanted);
    d_unsent.update(wanted);
    if (!std::isnan(wanted.frequency_hz))
        d_awaited_hz = wanted.frequency_hz;
    d_changed.notify_all();
}

void tuner::start(const server& address)
{
    stop();
    const std::lock_guard lock(d_mutex);
    d_protocol = address.protocol;
    d_unsent = d_asked;
    d_awaited_hz = d_asked.frequency_hz;
    d_seen.reset();
    d_broadcast_due = clock::now() + 1500ms; // three of its periods
    d_stopping = false;
    d_thread = std::thread(&tuner::run, this, address);
}

void tuner::stop()
{
    if (!d_thread.joinable())
        return;
    {
        const std::lock_guard lock(d_mutex);
        d_stopping = true;
    }
    d_changed.notify_all();
    d_thread.join();
}

// Version 1 answers one command a frame, and none in the ten or so frames around a calibration.
tcp_connection::duration tuner::patience() const
{
    return 5s + tcp_connection::duration(std::lround(12e3 * d_frame_s));
}

bool tuner::shows(const frame_header& frame, double frequency_hz) const
{
    const double whole = std::round(frequency_hz);
    return frame.frequency_hz == (d_protocol == 2 ? static_cast<float>(whole) : whole);
}

void tuner::judge(frame_header& frame)
{
    const std::lock_guard lock(d_mutex);
    if (frame.channels == 0)
        return;
    d_seen = frame;
    d_frame_s = std::fmax(d_frame_s, frame.duration_s());
    const bool busy = d_sending || !d_unsent.empty();
    if (!busy && shows(frame, d_awaited_hz))
        d_awaited_hz = unknown;
    d_retuning &= !std::isnan(d_awaited_hz);
    if (!busy && !std::isnan(d_awaited_hz) && clock::now() > d_answered + patience())
        give_up({ d_awaited_hz }, text("the radio stays at ", frame.frequency_hz, " Hz"));
    // The first tuning must be answered before anything is analysed, even if it is a gain alone.
    if (!frame.unusable && (!std::isnan(d_awaited_hz) || (busy && !d_has_passed_frames)))
        frame.unusable = "not yet tuned";
    d_has_passed_frames |= !frame.unusable;
    if (busy)
        d_changed.notify_all();
}

void tuner::make_exact(frame_header& frame) const
{
    const std::lock_guard lock(d_mutex);
    const double exact =
        shows(frame, d_asked.frequency_hz) ? d_asked.frequency_hz : d_heard.frequency_hz;
    if (shows(frame, exact))
        frame.frequency_hz = std::round(exact);
}

void tuner::give_up(const tuning& wanted, const std::string& reason)
{
    const bool retune = !std::isnan(wanted.frequency_hz);
    d_error = retune ? text("cannot tune to ", wanted.frequency_hz, " Hz: ", reason)
                     : text("cannot set the gain to ", wanted.gain_db, " dB: ", reason);
    if (wanted.frequency_hz == d_asked.frequency_hz)
        d_asked.frequency_hz = d_awaited_hz = unknown;
}

std::string tuner::take_error()
{
    const std::lock_guard lock(d_mutex);
    return std::exchange(d_error, "");
}

std::optional<double> tuner::broadcast_rate() const
{
    const std::lock_guard lock(d_mutex);
    if (std::isnan(d_heard.sample_rate) && clock::now() < d_broadcast_due)
        return std::nullopt;
    return d_heard.sample_rate;
}

void tuner::run(const server& address)
{
    std::optional<control> link;
    bool listens = address.protocol == 2;
    std::unique_lock lock(d_mutex);
    while (!d_stopping) {
        if (d_seen && !d_unsent.empty()) {
            tuning wanted = std::exchange(d_unsent, {});
            // A retune restarts the calibration, so a needless one is left out.
            if (shows(*d_seen, wanted.frequency_hz) && !d_retuning)
                wanted.frequency_hz = unknown;
            d_retuning |= !std::isnan(wanted.frequency_hz);
            d_sending = true;
            lock.unlock();
            if (!wanted.empty())
                send(address, link, wanted);
            lock.lock();
            d_sending = false;
            d_answered = clock::now();
            listens |= link.has_value();
        } else if (listens) {
            lock.unlock();
            listen(address, link);
            lock.lock();
            listens = link.has_value();
        } else {
            d_changed.wait(lock);
        }
    }
}

void tuner::send(const server& address, std::optional<control>& link, const tuning& wanted)
{
    std::unique_lock lock(d_mutex);
    const int channels = d_seen->channels;
    const tcp_connection::duration wait = patience();
    lock.unlock();
    try {
        if (!link)
            link.emplace(address.host, address.port, address.protocol, d_stopping);
        link->tune(wanted, channels, wait);
        if (address.protocol == 1)
            link.reset();
    } catch (const std::exception& error) {
        link.reset();
        lock.lock();
        if (!d_stopping)
            give_up(wanted, error.what());
    }
}

void tuner::listen(const server& address, std::optional<control>& link)
{
    try {
        if (!link)
            link.emplace(address.host, address.port, address.protocol, d_stopping);
        link->listen(50ms);
        const std::lock_guard lock(d_mutex);
        d_heard = link->heard();
    } catch (const std::exception&) { // frames can be received without the control port
        link.reset();
        const std::lock_guard lock(d_mutex);
        d_broadcast_due = clock::now();
    }
}

} // namespace gr::subspace::heimdall
