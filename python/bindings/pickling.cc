// SPDX-License-Identifier: GPL-3.0-or-later
#include "pickling.h"

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/array/calibration.h>
#include <gnuradio/subspace/recovery/items.h>
#include <gnuradio/subspace/sensing/order_fitting.h>
#include <gnuradio/subspace/sensing/settings.h>

// The structured bindings here stop compiling when a struct gains a member, so none is forgotten.

namespace gr::subspace::python {

namespace {

template <class Item, class Channels>
void pickle_item(Channels channels_of)
{
    pickle_by<Item>(
        [=](const Item& self) {
            std::string bytes(item_size(self), '\0');
            write_item(self, bytes.data());
            return std::tuple(static_cast<long>(channels_of(self)), py::bytes(bytes));
        },
        [](const auto& state) {
            Item self(checked_channels(std::get<0>(state)));
            read_item(bytes_of_size(std::get<1>(state), item_size(self)).data(), self);
            return self;
        });
}

void pickle_array()
{
    pickle_by<antenna_array>(
        [](const antenna_array& self) {
            const auto [coupling, pilots, patterns] =
                self.errors() ? *self.errors() : response_errors();
            return std::tuple(self.positions(), self.unit() == length_unit::metres,
                              self.frequency_hz(), coupling, pilots, patterns);
        },
        [](const auto& state) {
            const auto& [positions, metres, frequency_hz, coupling, pilots, patterns] = state;
            const antenna_array ideal =
                positions.isZero(0)
                    ? antenna_array::unplaced(static_cast<int>(positions.rows()))
                    : antenna_array(positions,
                                    metres ? length_unit::metres : length_unit::wavelengths,
                                    frequency_hz);
            return coupling.size() == 0 ? ideal : ideal.with_errors({ coupling, pilots, patterns });
        });
}

void pickle_calibration()
{
    pickle_by<calibration>(
        [](const calibration& self) {
            std::vector<py::bytes> each(self.channels.size());
            std::transform(self.channels.begin(), self.channels.end(), each.begin(),
                           bytes_of<channel_response>);
            return std::tuple(each, self.frequency_hz, self.sample_rate, self.time_s,
                              self.pilot_directions_deg, self.pilot_responses);
        },
        [](const auto& state) {
            const auto& [each, frequency_hz, sample_rate, time_s, directions, responses] = state;
            calibration self(std::vector<channel_response>(each.size()), frequency_hz, sample_rate,
                             time_s);
            std::transform(each.begin(), each.end(), self.channels.begin(),
                           plain_from<channel_response>);
            self.pilot_directions_deg = directions;
            self.pilot_responses = responses;
            return self;
        });
}

} // namespace

void bind_pickling()
{
    pickle_array();
    pickle_calibration();
    pickle_item<decision>([](const decision& self) { return self.channels.size(); });
    pickle_item<recovery_result>(
        [](const recovery_result& self) { return self.sensed.channels.size(); });
    pickle_bytes<channel_status>();
    pickle_bytes<direction>();
    pickle_bytes<path>();
    pickle_members<subspace_mean>([](subspace_mean& self) {
        auto& [order, eigenvalues, flag, spread] = self;
        return std::tie(order, eigenvalues, flag, spread);
    });
}

} // namespace gr::subspace::python
