// SPDX-License-Identifier: GPL-3.0-or-later
#include "impairments.h"

#include "common/require.h"

#include <gnuradio/subspace/types.h>

#include <algorithm>
#include <array>

namespace gr::subspace::simulation {

namespace {

struct impairment_entry {
    const char* name;
    double impairments::*strength;
    double usual;
    double lowest;
    double highest;
};

constexpr std::array<impairment_entry, 24> impairment_table{ {
    { "burst", &impairments::burst_frames, 5, 0, frames_per_cycle },
    { "jam", &impairments::jam_frames, 5, 0, frames_per_cycle },
    { "imp", &impairments::impulse_frames, 16, 0, frames_per_cycle },
    { "spark", &impairments::spark_percent, 1, 0, 100 },
    { "tail", &impairments::heavy_tail, 1, 1, 1 },
    { "agc", &impairments::common_step_db, 10, 0, 60 },
    { "agcch", &impairments::channel_step_db, 1, 0, 60 },
    { "gain", &impairments::gain_db, 3, 0, 60 },
    { "phase", &impairments::phase_deg, 180, 0, 180 },
    { "noise", &impairments::noise_db, 3, 0, 60 },
    { "corr", &impairments::directional_noise_db, 1, 0, 60 },
    { "dc", &impairments::dc_amplitude, 1, 0, 1e6 },
    { "col", &impairments::oversampling, 4, 1, 256 },
    { "iq", &impairments::iq_image, 1, 1, 1 },
    { "q8", &impairments::noise_lsb, 2, 0.01, 128 },
    { "skew", &impairments::skew_samples, 0.3, 0, 4096 },
    { "slip", &impairments::slip_samples, 300, -65536, 65536 },
    { "dead", &impairments::dead_channels, 1, 0, max_channels },
    { "noant", &impairments::unplugged_channels, 1, 0, max_channels },
    { "sky", &impairments::sky_db, 6, 0, 60 },
    { "coupling", &impairments::coupling, 0.05, 0, 0.5 },
    { "spurs", &impairments::spurs, 2, 0, 64 },
    { "ripple", &impairments::ripple_db, 0.3, 0, 10 },
    { "rolloff", &impairments::passband, 0.92, 0, 1 },
} };

constexpr const char* all_faults = "gain:2,noise:1,dc,iq,col:2,burst:4,agc";
constexpr const char* tuner_faults = "rolloff,ripple,spurs,coupling,gain:0.5,phase:3,dc:0.3,iq";

} // namespace

std::vector<named_term> split_terms(const std::string& list)
{
    std::string spaced = list;
    std::transform(list.begin(), list.end(), spaced.begin(),
                   [](unsigned char c) { return c == ',' ? ' ' : std::tolower(c); });
    std::istringstream words(spaced);
    std::vector<named_term> terms;
    for (std::string word; words >> word;) {
        std::istringstream parts(word);
        named_term& term = terms.emplace_back();
        std::getline(parts, term.name, ':');
        for (std::string part; std::getline(parts, part, ':');) {
            std::istringstream number(part);
            if (!(number >> term.values.emplace_back()) || !number.eof())
                refuse("impairment '", word, "' has '", part, "' where a number must be");
        }
    }
    return terms;
}

impairments::impairments(const std::string& list)
{
    for (const named_term& term : split_terms(list)) {
        if (term.name == "all" || term.name == "tuner") {
            for (const named_term& part :
                 split_terms(term.name == "all" ? all_faults : tuner_faults))
                apply(part);
        } else if (term.name != "ideal") {
            apply(term);
        }
    }
}

void impairments::apply(const named_term& term)
{
    std::string known;
    for (const impairment_entry& entry : impairment_table) {
        known += text(entry.name, ", ");
        if (term.name != entry.name)
            continue;
        const std::string label = "impairment " + term.name;
        if (term.values.size() > 1)
            refuse(label, " has ", term.values.size(), " values, but takes at most one");
        this->*entry.strength =
            require_range(label.c_str(), term.values.empty() ? entry.usual : term.values[0],
                          entry.lowest, entry.highest);
        return;
    }
    refuse("impairment is '", term.name, "', but must be one of ", known, "all, tuner, ideal");
}

} // namespace gr::subspace::simulation
