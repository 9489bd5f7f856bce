// SPDX-License-Identifier: GPL-3.0-or-later
#include "channeliser.h"

#include "common/windowed_sinc.h"
#include "simd/dispatch.h"

#include <gnuradio/fft/fft.h>

#include <algorithm>
#include <cmath>

namespace gr::subspace {
namespace {

using simd::polyphase_rows;
using simd::polyphase_slack;
using simd::polyphase_taps;

std::vector<float> prototype_filter(int bands)
{
    constexpr double bandwidth = 0.96; // of a band's
    constexpr double kaiser_beta = 8.0;
    return windowed_sinc(polyphase_taps * bands, bandwidth / bands, kaiser_beta);
}

} // namespace

struct channeliser::transform {
    transform(int bands, std::ptrdiff_t stride) : fft(bands), rows(polyphase_rows * stride / 2) {}

    gr::fft::fft_complex_fwd fft;
    std::vector<sample> rows;
};

channeliser::channeliser(int channels, int bands, worker_pool& pool)
    : d_bands(bands), d_pool(pool),
      d_stride((2 * bands + polyphase_slack - 1) / polyphase_slack * polyphase_slack),
      d_taps(polyphase_taps * d_stride),
      d_capacity((lookahead + std::max(64, 2048 / bands * polyphase_rows)) * bands),
      d_history(channels,
                std::vector<sample>(d_capacity + polyphase_rows * bands + polyphase_slack))
{
    const std::vector<float> taps = prototype_filter(bands);
    for (int p = 0; p < polyphase_taps; ++p)
        for (int part = 0; part < 2 * bands; ++part)
            d_taps[p * d_stride + part] = taps[p * bands + part / 2];
    for (int worker = 0; worker < pool.size(); ++worker)
        d_transforms.push_back(std::make_unique<transform>(bands, d_stride));
}

channeliser::~channeliser() = default;

std::size_t channeliser::push(const sample* const* channels, std::size_t offset, std::size_t count,
                              window_store& store, std::size_t& filled, std::size_t room)
{
    const std::size_t goal = std::min(d_capacity, (lookahead + room) * d_bands);
    const std::size_t taken = std::min(count, goal - d_held);
    d_pool.for_each(static_cast<int>(d_history.size()), [&](int i, int /*worker*/) {
        std::copy_n(channels[i] + offset, taken, &d_history[i][d_held]);
    });
    d_held += taken;
    if (d_held == goal)
        filter(store, filled);
    return taken;
}

void channeliser::finish(window_store& store, std::size_t& filled)
{
    if (d_held / d_bands > lookahead)
        filter(store, filled);
    d_held = 0;
}

void channeliser::filter(window_store& store, std::size_t& filled)
{
    constexpr int parts = 4; // of each channel, so that few channels share out evenly
    const std::size_t outputs = d_held / d_bands - lookahead;
    const std::size_t calls = (outputs + polyphase_rows - 1) / polyphase_rows;
    const std::ptrdiff_t row_stride = d_stride / 2;
    sample* const* const lowest_band = store.rows(0);
    const auto kernel = simd::kernels<simd::polyphase_kernels>().filter;

    d_pool.for_each(parts * static_cast<int>(d_history.size()), [&](int task, int worker) {
        const int channel = task / parts;
        const int part = task % parts;
        auto& [fft, rows] = *d_transforms[worker];
        for (std::size_t call = calls * part / parts; call < calls * (part + 1) / parts; ++call) {
            const std::size_t first = call * polyphase_rows;
            const auto count =
                static_cast<int>(std::min<std::size_t>(polyphase_rows, outputs - first));
            kernel(reinterpret_cast<const float*>(&d_history[channel][first * d_bands]),
                   d_taps.data(), 2 * d_bands, d_stride, reinterpret_cast<float*>(rows.data()));
            for (int m = 0; m < count; ++m) {
                std::copy_n(&rows[m * row_stride], d_bands, fft.get_inbuf());
                fft.execute();
                std::copy_n(fft.get_outbuf(), d_bands, &rows[m * row_stride]);
            }
            sample* out = lowest_band[channel] + filled + first;
            for (int band = 0; band < d_bands; ++band, out += store.band_stride()) {
                const int bin = band - d_bands / 2 + (band < d_bands / 2 ? d_bands : 0);
                for (int m = 0; m < count; ++m)
                    out[m] = rows[m * row_stride + bin];
            }
        }
    });
    const std::size_t used = outputs * d_bands;
    for (std::vector<sample>& history : d_history)
        std::copy(&history[used], &history[d_held], history.data());
    d_held -= used;
    filled += outputs;
}

} // namespace gr::subspace
