// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/recovery/items.h>

#include <map>

namespace gr::subspace {

//! The sources of many windows that came from about one direction. Figures are means.
struct bearing_tally {
    double azimuth_deg = 0;
    double elevation_deg = 0;
    double error_deg = 0;
    double power_db = 0;
    double paths = 0;
    std::uint64_t windows = 0;
    std::uint64_t interferer_windows = 0;
    std::uint64_t last_window = 0;
    source latest;
};

//! All the windows of one band at one tuning.
struct band_tally {
    int band = 0;
    double frequency_hz = unknown;
    std::uint64_t windows = 0;
    std::uint64_t occupied_windows = 0;
    std::uint64_t empty_windows = 0; //!< held no usable samples
    std::uint64_t skipped_windows = 0;
    std::uint64_t untrusted_windows = 0;
    std::uint64_t full_windows = 0;
    std::map<distrust, std::uint64_t> windows_by_distrust;
    std::map<int, std::uint64_t> windows_by_count;
    std::vector<bearing_tally> bearings;
    std::map<int, source> last_on_port; //!< of Beamform
};

struct channel_tally {
    channel_status latest;
    std::int32_t last_slip_samples = 0;
    std::array<std::uint64_t, channel_state_count> windows_by_state{};
};

//! Neighbouring windows of all bands: a column of a picture. Counts, flags and the statistic are
//! the largest of its windows'. The rest shows its first window.
struct summary_column {
    std::uint64_t sample_start = 0;
    std::uint64_t sample_end = 0;
    std::uint64_t windows = 0;
    std::vector<std::uint8_t> counts;   //!< per band
    std::vector<std::uint8_t> occupied; //!< per band
    int emitters = 0;                   //!< in all bands; one that fills several counts once
    double statistic = 0;               //!< over its threshold
    rvector eigenvalues;                //!< of the band with the most emitters
    std::vector<source> sources;
    distrust untrusted = distrust::none; //!< of any band with a source
    std::vector<float> spectrum_db;      //!< empty if nothing was recovered
};

//! A run of windows in which one band was occupied by the same number of emitters.
struct occupied_region {
    extent span;
    int count = 0;
};

//! What a whole run found, in memory that does not grow with its length, regions aside.
class run_summary
{
public:
    static constexpr std::size_t max_columns = 1024;
    static constexpr std::size_t max_bearings = 256; //!< per band

    run_summary(int channels, bool keep_regions);

    //! Takes results in stream order.
    void add(const recovery_result& result);

    std::vector<band_tally> bands() const; //!< by rising frequency
    const std::vector<channel_tally>& channels() const { return d_channels; }
    const std::vector<summary_column>& columns() const { return d_columns; }
    const std::vector<occupied_region>& regions() const { return d_regions; }
    const extent& last_span() const { return d_last_span; }

private:
    void tally_band(const recovery_result& result);
    void tally_channels(const decision& sensed);
    void begin_window(const extent& span);
    void count_emitters(const decision& sensed);
    void paint_column(const recovery_result& result);
    void extend_region(const decision& sensed);

    bool d_keep_regions;
    std::map<std::pair<double, int>, band_tally> d_bands;
    std::vector<channel_tally> d_channels;
    std::vector<summary_column> d_columns;
    std::uint64_t d_windows_per_column = 1;
    int d_busiest_count = -1; //!< among the bands of the current window
    int d_window_emitters = 0;
    cmatrix d_band_below; //!< its signal subspace
    std::vector<occupied_region> d_regions;
    std::map<int, std::size_t> d_open_regions; //!< by band
    extent d_last_span;
};

//! Whether a person who has seen `before` would want to be told of `now`.
bool differs_notably(const recovery_result& before, const recovery_result& now);

} // namespace gr::subspace
