// SPDX-License-Identifier: GPL-3.0-or-later
#include "other_formats.h"
#include "stored_array.h"

#include <sndfile.hh>

namespace gr::subspace {

namespace {

//! Gives the file's frames as floats, whatever their encoding.
class sound_reader final : public byte_reader
{
public:
    explicit sound_reader(const std::string& path) : d_path(path), d_file(path)
    {
        if (d_file.error() != SF_ERR_NO_ERROR)
            refuse("is no WAV file that can be read: ", d_file.strError());
    }

    const SndfileHandle& file() const { return d_file; }

    void read(std::uint64_t offset, void* to, std::size_t bytes) const override
    {
        const std::size_t frame_bytes = sizeof(float) * d_file.channels();
        const auto frames = static_cast<sf_count_t>(bytes / frame_bytes);
        if (d_file.seek(static_cast<sf_count_t>(offset / frame_bytes), SEEK_SET) < 0 ||
            d_file.readf(static_cast<float*>(to), frames) != frames)
            refuse(d_path, " is damaged, or became shorter while it was read");
    }

private:
    std::string d_path;
    mutable SndfileHandle d_file;
};

} // namespace

recording_layout open_sound_file(const std::string& path, const recording_options& options)
{
    const sound_reader reader(whole_file(path).path);
    const SndfileHandle& file = reader.file();
    stored_array array;
    array.format = { 'f', sizeof(float), false, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };
    array.shape = { static_cast<std::uint64_t>(file.frames()),
                    static_cast<std::uint64_t>(file.channels()) };
    array.samples_first = true;
    array.data = { path, 0, array.shape[0] * array.shape[1] * sizeof(float) };
    array.decoder = [path] { return std::make_unique<sound_reader>(path); };
    recording_layout layout = array_layout(std::move(array), path, options);
    layout.format = "WAV";
    layout.captures[0].sample_rate = file.samplerate();
    return layout;
}

} // namespace gr::subspace
