// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/json.h"
#include "position_source.h"
#include "radio/tcp_connection.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace gr::subspace {

namespace {

using namespace std::chrono_literals;

constexpr int gpsd_port = 2947;

//! Receivers report at least once a second, so a fix older than this has been lost.
constexpr double freshest_s = 2;

double steady_seconds()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

//! Fixes are filed by when they arrive, since the radio's host need not have the right time.
class gpsd_client final : public position_source
{
public:
    explicit gpsd_client(const network_address& address) : d_address(address)
    {
        connect();
        d_thread = std::thread(&gpsd_client::run, this);
        std::unique_lock lock(d_mutex);
        d_changed.wait_for(lock, 2500ms,
                           [this] { return d_track.at(steady_seconds(), freshest_s).has_fix(); });
    }

    ~gpsd_client() override
    {
        d_stopping = true;
        d_changed.notify_all();
        d_thread.join();
    }

    place at(double time_s, double duration_s) override
    {
        const double now = steady_seconds();
        const std::lock_guard lock(d_mutex);
        if (std::isnan(time_s))
            return d_track.at(now, freshest_s);
        // The result that came soonest after its last sample shows best how the clocks differ.
        constexpr double drift = 1e-4, clock_step_s = 60;
        const double lead_s = now - (time_s + duration_s);
        d_lead_s = std::fmin(lead_s, d_lead_s + drift * (now - std::exchange(d_asked_s, now)));
        if (lead_s > d_lead_s + clock_step_s)
            d_lead_s = lead_s;
        return d_track.at(time_s + duration_s / 2 + d_lead_s, freshest_s);
    }

private:
    void connect()
    {
        d_connection.emplace(d_address.host, d_address.port ? d_address.port : gpsd_port,
                             d_stopping);
        d_connection->write("?WATCH={\"enable\":true,\"json\":true};\n");
    }

    void run()
    {
        while (!d_stopping) {
            try {
                if (!d_connection)
                    connect();
                take_report(parse_json(d_connection->read_line(1 << 16, 1min)));
            } catch (const std::exception&) { // its silence shows as results without a fix
                d_connection.reset();
                std::unique_lock lock(d_mutex);
                d_changed.wait_for(lock, 500ms, [this] { return d_stopping.load(); });
            }
        }
    }

    void take_report(const input_json& report)
    {
        const auto number = [&](const char* key) {
            return find_number(report, key).value_or(unknown);
        };
        const std::lock_guard lock(d_mutex);
        const auto kind = find_text(report, "class");
        if (kind == "ATT")
            std::tie(d_compass_deg, d_compass_s) = std::pair(number("heading"), steady_seconds());
        if (kind != "TPV")
            return;
        track_point point{ steady_seconds() };
        constexpr int dead_reckoning = 5;
        if (number("mode") >= 2 && number("status") != dead_reckoning &&
            std::abs(number("lat")) <= 90 && std::abs(number("lon")) <= 180)
            point = { point.time_s, number("lat"), number("lon"), number("track"),
                      number("speed") };
        if (point.time_s < d_compass_s + 1)
            point.compass_deg = d_compass_deg;
        // One fix may be reported several times, which makes it no fresher.
        const auto stamp = find_text(report, "time");
        if (std::exchange(d_last_stamp, stamp) == stamp && stamp) {
            point.time_s = d_track.points().back().time_s;
            d_track.points().pop_back();
        }
        d_track.append(point);
        d_changed.notify_all();
    }

    const network_address d_address;
    std::atomic<bool> d_stopping = false;
    std::optional<tcp_connection> d_connection;
    std::thread d_thread;

    std::mutex d_mutex;
    std::condition_variable d_changed;
    track d_track;
    std::optional<std::string> d_last_stamp;
    double d_compass_deg = unknown;
    double d_compass_s = unknown;
    double d_lead_s = unknown; //!< of our clock over the stream's
    double d_asked_s = 0;
};

} // namespace

std::shared_ptr<position_source> follow_gpsd(const std::string& address)
{
    return std::make_shared<gpsd_client>(parse_address(address, "gpsd"));
}

} // namespace gr::subspace
