// SPDX-License-Identifier: GPL-3.0-or-later
#include "field/kraken_formats.h"
#include "http/page_server.h"
#include "radio/tcp_connection.h"
#include "view_sink.h"

#include <gnuradio/subspace/feed_server.h>
#include <gnuradio/subspace/io/timestamp.h>

#include <algorithm>

namespace gr::subspace {

namespace {

//! The emitters that were heard lately. The lock is held only to copy them.
class live_emitters
{
public:
    live_emitters(station from, std::string array_type)
        : d_station(std::move(from)), d_array_type(std::move(array_type))
    {
    }

    void note(const air_view& view)
    {
        std::vector<kraken_report> reports = kraken_reports(view, d_station);
        const clock::time_point now = clock::now();
        const std::lock_guard lock(d_mutex);
        const auto is_outdated = [&](const heard& earlier) {
            return now - earlier.at > memory ||
                   std::any_of(reports.begin(), reports.end(), [&](const kraken_report& report) {
                       return same_emitter(earlier.report.seen, report.seen);
                   });
        };
        d_heard.erase(std::remove_if(d_heard.begin(), d_heard.end(), is_outdated), d_heard.end());
        for (kraken_report& report : reports)
            d_heard.push_back({ now, std::move(report) });
    }

    std::string lines() const
    {
        std::string all;
        for (const kraken_report& report : current())
            all += kraken_line(report, d_station.id(), d_array_type);
        return all;
    }

    //! DF-Aggregator takes one bearing, and gives up on a station whose page lacks a number.
    std::string xml() const
    {
        const std::vector<kraken_report> reports = current();
        return kraken_xml(
            reports.empty()
                ? kraken_report{ {}, d_station.at(unknown), 0, timestamp::now().in_seconds() }
                : reports.front(),
            d_station.id());
    }

private:
    using clock = std::chrono::steady_clock;
    static constexpr std::chrono::seconds memory{ 2 }; //!< two of the app's polls

    struct heard {
        clock::time_point at;
        kraken_report report;
    };

    //! The usable ones first, and of those the strongest.
    std::vector<kraken_report> current() const
    {
        std::vector<kraken_report> reports;
        std::unique_lock lock(d_mutex);
        for (const heard& each : d_heard)
            if (clock::now() - each.at <= memory)
                reports.push_back(each.report);
        lock.unlock();
        std::sort(reports.begin(), reports.end(), [](const auto& a, const auto& b) {
            return std::pair(a.usable, std::fmax(a.seen.power_db, -1e9)) >
                   std::pair(b.usable, std::fmax(b.seen.power_db, -1e9));
        });
        return reports;
    }

    const station d_station;
    const std::string d_array_type;
    mutable std::mutex d_mutex;
    std::vector<heard> d_heard;
};

class feed_server_impl final : public feed_server, view_sink
{
public:
    feed_server_impl(int channels, const network_address& address,
                     const std::shared_ptr<live_emitters>& emitters)
        : gr::sync_block("feed_server", results_of(channels), io_signature::make(0, 0, 0)),
          view_sink(channels), d_host(address.host), d_emitters(emitters),
          d_server(
              address.host, address.port,
              { { R"(/DOA_value\.html)", "text/plain", [emitters] { return emitters->lines(); } },
                { R"(/doa\.xml)", "text/xml", [emitters] { return emitters->xml(); } } })
    {
    }

    std::string host() const override { return d_host; }
    int port() const override { return d_server.port(); }

private:
    void see(air_view view, const extent* /*band*/) override { d_emitters->note(view); }

    const std::string d_host;
    const std::shared_ptr<live_emitters> d_emitters;
    page_server d_server;
};

} // namespace

feed_server::sptr feed_server::make(int channels, const std::string& address, const station& from,
                                    const std::string& array_type)
{
    const bool port_alone = address.find_first_not_of(":0123456789") == std::string::npos;
    network_address where = parse_address(
        port_alone ? "127.0.0.1:" + address.substr(address.rfind(':') + 1) : address, "http", 0);
    if (where.port == 0 && address.substr(address.rfind(':') + 1) != "0")
        where.port = 8081;
    return gnuradio::make_block_sptr<feed_server_impl>(
        channels, where, std::make_shared<live_emitters>(from, checked_array_type(array_type)));
}

} // namespace gr::subspace
