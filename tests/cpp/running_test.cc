// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/subspace/kraken_source.h>
#include <gnuradio/subspace/recovery.h>
#include <gnuradio/subspace/scene_source.h>
#include <gnuradio/subspace/sensing.h>
#include <gnuradio/subspace/summary_sink.h>
#include <gnuradio/top_block.h>

#include <boost/asio.hpp>
#include <cppunit/extensions/HelperMacros.h>

#include <random>
#include <thread>

namespace gr::subspace {

//! Flowgraphs that are meddled with while they run, above all for the sanitizers.
class running_test : public CppUnit::TestFixture
{
protected:
    //! Repeats `meddle` until some more windows have come, and returns the last one's column.
    template <class Meddle>
    static summary_column watch(summary_sink& sink, Meddle meddle)
    {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(100);
        sink.take_summary();
        for (int seen = 0; std::chrono::steady_clock::now() < deadline;) {
            meddle();
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            const run_summary summary = sink.take_summary();
            if (!summary.columns().empty() && ++seen == 5)
                return summary.columns().back();
        }
        throw std::runtime_error("the flowgraph stalled");
    }
};

CPPUNIT_TEST_FIXTURE(running_test, setters_unlocks_and_restarts_while_samples_flow)
{
    scene_settings settings(antenna_array::ula(5, 0.5));
    settings.emitters.resize(1);
    settings.emitters[0].arrivals[0].azimuth_deg = 20;
    sensing_settings threaded;
    threaded.threads = 2;
    const auto source = scene_source::make(settings);
    const auto chain = recovery::make(settings.array, threaded, { {}, {}, false, 2 });
    const auto sink = summary_sink::make(5, true);
    const auto graph = make_top_block("running");
    for (int port = 0; port < 5; ++port)
        graph->connect(source, port, chain, port);
    graph->connect(chain, 0, sink, 0);

    const auto meddle = [&] {
        source->set_emitters(settings.emitters);
        chain->set_tolerance_db(1.5);
        chain->set_false_alarm(1e-4);
        chain->set_region({ { -60, 60 } });
        chain->set_training({});
    };
    for (int run = 0; run < 2; ++run) {
        graph->start();
        watch(*sink, meddle);
        graph->lock();
        graph->unlock();
        const summary_column last = watch(*sink, meddle);
        graph->stop();
        graph->wait();
        CPPUNIT_ASSERT_DOUBLES_EQUAL(20, last.sources.at(0).azimuth_deg, 0.5);
    }
    CPPUNIT_ASSERT_EQUAL(std::string(), chain->failure());
}

CPPUNIT_TEST_FIXTURE(running_test, the_kraken_source_is_read_while_it_receives)
{
    using boost::asio::ip::tcp;
    constexpr std::uint32_t samples = 8192;
    std::vector<std::uint32_t> frame = {
        htonl(0x4D434851), htonl(2), htonl(samples), htonl(4), 0, 0, 0, 0
    };
    const float tuning[] = { 433e6F, 20, 433e6F, 20 };
    frame.resize(12 + samples);
    std::memcpy(&frame[8], tuning, sizeof tuning);
    std::generate(frame.begin() + 12, frame.end(), std::mt19937());

    boost::asio::io_context context;
    tcp::acceptor acceptor(context, { boost::asio::ip::address_v4::loopback(), 0 });
    kraken_settings settings = kraken_settings::at("127.0.0.1");
    settings.port = acceptor.local_endpoint().port();
    settings.protocol = 2;
    std::thread server([&] {
        tcp::socket socket = acceptor.accept();
        for (boost::system::error_code error; !error;) {
            boost::asio::write(socket, boost::asio::buffer(frame), error);
            std::this_thread::sleep_for(std::chrono::milliseconds(3));
        }
    });

    const auto source = kraken_source::make(2, settings);
    const auto chain = sensing::make(2);
    const auto sink = summary_sink::make(2, false);
    const auto graph = make_top_block("kraken");
    for (int port = 0; port < 2; ++port)
        graph->connect(source, port, chain, port);
    graph->connect(chain, 0, sink, 0);
    graph->start();
    const summary_column last = watch(*sink, [&] { source->dropped(); });
    graph->stop();
    graph->wait();
    server.join();
    CPPUNIT_ASSERT_EQUAL(0, int{ last.counts.at(0) });
    CPPUNIT_ASSERT_DOUBLES_EQUAL(433e6, source->frequency_hz(), 32);
}

} // namespace gr::subspace
