// SPDX-License-Identifier: GPL-3.0-or-later
#include "recovery.h"

#include <gnuradio/subspace/beamform.h>
#include <gnuradio/subspace/cono_sbl.h>
#include <gnuradio/subspace/noise_subspace.h>
#include <gnuradio/subspace/recovery.h>

namespace gr::subspace::python {

namespace {

template <class Block, class... Options>
void add_training_setters(py::class_<Block, Options...>& bound)
{
    bound
        .def("train", &Block::train, "windows"_a = 16,
             "The next windows hold interference and noise alone: learn from them.")
        .def(
            "set_training",
            [](Block& block, const py::object& training) {
                block.set_training(training_of(training));
            },
            "training"_a, "Samples of the interference alone, or None to forget it.");
}

template <class Block, class... Options>
void add_search_setters(py::class_<Block, Options...>& bound)
{
    bound
        .def(
            "set_sector",
            [](Block& block, const angle_range& sector) {
                block.set_region(region_of(sector, block.region().elevation));
            },
            "sector"_a, "The azimuths to search, in degrees, or None for all.")
        .def(
            "set_elevation",
            [](Block& block, const angle_range& elevation) {
                block.set_region(region_of(block.region().sector, elevation));
            },
            "elevation"_a, "The elevations to search, in degrees, or None for the horizon.")
        .def("skipped_windows", &Block::skipped_windows, "How many `live` has skipped so far.");
}

recovery::sptr make_recovery(const antenna_array& array, const sensing_settings& sensing,
                             const angle_range& sector, const angle_range& elevation,
                             const py::object& training, bool live, int waveforms, bool calibrated)
{
    const training_data learnt =
        sensing.channel.wanted() && !training.is_none()
            ? training_data::from_samples(sensing.tuned(sample_array(training, "training").view()))
            : training_of(training, sensing.calibration.at_rate(sensing.sample_rate));
    return recovery::make(array, sensing,
                          { region_of(sector, elevation), learnt, live, waveforms, calibrated });
}

} // namespace

void bind_recovery_blocks(py::module& module)
{
    auto noise = block_class<noise_subspace, gr::block>(
        module, "noise_subspace", "Frame statistics and decisions in; noise models out.");
    noise.def(py::init([](int channels, const py::object& training) {
                  return noise_subspace::make(channels, training_of(training));
              }),
              "channels"_a, "training"_a = py::none(),
              "`training` holds [channels, samples] of the interference alone.");
    add_training_setters(noise);

    auto solver = block_class<cono_sbl, gr::block>(
        module, "cono_sbl", "Sparse recovery under coloured noise, on an array or a dictionary.");
    solver.def(py::init([](const antenna_array& array, const angle_range& sector,
                           const angle_range& elevation, bool live, std::optional<int> waveforms,
                           bool calibrated) {
                   return cono_sbl::make(array, { region_of(sector, elevation),
                                                  {},
                                                  live,
                                                  waveforms.value_or(array.size() - 1),
                                                  calibrated });
               }),
               "array"_a, "sector"_a = py::none(), "elevation"_a = py::none(), "live"_a = false,
               "waveforms"_a = py::none(), "calibrated"_a = false,
               "Noise models in; results out. `waveforms` is the number of Beamform's outputs.");
    solver.def(py::init([](const py::object& dictionary, const py::object& given,
                           const py::object& training, const std::string& support,
                           const std::string& rank_rule, int snapshots, bool real) {
                   const cmatrix atoms = matrix_of(dictionary, "dictionary");
                   return cono_sbl::make(
                       atoms, sparse_settings_of(atoms.rows(), given, training, support, rank_rule),
                       snapshots, real);
               }),
               "dictionary"_a, "noise"_a = py::none(), "training"_a = py::none(),
               "support"_a = "auto", "rank_rule"_a = "mdl", "snapshots"_a = 1, "real"_a = false,
               "Vectors y in; vectors x and their variances out. The settings are those of "
               "`recover_sparse`, which gets `snapshots` vectors at a time.");
    add_search_setters(solver);

    block_class<beamform, gr::block>(module, "beamform",
                                     "Antenna streams and results in; waveforms out.")
        .def(py::init(&beamform::make), "channels"_a, "waveforms"_a = 1,
             "The results go to the input after the antennas'.");

    auto chain = block_class<recovery, gr::hier_block2>(
        module, "recovery", "Antenna streams in; results, then the sources' waveforms, out.");
    chain.def(
        py::init(with_sensing_settings(
            arguments<const antenna_array&>(),
            arguments<const angle_range&, const angle_range&, const py::object&, bool, int, bool>(),
            &make_recovery)),
        "array"_a, SENSING_KEYWORDS, "sector"_a = py::none(), "elevation"_a = py::none(),
        "training"_a = py::none(), "live"_a = false, "waveforms"_a = 0, "calibrated"_a = false,
        "The settings are those of `sense` and `find_sources`. With `live`, windows are "
        "skipped rather than hold up the radio.");
    add_sensing_setters(chain);
    add_tuning_setters(chain);
    add_training_setters(chain);
    add_search_setters(chain);
}

} // namespace gr::subspace::python
