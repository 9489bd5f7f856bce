// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/subspace/recovery.h>
#include <gnuradio/subspace/scene_source.h>
#include <gnuradio/subspace/summary_sink.h>
#include <gnuradio/subspace/suppress.h>
#include <gnuradio/subspace/survey.h>
#include <gnuradio/top_block.h>

#include <cppunit/extensions/HelperMacros.h>

#include <thread>

namespace gr::subspace {

//! Everything that listens to real air at once, and meddled with, above all for the sanitizers.
class busy_band_test : public CppUnit::TestFixture
{
};

CPPUNIT_TEST_FIXTURE(busy_band_test, survey_tune_and_suppress_run_to_the_end)
{
    constexpr double rate = 2.4e6;
    constexpr std::uint64_t length = 1'500'000;
    scene_settings air(antenna_array::uca(5, 0.36));
    air.emitters = busy_band(1);
    air.impairments = "tuner";
    survey_block_settings listing;
    listing.sample_rate = rate;
    listing.threads = 2;
    listing.waveforms = listing.keep_picture = true;
    sensing_settings tuned;
    tuned.sample_rate = rate;
    tuned.channel.tune_hz = 0;

    const auto source = scene_source::make(air, length, rate);
    const auto lister = survey::make(air.array, listing);
    const auto listener = recovery::make(air.array, tuned, { {}, {}, false, 2 });
    const auto suppressor = suppress::make(5);
    const auto cleaned = survey::make(antenna_array::unplaced(2), listing);
    const auto sink = summary_sink::make(5, true);
    const auto graph = make_top_block("busy band");
    for (int port = 0; port < 5; ++port) {
        graph->connect(source, port, lister, port);
        graph->connect(source, port, listener, port);
        graph->connect(source, port, suppressor, port);
    }
    graph->connect(suppressor, 0, cleaned, 0);
    graph->connect(source, 1, cleaned, 1);
    graph->connect(listener, 0, sink, 0);

    graph->start();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(300);
    for (int turn = 0;
         lister->samples() < length / 2 && std::chrono::steady_clock::now() < deadline; ++turn) {
        listener->set_tune(turn % 20 * 50e3 - 500e3);
        lister->take_new();
        lister->emitters();
        lister->picture();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (lister->samples() < length / 2)
        graph->stop();
    graph->wait();
    CPPUNIT_ASSERT_EQUAL(std::string(),
                         lister->failure() + listener->failure() + suppressor->failure());
    CPPUNIT_ASSERT_EQUAL(length, lister->samples());
    CPPUNIT_ASSERT_EQUAL(length, cleaned->samples());
    CPPUNIT_ASSERT(lister->emitters().size() >= 5 && sink->samples() > 0);
}

} // namespace gr::subspace
