// SPDX-License-Identifier: GPL-3.0-or-later
#include "sensing.h"

#include <gnuradio/subspace/eigenvalue_order.h>
#include <gnuradio/subspace/frame_subspaces.h>
#include <gnuradio/subspace/order_fit.h>
#include <gnuradio/subspace/sensing.h>
#include <gnuradio/subspace/subspace_average.h>

namespace gr::subspace::python {

void bind_sensing_blocks(py::module& module)
{
    auto frames = block_class<frame_subspaces, gr::block>(
        module, "frame_subspaces", "Antenna streams in; each frame's subspace and statistics out.");
    frames.def(
        py::init(with_sensing_settings(arguments<int>(), arguments<>(), &frame_subspaces::make)),
        "channels"_a, SENSING_KEYWORDS, "The settings are those of `sense`.");
    add_sensing_setters(frames);

    block_class<subspace_average, gr::block>(module, "subspace_average",
                                             "Frame subspaces in; mean projectors out.")
        .def(py::init(
                 [](int channels, int count, const std::string& averaging, std::optional<int> hop) {
                     sensing_settings settings;
                     settings.frames = count;
                     settings.average = averaging_named(averaging);
                     settings.hop = hop;
                     return subspace_average::make(channels, settings);
                 }),
             "channels"_a, "frames"_a = 16, "averaging"_a = "block", "hop"_a = py::none(),
             "`averaging` is 'block', 'sliding' or 'exponential'.");

    block_class<order_fit, gr::block>(
        module, "order_fit", "Mean projectors in; decisions, count, statistic and threshold out.")
        .def(py::init(&order_fit::make), "channels"_a, "Counts the eigenvalues over 1/2.");

    block_class<eigenvalue_order, gr::block>(module, "eigenvalue_order",
                                             "Frame statistics in; a textbook count out.")
        .def(py::init([](int channels, int count, const std::string& rule, double share,
                         double significance) {
                 return eigenvalue_order::make(channels, count,
                                               { order_rule_named(rule), share, significance });
             }),
             "channels"_a, "frames"_a = 16, "rule"_a = "mdl", "share"_a = 0.9,
             "significance"_a = 0.01, "The rules are those of `estimate_order`.")
        .def(
            "set_rule",
            [](eigenvalue_order& block, const std::string& rule, double share,
               double significance) {
                block.set_rule({ order_rule_named(rule), share, significance });
            },
            "rule"_a, "share"_a = 0.9, "significance"_a = 0.01, "Acts at the next window.");

    auto chain = block_class<sensing, gr::hier_block2>(
        module, "sensing", "Antenna streams in; decisions, count, statistic and threshold out.");
    chain.def(py::init(with_sensing_settings(arguments<int>(), arguments<>(), &sensing::make)),
              "channels"_a, SENSING_KEYWORDS, "The settings are those of `sense`.");
    add_sensing_setters(chain);
    add_tuning_setters(chain);
}

} // namespace gr::subspace::python
