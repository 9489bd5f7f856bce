// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

//! \file
//! What all stream items share. An item type is a struct, constructed from the channel count,
//! whose `fields` lists its members in wire order. That list is the layout: after an `item_header`
//! the members follow each other in host byte order, matrices by column, and zeros pad the item to
//! `item_size`.

namespace gr::subspace {

//! Why bearings should not be believed.
enum class distrust : std::uint8_t {
    none,
    retuned_since_calibration,
    phases_misfit, //!< the signatures speak against the channels' phases
    uncalibrated,  //!< nothing speaks for them
    overload,
    array_full,
    no_geometry,
};

enum class item_kind : std::uint16_t {
    frame_subspace = 1,
    frame_statistics,
    mean_projector,
    decision,
    noise_model,
    recovery_result,
    transmission,
};

//! Raised with each release that changes a layout.
constexpr std::uint16_t item_version = 2;

struct item_header {
    item_kind kind;
    std::uint16_t version;
    std::uint32_t bytes; //!< of the fields, which tells one channel count from another
};

//! Throws std::invalid_argument, naming what differs, unless the two are the same.
void check_header(const item_header& found, const item_header& wanted);

//! The stretch of input, a frame or a window of frames, that an item describes.
struct extent {
    std::uint64_t sample_start = 0; //!< in input samples, also when split into bands
    std::uint64_t sample_count = 0;
    double time_s = unknown;       //!< of the first sample, on the clock of `rx_time`
    double frequency_hz = unknown; //!< centre of this band
    double sample_rate = unknown;  //!< of the input, before any split into bands
    std::uint16_t band = 0;        //!< 0 is the lowest; band `bands / 2` is at the tuned frequency
    std::uint16_t bands = 1;
    bool starts_segment = false; //!< first after the start, a gap or a retune
    bool ends_segment = false;   //!< last of a window that a gap, a retune or the end cut short
    bool training = false;       //!< tagged as holding interference and noise alone
    distrust untrusted = distrust::none;
    bool calibrated = false; //!< a calibration is applied, or the radio says that it made one
    std::array<std::uint8_t, 7> reserved{};
};

//! Channels that are not `ok` or `slipped` are left out, but for clipping ones if most are.
enum class channel_state : std::int32_t {
    ok,
    dead, //!< silent, or next to it
    clipping,
    slipped,     //!< was out of step, and has been put back
    deaf,        //!< has its noise, but none of the emitters that the others hear
    duplicate,   //!< carries the same samples as an earlier channel
    not_finite,  //!< holds NaN or infinity in most frames
    out_of_step, //!< hears the emitters, but further out of step than Align reaches
};
constexpr int channel_state_count = 8;

struct channel_status {
    channel_state state = channel_state::ok;
    std::int32_t delay_samples = 0; //!< the slip that was undone; negative means early
};

//! Pages divide by such sizes or they by pages, which keeps GNU Radio's buffers small.
std::size_t padded_item_size(std::size_t bytes);

namespace detail {

//! Calls `visit(pointer, bytes)` on the storage of each field.
template <class Item, class Visit>
void visit_storage(Item& item, Visit visit)
{
    const auto visit_field = [&](auto& field) {
        if constexpr (std::is_trivially_copyable_v<std::decay_t<decltype(field)>>)
            visit(&field, sizeof field);
        else
            visit(field.data(), field.size() * sizeof *field.data());
    };
    std::remove_const_t<Item>::fields(item, [&](auto&... field) { (visit_field(field), ...); });
}

template <class Item>
item_header header_of(const Item& item)
{
    item_header header{ Item::kind, item_version, 0 };
    visit_storage(item, [&](const void*, std::size_t bytes) { header.bytes += bytes; });
    return header;
}

} // namespace detail

template <class Item>
std::size_t item_size(const Item& item)
{
    return padded_item_size(sizeof(item_header) + detail::header_of(item).bytes);
}

//! Writes `item_size(item)` bytes.
template <class Item>
void write_item(const Item& item, void* to)
{
    const item_header header = detail::header_of(item);
    std::memcpy(to, &header, sizeof header);
    std::size_t written = sizeof header;
    detail::visit_storage(item, [&](const void* field, std::size_t bytes) {
        std::memcpy(static_cast<char*>(to) + written, field, bytes);
        written += bytes;
    });
    std::memset(static_cast<char*>(to) + written, 0, padded_item_size(written) - written);
}

//! Fills an item that was constructed with the writer's channel count. Does not allocate.
//! Throws std::invalid_argument for an item of another kind, version or channel count.
template <class Item>
void read_item(const void* from, Item& item)
{
    item_header header{};
    std::memcpy(&header, from, sizeof header);
    check_header(header, detail::header_of(item));
    const auto* next = static_cast<const char*>(from) + sizeof header;
    detail::visit_storage(item, [&](void* field, std::size_t bytes) {
        std::memcpy(field, next, bytes);
        next += bytes;
    });
}

} // namespace gr::subspace
