// SPDX-License-Identifier: GPL-3.0-or-later
#include "npy.h"

#include "numbers.h"

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <array>

namespace gr::subspace {

namespace {

struct npy_header {
    std::string dictionary;
    std::uint64_t data_offset = 0;

    //! The text after a key, between two delimiters.
    std::string field(const char* key, char open, char close) const
    {
        const std::size_t colon = dictionary.find(':', dictionary.find(key));
        const std::size_t start = dictionary.find(open, colon);
        const std::size_t end = dictionary.find(close, start + 1);
        if (start == std::string::npos || end == std::string::npos)
            refuse("its NumPy header has no ", key);
        return dictionary.substr(start + 1, end - start - 1);
    }
};

npy_header read_npy_header(const input_file& file)
{
    std::array<unsigned char, 12> start{};
    file.read(0, start.data(), std::min<std::uint64_t>(start.size(), file.size()));
    if (std::memcmp(start.data(), "\x93NUMPY", 6) != 0)
        refuse("is not a NumPy .npy file");
    const bool first_version = start[6] == 1;
    const std::uint64_t offset = first_version ? 10 : 12;
    const std::uint64_t length = first_version ? boost::endian::load_little_u16(&start[8])
                                               : boost::endian::load_little_u32(&start[8]);
    if (offset + length > file.size())
        refuse("is truncated inside its NumPy header");
    return { read_document({ file.path(), offset, length }), offset + length };
}

sample_format npy_format(const std::string& descr)
{
    const char kind = descr.size() > 2 ? descr[1] : '?';
    const double item_bytes = descr.size() > 2 ? parse_number(descr.substr(2)).value_or(0) : 0;
    const bool complex = kind == 'c';
    try {
        return parse_datatype(text(complex ? "cf" : text('r', kind), item_bytes * (complex ? 4 : 8),
                                   descr[0] == '>' ? "_be" : "_le"));
    } catch (const std::invalid_argument&) {
        refuse("its dtype is ", quote(descr),
               ", but must be complex64, complex128, float32, float64 or an integer up to 32 bits");
    }
}

std::vector<std::uint64_t> npy_shape(const std::string& tuple)
{
    std::vector<std::uint64_t> shape;
    std::istringstream sizes(tuple);
    char comma = 0;
    for (std::uint64_t size = 0; sizes >> size; sizes >> comma)
        shape.push_back(require_range("a size in its shape", size, 0, 0x1p48));
    if (shape.size() == 1)
        shape.insert(shape.begin(), 1);
    if (shape.size() != 2)
        refuse("has ", shape.size(), " dimensions, but must have 2: [channels, samples]");
    return shape;
}

} // namespace

recording_layout open_npy(const std::string& path)
{
    const input_file file(path);
    const npy_header header = read_npy_header(file);
    const sample_format format = npy_format(header.field("descr", '\'', '\''));
    const std::vector<std::uint64_t> shape = npy_shape(header.field("shape", '(', ')'));
    const bool by_columns = header.field("fortran_order", ' ', 'e') == "Tru";
    const bool transposed = shape[0] > max_channels && shape[1] <= max_channels;
    const auto channels = static_cast<int>(
        require_range("the number of channels", shape[transposed ? 1 : 0], 1, max_channels));
    const std::uint64_t samples = shape[transposed ? 0 : 1];
    const std::uint64_t row_bytes = samples * sample_bytes(format);
    const std::uint64_t present = std::min(file.size() - header.data_offset, channels * row_bytes);

    recording_layout layout = plain_layout({ path, header.data_offset, 0 }, format, channels);
    layout.format = "NumPy";
    if (by_columns != transposed) {
        layout.samples = present / sample_bytes(format) / channels;
    } else {
        layout.groups.assign(channels, { format, 1, layout.groups[0].stretches });
        for (int c = 0; c < channels; ++c)
            layout.groups[c].stretches[0].byte_offset += c * row_bytes;
        const std::uint64_t before_last = (channels - 1) * row_bytes;
        if (present < before_last)
            refuse("is truncated, and its last channel was cut entirely");
        layout.samples = (present - before_last) / sample_bytes(format);
    }
    if (layout.samples < samples)
        layout.warnings.push_back(text(path, " is truncated: ", samples - layout.samples, " of ",
                                       samples, " samples were cut"));
    if (transposed)
        layout.warnings.push_back(text(path, " has ", shape[0], " rows and ", shape[1],
                                       " columns, so it is read as [samples, channels]"));
    return layout;
}

} // namespace gr::subspace
