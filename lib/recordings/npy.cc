// SPDX-License-Identifier: GPL-3.0-or-later
#include "npy.h"

#include "folder.h"
#include "io/numbers.h"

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

npy_header read_npy_header(const byte_range& file)
{
    std::array<unsigned char, 12> start{};
    input_file(file.path).read(file.offset, start.data(),
                               std::min<std::uint64_t>(start.size(), file.size));
    if (std::memcmp(start.data(), "\x93NUMPY", 6) != 0)
        refuse("is not a NumPy .npy file");
    const bool first_version = start[6] == 1;
    const std::uint64_t offset = first_version ? 10 : 12;
    const std::uint64_t length = first_version ? boost::endian::load_little_u16(&start[8])
                                               : boost::endian::load_little_u32(&start[8]);
    if (offset + length > file.size)
        refuse("is truncated inside its NumPy header");
    return { read_document({ file.path, file.offset + offset, length }), offset + length };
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
    return shape;
}

stored_array npy_array(const byte_range& file, const npy_header& header)
{
    stored_array array;
    array.format = npy_format(header.field("descr", '\'', '\''));
    array.shape = npy_shape(header.field("shape", '(', ')'));
    array.by_columns = header.field("fortran_order", ' ', 'e') == "Tru";
    array.data = { file.path, file.offset + header.data_offset, file.size - header.data_offset };
    return array;
}

} // namespace

recording_layout open_npy(const std::string& path, const recording_options& options)
{
    const byte_range file = whole_file(path);
    recording_layout layout = array_layout(npy_array(file, read_npy_header(file)), path, options);
    layout.format = "NumPy";
    return layout;
}

recording_layout open_npz(const std::string& path, const recording_options& options)
{
    std::vector<std::string> warnings;
    const folder members = folder::of_archive(path, warnings);
    if (!warnings.empty())
        refuse("is truncated or damaged");
    std::vector<variable> variables;
    for (const fs::path& name : members.members_ending(".npy")) {
        const byte_range file = members.find(name).value();
        const npy_header header = read_npy_header(file);
        variables.push_back({ name.stem(), npy_shape(header.field("shape", '(', ')')),
                              [=] { return npy_array(file, header); } });
    }
    recording_layout layout = layout_of_variables(std::move(variables), path, options);
    layout.format = "NumPy";
    layout.unpacked = { members.unpacked() };
    return layout;
}

} // namespace gr::subspace
