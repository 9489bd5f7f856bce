// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/unpack.h"
#include "recording_layout.h"
#include "simd/channel_kernels.h"

#include <gnuradio/subspace/interruption.h>

#include <algorithm>
#include <array>
#include <utility>

namespace gr::subspace {

namespace {

//! Small enough to stay in cache between the read and the conversion.
constexpr std::size_t read_piece_bytes = 128 << 10;

//! The Hilbert transformer reaches this far to either side. Its even taps are 0.
constexpr int hilbert_reach = 63;

//! Blackman-windowed: the image is 70 dB down, except within 2 % of the rate from 0 and Nyquist.
std::array<float, hilbert_reach + 1> hilbert_taps()
{
    std::array<float, hilbert_reach + 1> taps{};
    for (int i = 0; i <= hilbert_reach; ++i) {
        const int ahead = 2 * i - hilbert_reach;
        const double angle = pi * ahead / (hilbert_reach + 1);
        taps[i] = static_cast<float>(-2 / (pi * ahead) *
                                     (0.42 + 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle)));
    }
    return taps;
}

} // namespace

class recording_reader::group_reader
{
public:
    group_reader(const channel_group& group, std::uint64_t samples)
        : d_group(&group), d_samples(samples)
    {
    }

    int channels() const { return d_group->channels; }

    void read(std::uint64_t start, std::size_t count, sample* const* to, std::vector<char>& bytes,
              std::vector<sample>& real)
    {
        if (d_group->format.complex)
            return read_stored(start, count, to, bytes);
        constexpr std::size_t piece = 4096;
        for (std::size_t done = 0; done < count; done += piece)
            read_analytic(start + done, std::min(piece, count - done), to, done, bytes, real);
    }

private:
    void read_stored(std::uint64_t start, std::size_t count, sample* const* to,
                     std::vector<char>& bytes)
    {
        const auto& stretches = d_group->stretches;
        const sample_format& format = d_group->format;
        const std::size_t snapshot_bytes = std::size_t{ 1 } * channels() * sample_bytes(format);
        const bool as_stored = channels() == 1 && datatype_is_native();
        for (std::size_t done = 0; done < count;) {
            check_interruption();
            const std::uint64_t at = start + done;
            const auto next = std::upper_bound(
                stretches.begin(), stretches.end(), at,
                [](std::uint64_t index, const stretch& s) { return index < s.sample_start; });
            const stretch& here = *(next - 1);
            std::size_t length = std::min(count - done, bytes.size() / snapshot_bytes);
            if (next != stretches.end())
                length = std::min<std::uint64_t>(length, next->sample_start - at);

            if (std::exchange(d_path, here.path.get()) != here.path.get() || !d_file) {
                d_file.reset(); // in case the next one cannot be opened
                d_file = d_group->decoder ? d_group->decoder()
                                          : std::make_unique<input_file>(*here.path);
            }
            d_file->read(here.byte_offset + (at - here.sample_start) * snapshot_bytes,
                         as_stored ? static_cast<void*>(to[0] + done) : bytes.data(),
                         length * snapshot_bytes);
            if (!as_stored)
                unpack_samples(format, bytes.data(), channels(), length, to, done);
            for (int c = 0; c < channels() && here.correction != sample(1); ++c)
                std::for_each_n(to[c] + done, length, [&](sample& x) { x *= here.correction; });
            done += length;
        }
    }

    bool datatype_is_native() const
    {
        const sample_format& format = d_group->format;
        return format.complex && format.kind == 'f' && format.bytes == sizeof(float) &&
               format.big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    }

    void read_analytic(std::uint64_t start, std::size_t count, sample* const* to,
                       std::size_t offset, std::vector<char>& bytes, std::vector<sample>& real)
    {
        const std::size_t row = count + 2UL * hilbert_reach;
        const std::size_t before = std::min<std::uint64_t>(start, hilbert_reach);
        const std::size_t after = std::min<std::uint64_t>(d_samples - start - count, hilbert_reach);
        real.assign(row * channels(), 0);
        std::array<sample*, max_channels> rows{};
        for (int c = 0; c < channels(); ++c)
            rows[c] = real.data() + c * row + hilbert_reach - before;
        read_stored(start - before, before + count + after, rows.data(), bytes);

        static const auto taps = hilbert_taps();
        const std::array<float, 2> times_j = { 0, 1 };
        for (int c = 0; c < channels(); ++c) {
            const sample* in = real.data() + c * row;
            sample* out = to[c] + offset;
            simd::kernels<simd::channel_kernels>().filter(
                reinterpret_cast<const float*>(in), count, taps.data(), taps.size(), 2,
                times_j.data(), reinterpret_cast<float*>(out));
            for (std::size_t t = 0; t < count; ++t)
                out[t] += in[t + hilbert_reach];
        }
    }

    const channel_group* d_group;
    std::uint64_t d_samples;
    const std::string* d_path = nullptr;
    std::unique_ptr<byte_reader> d_file;
};

recording_reader::recording_reader(const recording& source)
    : d_layout(source.d_layout), d_bytes(read_piece_bytes)
{
    for (const channel_group& group : d_layout->groups)
        d_groups.emplace_back(group, d_layout->samples);
}

recording_reader::~recording_reader() = default;

void recording_reader::read(std::uint64_t start, std::size_t count, sample* const* to)
{
    if (start > d_layout->samples || count > d_layout->samples - start)
        refuse(d_layout->name, ": has ", d_layout->samples, " samples, too few to read ", count,
               " from sample ", start);
    for (group_reader& group : d_groups) {
        group.read(start, count, to, d_bytes, d_real);
        to += group.channels();
    }
}

} // namespace gr::subspace
