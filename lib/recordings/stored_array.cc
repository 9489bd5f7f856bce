// SPDX-License-Identifier: GPL-3.0-or-later
#include "stored_array.h"

#include "file_list.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>

namespace gr::subspace {

namespace {

//! Interleaves I and Q that are stored in turns, a run of each.
class pairing_reader final : public byte_reader
{
public:
    pairing_reader(std::unique_ptr<byte_reader> parts, std::uint64_t start, std::uint64_t run,
                   std::size_t width)
        : d_parts(std::move(parts)), d_start(start), d_run(run), d_width(width)
    {
    }

    void read(std::uint64_t offset, void* to, std::size_t bytes) const override
    {
        constexpr std::uint64_t short_run = 1024; // many of these are fetched by one call
        const std::uint64_t first = offset / (2 * d_width), end = first + bytes / (2 * d_width);
        const std::uint64_t base = place(first);
        if (d_run <= short_run)
            fetch(base, place(end - 1) + d_run + 1 - base, 0);
        auto* out = static_cast<char*>(to);
        for (std::uint64_t k = first, count = 0; k < end; k += count) {
            count = std::min(end - k, d_run - k % d_run);
            if (d_run > short_run) {
                fetch(place(k), count, 0);
                fetch(place(k) + d_run, count, count);
            }
            const char* i = d_buffer.data() + (d_run > short_run ? 0 : place(k) - base) * d_width;
            const char* q = i + (d_run > short_run ? count : d_run) * d_width;
            for (std::size_t at = 0; at < count * d_width; at += d_width, out += 2 * d_width) {
                std::memcpy(out, i + at, d_width);
                std::memcpy(out + d_width, q + at, d_width);
            }
        }
    }

private:
    //! Of pair k's I, in numbers.
    std::uint64_t place(std::uint64_t k) const { return k / d_run * 2 * d_run + k % d_run; }

    void fetch(std::uint64_t from, std::size_t count, std::size_t at) const
    {
        d_buffer.resize((at + count) * d_width);
        d_parts->read(d_start + from * d_width, d_buffer.data() + at * d_width, count * d_width);
    }

    std::unique_ptr<byte_reader> d_parts;
    std::uint64_t d_start;
    std::uint64_t d_run;
    std::size_t d_width;
    mutable std::vector<char> d_buffer;
};

std::string shape_text(const std::vector<std::uint64_t>& shape)
{
    std::string sizes;
    for (const std::uint64_t size : shape)
        sizes += text(sizes.empty() ? "" : ", ", size);
    return "[" + sizes + "]";
}

std::vector<std::uint64_t> squeezed(std::vector<std::uint64_t> shape)
{
    shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
    return shape;
}

std::size_t iq_axis(const std::vector<std::uint64_t>& shape)
{
    if (shape[2] == 2)
        return 2;
    if ((shape[0] == 2) == (shape[1] == 2))
        refuse("has the shape ", shape_text(shape),
               ", which does not show an axis of I and Q: ", "save it as [channels, samples, 2]");
    return shape[0] == 2 ? 0 : 1;
}

//! Neighbours along the last axis are I and Q, unless the number of channels says otherwise.
void pair_neighbours(stored_array& array, int channels)
{
    auto& shape = array.shape;
    std::size_t axis = shape.size() - 1;
    if (shape.size() == 2 && channels > 0 && !array.samples_first) {
        const std::size_t shorter = shape[1] < shape[0];
        axis = shape[shorter] == 2U * channels ? shorter : 1 - shorter;
    }
    if (shape[axis] % 2 != 0)
        refuse("has the shape ", shape_text(shape), ", which cannot hold I/Q pairs: ", shape[axis],
               " is odd");
    shape[axis] /= 2;
    const std::size_t pair_axis = array.by_columns ? axis : axis + 1;
    shape.insert(shape.begin() + static_cast<long>(pair_axis), 2);
    join_parts(array, pair_axis);
}

void settle_real_numbers(stored_array& array, const recording_options& options)
{
    const bool must_be_real = array.samples_first && array.shape[1] % 2 != 0;
    if (array.shape.size() == 3)
        join_parts(array, iq_axis(array.shape));
    else if (options.format == "iq-pairs")
        pair_neighbours(array, options.channels);
    else if (options.format != "real" && !must_be_real)
        refuse("holds real numbers, which may be samples or I/Q pairs: give --format real or ",
               "--format iq-pairs");
}

void lay_out_by_rows(recording_layout& layout, std::uint64_t present, std::uint64_t row_bytes)
{
    const int channels = layout.channels();
    channel_group row = layout.groups[0];
    row.channels = 1;
    layout.groups.assign(channels, row);
    for (int c = 0; c < channels; ++c)
        layout.groups[c].stretches[0].byte_offset += c * row_bytes;
    const std::uint64_t before_last = (channels - 1) * row_bytes;
    if (present < before_last)
        refuse("is truncated, and its last channel was cut entirely");
    layout.samples = (present - before_last) / sample_bytes(row.format);
}

bool is_vector(const variable& one) { return squeezed(one.shape).size() == 1; }

//! Keeps those that pass the test, if any do.
template <class Test>
void prefer(std::vector<variable>& variables, Test test)
{
    if (std::any_of(variables.begin(), variables.end(), test))
        variables.erase(std::remove_if(variables.begin(), variables.end(), std::not_fn(test)),
                        variables.end());
}

} // namespace

void join_parts(stored_array& array, std::size_t axis)
{
    const auto at = array.shape.begin() + static_cast<long>(axis);
    const auto product = [](auto from, auto to) {
        return std::accumulate(from, to, std::uint64_t{ 1 }, std::multiplies());
    };
    const std::uint64_t run =
        array.by_columns ? product(array.shape.begin(), at) : product(at + 1, array.shape.end());
    array.shape.erase(at);
    array.format.complex = true;
    if (run <= 1)
        return;
    const std::size_t width = array.format.bytes;
    array.decoder = [parts = array.decoder, data = array.data, run, width] {
        return std::make_unique<pairing_reader>(
            parts ? parts() : std::make_unique<input_file>(data.path), data.offset, run, width);
    };
    // Of a run that was cut, only those pairs are left that have their Q.
    const std::uint64_t numbers = array.data.size / width, rest = numbers % (2 * run);
    array.data.size = (numbers - rest + 2 * (rest - std::min(rest, run))) * width;
    array.data.offset = 0;
}

recording_layout array_layout(stored_array array, const std::string& name,
                              const recording_options& options)
{
    auto& shape = array.shape;
    if (shape.size() > 2)
        shape = squeezed(shape);
    if (shape.empty() || shape.size() > (array.format.complex ? 2 : 3))
        refuse("has ", shape.size(), " dimensions, but must be [channels, samples], with at most ",
               "a third for I and Q");
    require_range("the number of its values",
                  std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()), 0,
                  0x1p56);
    if (!array.format.complex)
        settle_real_numbers(array, options);
    if (shape.size() == 1)
        shape.insert(shape.begin(), 1);

