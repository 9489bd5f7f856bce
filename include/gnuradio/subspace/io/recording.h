// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/io/timestamp.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::subspace {

//! What changes at a sample of a recording.
struct capture {
    std::uint64_t sample_start = 0;
    double frequency_hz = unknown;
    double sample_rate = unknown;
    std::optional<timestamp> time{};
    std::string gap{}; //!< why samples are missing just before, if any are
};

//! A stream tag that Recording Sink stored.
struct stored_tag {
    std::uint64_t offset = 0;
    std::string key;
    std::string value_json;
};

//! A SHA-512 that SigMF states, and the bytes that it is for.
struct checksum {
    std::string name;
    std::string path; //!< can be opened while the recording lives
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::string sha512;
};

//! What the user knows and the files do not say.
struct recording_options {
    double sample_rate = unknown; //!< replaces the files', as does the frequency
    double frequency_hz = unknown;
    //! For raw files a datatype, such as cf32, cu8 or ci16_be. For real numbers in an array or a
    //! WAV file, "real" or "iq-pairs".
    std::string format{};
    int channels = 0;          //!< in all, if known. It also confirms that the files are one take.
    std::string variable{};    //!< the array to read from a .npz or .mat file
    bool ignore_times = false; //!< the files begin at the same sample, whatever their stamps say
    bool calibration_signal = false; //!< read SigMF's calibration captures in place of the others
};

struct recording_layout;

//! The description of a multi-channel recording. Cheap to copy; it keeps no file open.
class recording
{
public:
    //! Takes the files and folders that docs/formats.md lists. Several paths give further channels,
    //! except that `.iqf` files follow each other in time.
    //!
    //! Throws std::invalid_argument for bad content and std::system_error if a file cannot be
    //! read; both name the file.
    explicit recording(const std::vector<std::string>& paths, double sample_rate = unknown,
                       double frequency_hz = unknown);
    recording(const std::vector<std::string>& paths, const recording_options& options);

    const std::string& format() const;
    std::string datatype() const; //!< by its SigMF name
    int channels() const;
    std::uint64_t samples() const; //!< whole ones, per channel
    double sample_rate() const;
    double frequency_hz() const; //!< at the start
    std::optional<antenna_array> array() const;

    //! In order, the first at sample 0.
    const std::vector<capture>& captures() const;
    const std::vector<stored_tag>& tags() const;

    //! Every file that it is read from.
    const std::vector<std::string>& files() const;
    const std::vector<checksum>& checksums() const;

    //! What was cut, left out or assumed.
    const std::vector<std::string>& warnings() const;

private:
    friend class recording_reader;
    std::shared_ptr<const recording_layout> d_layout;
};

//! Reads samples from anywhere in a recording, in constant memory.
//!
//! Integers are scaled to [-1, 1). Real samples become the real part of their analytic signal,
//! since a real signal would show each emitter twice, once at the mirrored bearing.
class recording_reader
{
public:
    explicit recording_reader(const recording& source);
    ~recording_reader();

    //! `to` has a pointer for each channel. The range must lie within the recording.
    void read(std::uint64_t start, std::size_t count, sample* const* to);

private:
    class group_reader;
    std::shared_ptr<const recording_layout> d_layout;
    std::vector<group_reader> d_groups;
    std::vector<char> d_bytes;
    std::vector<sample> d_real;
};

} // namespace gr::subspace
