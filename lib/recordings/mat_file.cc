// SPDX-License-Identifier: GPL-3.0-or-later
#include "other_formats.h"
#include "stored_array.h"

#include <matio.h>

#include <cstring>
#include <map>

namespace gr::subspace {

namespace {

using mat_variable = std::shared_ptr<matvar_t>;

//! Gives a variable's real part, and then its imaginary part if it has one.
class mat_reader final : public byte_reader
{
public:
    explicit mat_reader(mat_variable variable) : d_variable(std::move(variable)) {}

    void read(std::uint64_t offset, void* to, std::size_t bytes) const override
    {
        const auto* parts = static_cast<const mat_complex_split_t*>(d_variable->data);
        const std::size_t part_bytes = d_variable->nbytes;
        const auto* first =
            static_cast<const char*>(d_variable->isComplex ? parts->Re : d_variable->data);
        const std::size_t in_first = offset < part_bytes ? std::min(bytes, part_bytes - offset) : 0;
        if (in_first > 0)
            std::memcpy(to, first + offset, in_first);
        if (in_first < bytes)
            std::memcpy(static_cast<char*>(to) + in_first,
                        static_cast<const char*>(parts->Im) + (offset + in_first - part_bytes),
                        bytes - in_first);
    }

private:
    mat_variable d_variable;
};

std::optional<sample_format> mat_format(matio_classes type)
{
    static const std::map<matio_classes, std::pair<char, int>> numbers = {
        { MAT_C_DOUBLE, { 'f', 8 } }, { MAT_C_SINGLE, { 'f', 4 } }, { MAT_C_INT8, { 'i', 1 } },
        { MAT_C_INT16, { 'i', 2 } },  { MAT_C_INT32, { 'i', 4 } },  { MAT_C_UINT8, { 'u', 1 } },
        { MAT_C_UINT16, { 'u', 2 } }, { MAT_C_UINT32, { 'u', 4 } }
    };
    if (!numbers.count(type))
        return std::nullopt;
    return sample_format{ numbers.at(type).first, numbers.at(type).second, false,
                          __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };
}

// Some of matio's versions report a short read only to their log.
thread_local bool matio_complained = false;

stored_array read_mat_array(mat_t* file, const std::string& path, const std::string& name)
{
    matio_complained = false;
    const mat_variable read(Mat_VarRead(file, name.c_str()), Mat_VarFree);
    if (!read || !read->data || matio_complained)
        refuse("its variable ", quote(name), " is damaged, or too large for the memory");
    stored_array array;
    array.format = mat_format(read->class_type).value();
    array.shape.assign(read->dims, read->dims + read->rank);
    array.by_columns = true;
    array.data = { path, 0, read->nbytes * (read->isComplex ? 2 : 1) };
    array.decoder = [read] { return std::make_unique<mat_reader>(read); };
    if (read->isComplex) {
        array.shape.push_back(2);
        join_parts(array, read->rank);
    }
    return array;
}

} // namespace

recording_layout open_mat(const std::string& path, const recording_options& options)
{
    Mat_LogInitFunc("", [](int /*level*/, auto* /*message*/) { matio_complained = true; });
    const std::unique_ptr<mat_t, int (*)(mat_t*)> file(
        Mat_Open(whole_file(path).path.c_str(), MAT_ACC_RDONLY), Mat_Close);
    if (!file)
        refuse("is not a MATLAB file; in Octave, save it with -v7");
    std::vector<variable> variables;
    for (mat_variable info; info.reset(Mat_VarReadNextInfo(file.get()), Mat_VarFree), info;)
        if (info->name && info->dims && mat_format(info->class_type))
            variables.push_back({ info->name,
                                  { info->dims, info->dims + info->rank },
                                  [&, name = std::string(info->name)] {
                                      return read_mat_array(file.get(), path, name);
                                  } });
    recording_layout layout = layout_of_variables(std::move(variables), path, options);
    layout.format = "MATLAB";
    return layout;
}

} // namespace gr::subspace