    const auto wanted = static_cast<std::uint64_t>(options.channels);
    const bool transposed = array.samples_first || (shape[0] != wanted && shape[1] == wanted) ||
                            (shape[0] > max_channels && shape[1] <= max_channels);
    const auto channels = static_cast<int>(
        require_range("the number of channels", shape[transposed ? 1 : 0], 1, max_channels));
    const std::uint64_t samples = shape[transposed ? 0 : 1];
    const std::uint64_t row_bytes = samples * sample_bytes(array.format);
    const std::uint64_t present = std::min(array.data.size, channels * row_bytes);

    recording_layout layout =
        plain_layout({ array.data.path, array.data.offset, 0 }, array.format, channels);
    layout.name = name;
    layout.groups[0].decoder = array.decoder;
    if (array.by_columns != transposed)
        layout.samples = present / sample_bytes(array.format) / channels;
    else
        lay_out_by_rows(layout, present, row_bytes);
    if (layout.samples < samples)
        layout.warnings.push_back(text(name, " is truncated: ", samples - layout.samples, " of ",
                                       samples, " samples were cut"));
    if (transposed && !array.samples_first && channels > 1 && options.channels == 0)
        layout.warnings.push_back(text(name, " has ", shape[0], " rows and ", shape[1],
                                       " columns, so it is read as [samples, channels]"));
    return layout;
}

recording_layout layout_of_variables(std::vector<variable> variables, const std::string& path,
                                     const recording_options& options)
{
    prefer(variables, [&](const variable& one) { return one.name == options.variable; });
    // Beside the samples there may be a rate, positions, or an axis of time.
    prefer(variables, [](const variable& one) { return !squeezed(one.shape).empty(); });
    prefer(variables, [](const variable& one) {
        return std::any_of(one.shape.begin(), one.shape.end(),
                           [](std::uint64_t size) { return size > max_channels; });
    });
    prefer(variables, std::not_fn(is_vector));
    if (variables.empty())
        refuse("holds no array of numbers");
    std::sort(variables.begin(), variables.end(),
              [](const auto& a, const auto& b) { return comes_before(a.name, b.name); });

    std::string names;
    std::set<std::string> stems;
    std::vector<std::string> each_name;
    for (const variable& one : variables) {
        names += (names.empty() ? "" : ", ") + printable(one.name);
        stems.insert(one.name.substr(0, one.name.find_last_not_of("0123456789") + 1));
        each_name.push_back(one.name);
    }
    if (!options.variable.empty() && variables[0].name != options.variable)
        refuse("has no variable ", quote(options.variable), "; it has ", names.substr(0, 200));
    if (variables.size() > 1 && !(stems.size() == 1 && is_vector(variables[0])))
        refuse("holds several arrays (", names.substr(0, 200), "): choose one with --variable");
    require_range("the number of its arrays", variables.size(), 1, max_channels);
    if (options.channels == 0)
        require_one_whole_take(each_name);

    recording_options for_each = options;
    for_each.channels /= static_cast<int>(variables.size());
    std::vector<recording_layout> parts;
    parts.reserve(variables.size());
    for (const variable& one : variables)
        parts.push_back(array_layout(one.open(), path, for_each));
    recording_layout layout = side_by_side(std::move(parts), options);
    layout.files = { path };
    return layout;
}

} // namespace gr::subspace
