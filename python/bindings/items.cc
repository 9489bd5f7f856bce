// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include <gnuradio/subspace/band_split.h>
#include <gnuradio/subspace/recovery/items.h>
#include <gnuradio/subspace/sensing/settings.h>
#include <gnuradio/subspace/survey/transmission.h>

namespace gr::subspace::python {
namespace {

template <class Item>
std::size_t size_for(int channels)
{
    return item_size(Item(checked_channels(channels)));
}

} // namespace

void bind_items(py::module& module)
{
    module.def(
        "item_size",
        [](const std::string& kind, int channels) {
            return choose<std::size_t (*)(int)>(
                "kind", kind,
                { { "frame_subspace", size_for<frame_subspace> },
                  { "frame_statistics", size_for<frame_statistics> },
                  { "mean_projector", size_for<mean_projector> },
                  { "decision", size_for<decision> },
                  { "noise_model", size_for<noise_model> },
                  { "recovery_result", size_for<recovery_result> },
                  { "transmission", size_for<transmission> } })(channels);
        },
        "kind"_a, "channels"_a, "The bytes in a stream item.");

    block_class<band_split, gr::block>(module, "band_split",
                                       "Sends the items of band b to output b modulo `outputs`.")
        .def(py::init(&band_split::make), "item_size"_a, "outputs"_a = 2,
             "`item_size` is in bytes.");
}

} // namespace gr::subspace::python
